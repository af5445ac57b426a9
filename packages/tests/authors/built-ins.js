import test from 'ava';
import { sizeOf } from 'opyard';
import { checkFunction } from 'opyard/testing';
import { rt } from '../support/runtime.js';

const counting = (...shape) => ({
  shape,
  data: Array.from({ length: sizeOf(shape) }, (_, i) => i % 7),
});
const sparse = { format: 'csr', shape: [2, 3], indptr: [0, 1, 3], indices: [2, 0, 1], values: [1, 2, 3] };
const [pointwise, depthwise] = [counting(4, 4, 1, 1), counting(4, 1, 3, 3)];
const images = counting(2, 4, 5, 6);
const grouped = { groups: 4, paddings: [1, 1] };

/** Calls that tuned kernels take, where a declaration's own examples are too plain to reach them. */
const EXAMPLES = {
  MatMul: [{ inputs: [counting(16, 24), counting(24, 40)] }, { inputs: [sparse, counting(3, 4)] }],
  Conv: [{ inputs: [images, pointwise] }, { inputs: [images, depthwise], config: grouped }],
  ConvGradInput: [
    { inputs: [images, pointwise], config: { inputShape: images.shape } },
    { inputs: [images, depthwise], config: { ...grouped, inputShape: images.shape } },
  ],
  ConvGradFilter: [
    { inputs: [images, images], config: { filterShape: pointwise.shape } },
    { inputs: [images, images], config: { ...grouped, filterShape: depthwise.shape } },
  ],
};

/** Checks one half of the built-in Functions, so that two files can share the work. `OPYARD_EFFORT` asks for more. */
export function checkBuiltIns(half) {
  const effort = process.env.OPYARD_EFFORT ?? 'quick';
  // A gradient that 'auto' declares is checked with its Function. On the GPU, gradients/built-ins.test.js has a sample.
  const names = rt.functions().filter((name) => !rt.dispatcher.function(name).derivedFrom);
  for (const name of names.filter((_, i) => i % 2 === half)) {
    test.serial(`${name} passes checkFunction on cpu and gpu`, async (t) => {
      const gradientDevices = effort === 'quick' && rt.dispatcher.function(name).derived ? ['cpu'] : undefined;
      const { failures, notes } = await checkFunction(rt, name, { effort, examples: EXAMPLES[name], gradientDevices });
      for (const note of notes) t.log(note);
      t.deepEqual(
        failures.map(({ message }) => message),
        [],
      );
    });
  }
}
