import { loadOnnx } from 'opyard/onnx';

/** A model on a runtime, as workloads.js drives one. */
export async function sessionOn(rt, device, bytes) {
  const model = await loadOnnx(rt, bytes, { device });
  return {
    tensor: (values, shape) => rt.tensor(values, { shape, device }),
    run: (feeds) => model.run(feeds),
    read: (tensor) => tensor.read(),
    dispose: () => model.dispose(),
  };
}
