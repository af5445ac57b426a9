import { model, node, tensor } from '../../scripts/onnx-writer.js';

/** A model that applies `op` to float32 inputs x0, x1, ... of these shapes, then to `constant`, and gives y. */
export function modelOf({ op, attributes, constant }, shapes) {
  const inputs = Object.fromEntries(shapes.map((shape, i) => [`x${i}`, `float32[${shape.join()}]`]));
  const weights = constant ? { c: tensor(constant.data, constant.shape) } : {};
  const operands = Object.keys({ ...inputs, ...weights }).join(' ');
  return model({ inputs, outputs: { y: 'float32' }, weights, nodes: [node(op, operands, 'y', attributes)] });
}
