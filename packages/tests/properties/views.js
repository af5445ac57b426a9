import { sizeOf } from 'opyard';
import { valueOf } from './model.js';

/** Every index of a shape, in row-major order. */
export const indicesOf = (shape) =>
  shape.reduce((indices, length) => indices.flatMap((index) => Array.from({ length }, (_, i) => [...index, i])), [[]]);

/** A shape of up to `most` elements: mostly of low rank, with odd lengths, and now and then empty. */
export function randomShape(random, most) {
  const shape = [];
  for (let rank = random.pick([0, 1, 1, 2, 2, 2, 3, 3, 4, 8]); rank > 0; rank--) {
    const room = Math.max(1, Math.floor(most / sizeOf(shape.filter(Boolean))));
    const length = random() < 0.02 ? 0 : Math.ceil(room ** (random() / (rank > 3 ? 3 : 1)));
    shape.splice(random.int(0, shape.length), 0, length);
  }
  return shape;
}

/** A shape that broadcasts to this one. */
export const broadcasting = (random, shape) =>
  shape.slice(random() < 0.2 ? random.int(0, shape.length) : 0).map((length) => (random() < 0.15 ? 1 : length));

/** What `read` gives, as the model's values. */
export const modelValues = (data, dtype) =>
  Array.from(data, (x) => (dtype === 'bool' ? x !== 0 : dtype.includes('int') ? BigInt(x) : x));

/** A view of random values with permuted axes, offsets and steps. `offsetOf(index)` is a place in `owner` and `values`. */
export function randomView(s, random, { shape, dtype, device, draw = valueOf }) {
  const plain = random() < 0.3;
  const order = [...shape.keys()];
  if (!plain) for (const axis of shape.keys()) order.splice(random.int(0, axis), 0, ...order.splice(axis, 1));
  const axes = order.map((axis) => {
    const odd = !plain && shape[axis] > 0 && random() < 2 / (1 + shape.length);
    const [step, before] = odd ? [random.pick([1, 1, -1, 2, -3]), random.int(0, 3)] : [1, 0];
    const span = Math.max(0, (shape[axis] - 1) * Math.abs(step) + 1);
    return { axis, step, length: before + span, first: step > 0 ? before : span - 1 };
  });
  const lengths = axes.map(({ length }) => length);
  const values = Array.from({ length: sizeOf(lengths) }, () => draw(dtype, random));
  const owner = s.tensor(values, { dtype, device }).reshape(lengths);
  const tensor = owner
    .slice(...axes.map(({ first, step }) => [first, null, step]))
    .transpose(shape.map((_, axis) => order.indexOf(axis)));
  const offsetOf = (index) =>
    axes.reduce((at, { axis, step, length, first }) => at * length + first + step * index[axis], 0);
  const at = (index) =>
    values[offsetOf(shape.map((length, axis) => (length === 1 ? 0 : index.at(axis - shape.length))))];
  return { shape, dtype, owner, tensor, values, offsetOf, at };
}
