const SAMPLE_MS = 40;
/** Time for threads to start, for engines to optimise, and for a GPU to raise its clock. */
const WARM_UP_MS = 200;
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

/** The median of several samples, after a warm-up. A slow job gets one sample, since noise matters less. */
export async function medianTime(time, repeat, sampleCount) {
  const once = await time(1);
  if (once > SLOW_MS) return Math.min(once, await time(1));
  const count = repeat ?? Math.max(1, Math.min(MOST_CALLS, Math.floor(SAMPLE_MS / once)));
  const warm = performance.now() + WARM_UP_MS;
  do await time(count);
  while (performance.now() < warm);
  const samples = [];
  while (samples.length < sampleCount) samples.push(await time(count));
  return samples.sort((a, b) => a - b)[sampleCount >> 1];
}
