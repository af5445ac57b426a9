import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { createRuntime, sizeOf } from 'opyard';
import { placesOf } from '../support/plain-loops.js';

/** A CPU runtime whose workers have had the time to start, so that they take their share of the next call. */
export async function runtimeWith(threads) {
  const rt = await createRuntime({ devices: ['cpu'], threads });
  const starts = [];
  const watch = (worker) => {
    // The runtime's workers do not keep the process alive, so it would end while this waits for them.
    worker.ref();
    starts.push(once(worker, 'online').then(() => worker.unref()));
  };
  process.on('worker', watch);
  await rt.scope(
    (s) =>
      void s
        .zeros([256])
        .broadcastTo([2 ** 17, 256])
        .sum(),
  );
  // Node announces a worker a tick late, and it is online a little before it serves.
  await setTimeout(100);
  process.off('worker', watch);
  await Promise.all(starts);
  await setTimeout(100);
  return rt;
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
