// How many threads work on one row or block.
import type { TeamTraits } from '../schedule/loop.js';
import { ceilPower } from './dims.js';
import type { Survey } from './survey.js';
import type { Formation } from './team.js';

/** What a call's shapes say about its runs. */
export interface Runs {
  readonly count: number;
  /** Whether neighbours in memory belong to different rows. */
  readonly across: boolean;
}

/** The elements of its largest tile that a GPU's thread takes: enough loads in flight, and few enough registers. */
const PER_THREAD = { usual: 16, product: 32, least: 4 };
/** Fewer threads than this leave a large GPU idle. */
const ENOUGH_THREADS = 2 ** 16;
/** An element of a `build` that costs this much is work enough for a thread. */
const HEAVY = 150;

function threadsOf(
  { largest, product, serial, heaviest }: Survey,
  { count, across }: Runs,
  { threads, lanes }: TeamTraits,
): number {
  const isMany = count >= (lanes ? threads : ENOUGH_THREADS / 16);
  if (serial === 'changes' || (isMany && product === 0 && (serial || across))) return 1;
  if (lanes) return largest <= 8 || (isMany && largest <= 16) ? 1 : threads;
  if (heaviest >= HEAVY) return ceilPower(largest);
  if (product > PER_THREAD.product) return ceilPower(product / PER_THREAD.product);
  const usual = ceilPower(largest / PER_THREAD.usual);
  return largest <= PER_THREAD.usual
    ? 1
    : Math.max(usual, Math.min(ceilPower(ENOUGH_THREADS / count), ceilPower(largest / PER_THREAD.least)));
}

/** The team for a program's runs. */
export function formationOf(survey: Survey, runs: Runs, traits: TeamTraits): Formation {
  const threads = Math.min(traits.threads, threadsOf(survey, runs, traits));
  const slots = survey.heaviest >= HEAVY && survey.product === 0 ? 2 : !traits.lanes ? 32 : threads > 1 ? 4 : 16;
  return { traits, threads, slots };
}
