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
  /** Whether a team takes several rows in turn. */
  readonly inTurn?: boolean;
}

/** The elements of its largest tile that a GPU's thread takes: enough loads in flight, and few enough registers. It takes
 * more where each load serves several. */
const PER_THREAD = { usual: 16, reusing: 32, least: 4 };
/** Fewer threads than this leave a large GPU idle. */
const ENOUGH_THREADS = 2 ** 16;
/** From this many operations on, a call gains more by unrolled products than they take to compile. */
const LONG_CALL = 2 ** 32;
/** An element of a `build` that costs this much is work enough for a thread. */
const HEAVY = 150;

/** Whether a program's largest tile is made by broadcasting much smaller ones. */
function pairsOf({ largest, read, product, foldedInLoop }: Survey, { lanes }: TeamTraits): Formation['pairs'] {
  if (lanes || product > 0 || largest < 16 * read || read === 1) return undefined;
  return foldedInLoop === largest ? 'folded' : 'apart';
}

function threadsOf(
  { largest, product, serial, heaviest }: Survey,
  { count, across }: Runs,
  { threads, lanes }: TeamTraits,
  reuses: boolean,
): number {
  const isMany = count >= (lanes ? threads : ENOUGH_THREADS / 16);
  if (serial === 'changes' || (isMany && product === 0 && (serial || across))) return 1;
  if (lanes) return largest <= 8 || (isMany && largest <= 16) ? 1 : threads;
  if (heaviest >= HEAVY) return ceilPower(largest);
  if (product > PER_THREAD.reusing) return ceilPower(product / PER_THREAD.reusing);
  const usual = ceilPower(largest / (reuses ? PER_THREAD.reusing : PER_THREAD.usual));
  return largest <= PER_THREAD.usual
    ? 1
    : Math.max(usual, Math.min(ceilPower(ENOUGH_THREADS / count), ceilPower(largest / PER_THREAD.least)));
}

/** The team for a program's runs. */
export function formationOf(survey: Survey, runs: Runs, traits: TeamTraits): Formation {
  const pairs = pairsOf(survey, traits);
  const threads = Math.min(traits.threads, threadsOf(survey, runs, traits, pairs === 'folded' || runs.inTurn === true));
  const slots = survey.heaviest >= HEAVY && survey.product === 0 ? 2 : !traits.lanes ? 32 : threads > 1 ? 4 : 16;
  return {
    traits,
    threads,
    slots,
    pairs,
    unrolls: !traits.lanes && survey.product > 0 && runs.count * survey.work >= LONG_CALL,
  };
}
