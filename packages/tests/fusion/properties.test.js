// Random graphs with views, overlap, writes in place, 'add' and mixed dtypes. Fusion may change no bit of them.
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { outsideOf, program } from './random-graphs.js';

const FIRST = Number(process.env.OPYARD_SEED ?? 0);
const GRAPHS = { cpu: Number(process.env.OPYARD_GRAPHS ?? 60), gpu: Number(process.env.OPYARD_GRAPHS ?? 12) };

const valuesOf = (tensors) => Promise.all(tensors.map(async (tensor) => [...(await tensor.read())]));

for (const device of DEVICES) {
  for (const folds of [false, true]) {
    test.serial(
      `fused graphs ${folds ? 'with' : 'without'} reductions give their unfused values on the ${device}`,
      async (t) => {
        const launches = { fused: 0, plain: 0 };
        const before = rt.memory();
        for (let seed = 2 * FIRST; seed < 2 * (FIRST + GRAPHS[device]); seed += 2) {
          const { specs, values } = outsideOf(seed, folds);
          const [mine, theirs] = [0, 1].map(() => specs.map(({ shape, dtype }) => rt.zeros(shape, { dtype, device })));
          const feed = () => values().forEach((data, i) => [mine, theirs].forEach((tensors) => tensors[i].write(data)));
          feed();
          const fused = rt.record(() => program(rt, seed, folds, mine), { fuse: true });
          const plain = rt.record(() => program(rt, seed, folds, theirs));
          for (const turn of ['recorded', 'replayed']) {
            const [actual, expected] = [
              [...fused.result, ...mine],
              [...plain.result, ...theirs],
            ];
            t.deepEqual(
              await valuesOf(actual),
              await valuesOf(expected),
              `graph ${seed / 2}, ${turn}:\n${plain}\n\n${fused}`,
            );
            feed();
            fused.replay();
            plain.replay();
          }
          launches.fused += fused.launches.length;
          launches.plain += plain.launches.length;
          for (const each of [fused, plain, ...mine, ...theirs]) each.dispose();
        }
        t.true(launches.fused < 0.7 * launches.plain, JSON.stringify(launches));
        t.deepEqual(rt.memory(), before);
      },
    );
  }
}
