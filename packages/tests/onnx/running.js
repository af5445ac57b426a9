import { Tensor } from 'opyard';
import { loadOnnx } from 'opyard/onnx';
import { model } from '../../../scripts/onnx-writer.js';
import { rt } from '../support/runtime.js';

/** Loads a model from its parts, for the length of a test. What it gives runs it on nested arrays, and gives those. */
export async function runnerOf(t, parts, { runtime = rt, ...options } = {}) {
  const loaded = await loadOnnx(runtime, model(parts), options);
  t.teardown(() => loaded.dispose());
  return async (arrays = {}) => {
    const inputs = loaded.inputs.map(({ name, dtype }) => [
      name,
      arrays[name] instanceof Tensor ? arrays[name] : runtime.tensor(arrays[name], { dtype, device: loaded.device }),
    ]);
    const running = loaded.run(Object.fromEntries(inputs));
    for (const [, tensor] of inputs) tensor.dispose();
    const read = async ([name, tensor]) => [name, await tensor.toArray().finally(() => tensor.dispose())];
    return Object.fromEntries(await Promise.all(Object.entries(await running).map(read)));
  };
}
