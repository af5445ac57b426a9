import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const SAMPLES = 7;
const SAMPLE_MS = 40;
const MOST_CALLS = 20;
const SLOW_MS = 400;

/** The middle one of some figures. */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Gives a function that times `count` calls, and the wait for the device to finish them, in ms a call. */
export function stopwatch({ run, sync }) {
  return async (count) => {
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      const pending = run();
      if (pending) await pending;
    }
    await sync?.();
    return (performance.now() - start) / count;
  };
}

/**
 * Takes rounds of samples for some `seconds`, and gives the lowest of their medians. That outlasts threads starting,
 * engines optimising, and a GPU's clock rising from idle.
 */
export async function steadyTime(time, repeat, seconds) {
  const end = performance.now() + 1000 * seconds;
  const once = await time(1);
  if (once > SLOW_MS) return Math.min(once, await time(1));
  let lowest = Infinity;
  do {
    const count = repeat ?? Math.max(1, Math.min(MOST_CALLS, Math.floor(SAMPLE_MS / Math.min(once, lowest))));
    const samples = [];
    while (samples.length < SAMPLES) samples.push(await time(count));
    lowest = Math.min(lowest, median(samples));
  } while (performance.now() < end);
  return lowest;
}

/** Times one call after some `seconds` with no work, in which a GPU lowers its clock and threads go to sleep. */
export async function restedTime(time, seconds) {
  await sleep(1000 * seconds);
  return time(1);
}

/** The figure that a new Node process, run in `bench/`, prints last. An adapter may print warnings before it. */
export function figureFrom(...args) {
  const options = { cwd: new URL('..', import.meta.url), encoding: 'utf8', stdio: 'pipe' };
  return Number(execFileSync(process.execPath, args, options).trim().split('\n').at(-1));
}
