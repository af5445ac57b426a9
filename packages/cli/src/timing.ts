import type { Runtime } from '@opyard/core';

/** A batch lasts at least this long, so that waiting for the device counts for little. */
const BATCH_MS = 10;
const [LEAST_ROUNDS, MOST_CALLS] = [3, 4096];

async function timeOf(rt: Runtime, run: () => void, count: number): Promise<number> {
  const start = performance.now();
  for (let i = 0; i < count; i++) run();
  await rt.sync();
  return performance.now() - start;
}

/** The median milliseconds of one call of each of `runs`. They take turns, so that a busy machine slows all alike. */
export async function medianTimes(rt: Runtime, runs: readonly (() => void)[], seconds: number): Promise<number[]> {
  const jobs = runs.map((run) => ({ run, count: 1, times: [] as number[] }));
  for (const job of jobs) {
    await timeOf(rt, job.run, 1);
    while (job.count < MOST_CALLS && (await timeOf(rt, job.run, job.count)) < BATCH_MS) job.count *= 2;
  }
  const end = performance.now() + 1000 * seconds;
  for (let round = 0; round < LEAST_ROUNDS || performance.now() < end; round++)
    for (const { run, count, times } of jobs) times.push((await timeOf(rt, run, count)) / count);
  return jobs.map(({ times }) => times.sort((a, b) => a - b)[times.length >> 1]!);
}
