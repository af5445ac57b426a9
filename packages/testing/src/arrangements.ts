import type { Placement } from './arena.js';
import type { Check } from './report.js';

/** How the arguments of one run lie in memory. */
export interface Layouts {
  /** The mistake that a different result reveals. */
  readonly check: Check;
  /** Completes a sentence about the run. */
  readonly phrase: string;
  readonly inputs: Placement;
  readonly outputs: Placement;
  /** The outputs hold values, and the call adds to them. */
  readonly add?: boolean;
  /** The first output lies in the allocation of an input. */
  readonly overlap?: boolean;
}

const views = (placement: Placement, phrase: string): Layouts => ({
  check: 'view',
  phrase: `when the arguments are ${phrase}`,
  inputs: placement,
  outputs: placement,
});

const guarded = { inputs: 'guarded', outputs: 'guarded' } as const;

/** Every way in which a case is run. */
export const ARRANGEMENTS = {
  plain: { check: 'error', phrase: '', ...guarded },
  again: {
    check: 'unrepeatable',
    phrase: 'on a second run, in tensors of their own',
    inputs: 'alone',
    outputs: 'alone',
  },
  stepped: views('stepped', 'views with gaps and a negative stride'),
  transposed: views('transposed', 'transposed views'),
  shifted: views('shifted', 'views that start one element in'),
  broadcast: { ...views('broadcast', 'broadcast views'), outputs: 'guarded' },
  add: { check: 'add', phrase: "when the outputs have the mode 'add'", ...guarded, add: true },
  'stepped add': { ...views('stepped', "strided views and the outputs' mode is 'add'"), check: 'add', add: true },
  'in place': { check: 'overlap', phrase: 'when the output is written over an input', ...guarded, overlap: true },
  overlapping: {
    check: 'overlap',
    phrase: 'when the output overlaps an input, one element further on',
    inputs: 'guarded',
    outputs: 'shifted',
    overlap: true,
  },
} satisfies Record<string, Layouts>;

/** The name of one of them. */
export type Arrangement = keyof typeof ARRANGEMENTS;
