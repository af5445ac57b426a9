// Looks for races on a real GPU. Each of the tile compiler's rarer paths runs on many copies of its rows, again and again,
// and every result is held to a plain loop's. node packages/tests/load/races.js [SECONDS] [ELEMENTS]
import { createRuntime } from 'opyard';
import { defaultDevice } from '../support/gpu-devices.js';
import { PATHS, tensorsOf } from '../tiles/paths.js';

const [seconds = 25, elements = 2 ** 23] = process.argv.slice(2).map(Number);
const COUNT_WRONG = {
  load: '(x, y) => int32(x !== y && !(isNaN(x) && isNaN(y)))',
  code: '(a, b) => a + b',
  commutative: true,
};

/** The same call on many copies of its rows. A power of two of them multiplies a sum exactly. */
function enlarged(scope, call) {
  const { name, config, copies: most = Infinity } = call;
  const given = tensorsOf(scope, call, 'gpu');
  const copies = 2 ** Math.floor(Math.log2(Math.max(1, Math.min(most, elements / given[0].size))));
  const repeated = (x) =>
    x
      .broadcastTo([copies, ...x.shape])
      .copy()
      .reshape(x.shape.with(0, copies * x.shape[0]));
  return {
    copies,
    inputs: given.map((x, i) => (i === 0 || name === 'Accumulate' ? repeated(x) : x)),
    config: name === 'Tiles' ? { ...config, shape: config.shape.with(0, copies * config.shape[0]) } : config,
    values: config.combine === 'add' ? [call.outputs[0].map((sum) => copies * sum)] : call.outputs,
  };
}

/** Repeats a call until a time, and at least twice. It gives how often that was, and the most values that were wrong. */
async function stress(rt, scope, call, until) {
  const [{ name }, { copies, inputs, config, values }] = [call, enlarged(scope, call)];
  const outputs = scope.call(name, inputs, config);
  const expected = outputs.map(({ dtype }, k) => scope.tensor(values[k], { dtype, device: 'gpu' }));
  const wrong = scope.zeros([], { dtype: 'int32', device: 'gpu' });
  const step = rt.record(() => {
    // A value that is not written must not pass as the one from the run before.
    for (const y of outputs) rt.calc('Generate', [], [y], { shape: y.shape, dtype: y.dtype, code: '() => 77' });
    rt.calc(name, inputs, outputs, config);
    outputs.forEach((y, k) => {
      const [count] = rt.call('Reduce', [y.reshape([-1, expected[k].size]), expected[k]], COUNT_WRONG);
      rt.calc('Maximum', [wrong, count], [wrong]);
    });
  });
  let runs = 1;
  for (let batch = 1; runs < 2 || performance.now() < until; runs += batch, batch = Math.min(runs, 16)) {
    for (let i = 0; i < batch; i++) step.replay();
    await rt.sync();
  }
  const found = { runs, copies, wrong: await wrong.toArray() };
  step.dispose();
  return found;
}

const calls = Object.entries(PATHS).map(([title, make]) => [title, make()]);
const adapters = { "the adapter's limits": {}, 'default limits, no subgroups': { device: await defaultDevice() } };
const end = performance.now() + 1000 * seconds;
let left = 2 * calls.length;
for (const [limits, gpu] of Object.entries(adapters)) {
  const rt = await createRuntime({ devices: ['gpu'], gpu });
  console.log(`${rt.device('gpu').info.name}, with ${limits}`);
  for (const [title, call] of calls) {
    const until = performance.now() + (end - performance.now()) / left--;
    const { runs, copies, wrong } = await rt.scope((scope) => stress(rt, scope, call, until));
    console.log(`  ${wrong ? `${wrong} WRONG` : 'right'} in ${runs} runs of ${copies} copies: ${title}`);
    if (wrong) process.exitCode = 1;
  }
  await rt.dispose();
}
