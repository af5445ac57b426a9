// How an Accumulate's values are combined in a table, so that the order in which they come changes no bit.
import type { Builder } from '../ir/builder.js';
import type { Machine, Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';

/** The cells of one element of the output. All start as zero. */
export interface Bin {
  /** What an earlier pass has left in a plane. */
  read(plane: number): Term;
  /** Adds to a plane, and gives what it held. */
  add(plane: number, value: Term): Term;
  /** Raises a plane to at least a value. */
  raise(plane: number, value: Term): void;
}

/** A way to combine values. */
export interface Tally {
  readonly cell: Exclude<Machine, 'bool'>;
  readonly planes: number;
  /** Each pass sees every value. */
  readonly passes: readonly ((b: Builder, bin: Bin, value: Parts) => void)[];
  /** If the last pass may use several copies of the table: the planes of two copies as one. */
  readonly merge?: ((b: Builder, first: Parts, second: Parts) => Parts) | undefined;
  /** If it may also use one in a team's own memory: adds that one's planes to a bin. */
  readonly flush?: ((b: Builder, bin: Bin, planes: Parts) => void) | undefined;
  readonly finish: (b: Builder, planes: Parts) => Parts;
}

/** The low and the high word of a 64-bit integer, and the reverse. */
export const wordsOf = (b: Builder, value: Term): Term[] => [
  b.convert(value, 'uint32'),
  b.convert(b.op('shr', value, 32), 'uint32'),
];
export const joined = (b: Builder, low: Term, high: Term): Term =>
  b.op('or', b.convert(low, 'uint64'), b.op('shl', b.convert(high, 'uint64'), 32));
