/** How far a job has come. */
export interface Progress {
  /** The stage that is running, from 1, and how many there are. */
  readonly stage: number;
  readonly stages: number;
  /** The Functions that it computes. */
  readonly functions: readonly string[];
  /** The tasks of the whole job: how many are done, how many of those an earlier run did, and how many there are. */
  readonly done: number;
  readonly resumed: number;
  readonly tasks: number;
  /** The part of the work that is done, from 0 to 1. */
  readonly fraction: number;
  /** An estimate from the pace so far; undefined until a task has ended. */
  readonly secondsLeft: number | undefined;
}

/** What a stage adds to the work: its tasks, and a measure of each one's time. */
export interface Share {
  readonly functions: readonly string[];
  readonly tasks: number;
  readonly cost: number;
}

/** Counts a job's tasks as they end, and reports. */
export class Meter {
  readonly #started = performance.now();
  readonly #total: { tasks: number; cost: number };
  readonly #ran = { tasks: 0, cost: 0 };
  readonly #kept = { tasks: 0, cost: 0 };

  constructor(
    private readonly shares: readonly Share[],
    private readonly report: ((progress: Progress) => void) | undefined,
  ) {
    const sumOf = (part: (share: Share) => number) => shares.reduce((sum, share) => sum + part(share), 0);
    this.#total = { tasks: sumOf(({ tasks }) => tasks), cost: sumOf(({ tasks, cost }) => tasks * cost) };
  }

  /** Notes tasks of a stage that were done now, or that an earlier run did. */
  count(stage: number, tasks: number, when: 'now' | 'earlier'): void {
    const [total, ran, kept] = [this.#total, this.#ran, this.#kept];
    const tally = when === 'now' ? ran : kept;
    tally.tasks += tasks;
    tally.cost += tasks * this.shares[stage]!.cost;
    const [done, left] = [ran.tasks + kept.tasks, total.cost - ran.cost - kept.cost];
    this.report?.({
      stage: stage + 1,
      stages: this.shares.length,
      functions: this.shares[stage]!.functions,
      done,
      resumed: kept.tasks,
      tasks: total.tasks,
      fraction: done === total.tasks ? 1 : 1 - left / total.cost,
      secondsLeft: ran.tasks > 0 ? ((performance.now() - this.#started) / 1000) * (left / ran.cost) : undefined,
    });
  }
}
