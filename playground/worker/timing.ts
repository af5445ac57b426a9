import type { Runtime, Tensor } from 'opyard';

/** An engine optimises code, and an idle GPU raises its clock, only after about this much work. */
const WARMING_MILLISECONDS = 500;
/** Calls are timed in batches at least this long, which hides the coarse clock and the wait for the GPU's answer. */
const BATCH_MILLISECONDS = 20;
/** A call that took longer than this is not worth waiting for again. */
const TOO_LONG_MILLISECONDS = 5000;

/** The milliseconds of one call in the fastest batch. It is undefined if the calls were not repeated to the end. */
export async function warmTime(rt: Runtime, call: () => Tensor[], first: number, hurried: () => boolean) {
  if (first > TOO_LONG_MILLISECONDS) return undefined;
  const end = performance.now() + WARMING_MILLISECONDS;
  let [best, calls] = [Infinity, 1];
  do {
    // Messages arrive, and threads start, only between tasks of the event loop.
    await new Promise((resume) => setTimeout(resume));
    if (hurried()) return undefined;
    const start = performance.now();
    for (let i = 0; i < calls; i++) for (const output of call()) output.dispose();
    await rt.sync();
    const elapsed = performance.now() - start;
    if (elapsed > 0) best = Math.min(best, elapsed / calls);
    if (elapsed < BATCH_MILLISECONDS) calls *= 2;
  } while (performance.now() < end);
  return best;
}
