import { setTimeout } from 'node:timers/promises';
import { createRuntime } from 'opyard';

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** A CPU runtime whose workers have had the time to start, so that they take their share of the next call. */
export async function runtimeWith(threads) {
  const rt = await createRuntime({ devices: ['cpu'], threads });
  await rt.scope(
    (s) =>
      void s
        .zeros([256])
        .broadcastTo([2 ** 17, 256])
        .sum(),
  );
  await setTimeout(200);
  return rt;
}

/** The place of each element, in row-major order, given strides and the place of the first. */
export function placesOf({ shape, strides, offset = 0 }) {
  let places = Int32Array.of(offset);
  shape.forEach((length, axis) => {
    const next = new Int32Array(places.length * length);
    for (let i = 0; i < next.length; i++) next[i] = places[Math.floor(i / length)] + (i % length) * strides[axis];
    places = next;
  });
  return places;
}

/** The strides of a row-major array. */
export const stridesOf = (shape) => shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));

/** The ways in which {@link sample} lays a tensor out. */
export const LAYOUTS = ['rows', 'columns', 'reversed', 'spaced', 'inset'];

/** A view with the given layout over values from `draw`, and its values in row-major order. */
export function sample(rt, { shape, dtype = 'float32', layout = 'rows' }, draw) {
  const last = shape.length - 1;
  const stored = {
    columns: shape.toReversed(),
    spaced: shape.with(last, 2 * shape[last]),
    inset: shape.with(last, shape[last] + 3),
  }[layout];
  const data = new Float64Array(sizeOf(stored ?? shape));
  for (let i = 0; i < data.length; i++) data[i] = draw();
  const whole = rt.tensor(data, { shape: stored ?? shape, dtype });
  const along = (slice) => whole.slice(...shape.map((_, axis) => (axis === last ? slice : null)));
  const tensor = {
    rows: () => whole,
    columns: () => whole.T,
    reversed: () => whole.slice(...shape.map(() => [null, null, -1])),
    spaced: () => along([1, null, 2]),
    inset: () => along([1, shape[last] + 1]),
  }[layout]();
  const places = placesOf(tensor);
  const values = new Float64Array(places.length);
  for (let i = 0; i < places.length; i++) values[i] = data[places[i]];
  return { tensor, values };
}

/** Asserts that a tensor has exactly the expected values, and names the first that differs. */
export async function holds(t, tensor, expected, message) {
  const actual = await tensor.read();
  t.is(actual.length, expected.length, message);
  const at = expected.findIndex((value, i) => Number(actual[i]) !== value && !Object.is(actual[i], value));
  if (at >= 0) t.fail(`${message}: element ${at} is ${actual[at]}, not ${expected[at]}`);
}
