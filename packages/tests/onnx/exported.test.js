// Models that PyTorch and ONNX's helpers wrote, against ONNX Runtime. scripts/conformance/onnx_models.py makes them.
import { readdirSync } from 'node:fs';
import test from 'ava';
import { load } from 'opyard/io';
import { loadOnnx } from 'opyard/onnx';
import { DEVICES, rt } from '../support/runtime.js';

const FOLDER = new URL('models/', import.meta.url);

for (const file of readdirSync(FOLDER).filter((name) => name.endsWith('.onnx'))) {
  for (const device of DEVICES) {
    test.serial(`${file} gives ONNX Runtime's values, when recorded and when replayed, on ${device}`, async (t) => {
      const before = rt.memory();
      await rt.scope(async (scope) => {
        const arrays = await load(scope, new URL(file.replace('.onnx', '.npz'), FOLDER), { device });
        const model = await loadOnnx(rt, new URL(file, FOLDER), { device });
        const runs = new Set(Object.keys(arrays).map((key) => key.split('/')[0]));
        for (const run of [...runs, ...runs]) {
          const results = await model.run(
            Object.fromEntries(model.inputs.map(({ name }) => [name, arrays[`${run}/${name}`]])),
          );
          for (const [name, result] of Object.entries(results)) {
            const expected = arrays[`${run}/${name}`];
            t.deepEqual([result.device, result.dtype, result.shape], [device, expected.dtype, expected.shape], name);
            const [got, wanted] = [await result.read(), await expected.read()];
            const at = got.findIndex((value, i) => !(Math.abs(value - wanted[i]) <= 2e-5 * (1 + Math.abs(wanted[i]))));
            t.is(at, -1, `run ${run}: ${name}[${at}] is ${got[at]}, not ${wanted[at]}`);
            result.dispose();
          }
        }
        model.dispose();
      });
      t.deepEqual(rt.memory(), before);
    });
  }
}

test('inputs and outputs have their names, dtypes and symbolic lengths', async (t) => {
  const model = await loadOnnx(rt, new URL('residual.onnx', FOLDER));
  t.deepEqual(model.inputs, [{ name: 'x', dtype: 'float32', shape: ['batch', 3, 'height', 'width'] }]);
  t.like(model.outputs, [{ name: 'y', dtype: 'float32', shape: { 1: 5 } }]);
  model.dispose();
});
