const SAMPLE_MS = 40;
const MOST_CALLS = 20;
const SLOW_MS = 400;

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

/** The median of several samples, after one that warms up. A slow job gets one sample, since noise matters less. */
export async function medianTime(time, repeat, sampleCount) {
  const once = await time(1);
  if (once > SLOW_MS) return Math.min(once, await time(1));
  const count = repeat ?? Math.max(1, Math.min(MOST_CALLS, Math.floor(SAMPLE_MS / once)));
  // Short calls are repeated until the engine has optimised their path.
  const warm = performance.now() + (repeat ? 200 : SAMPLE_MS);
  do await time(count);
  while (performance.now() < warm);
  const samples = [];
  while (samples.length < sampleCount) samples.push(await time(count));
  return samples.sort((a, b) => a - b)[sampleCount >> 1];
}
