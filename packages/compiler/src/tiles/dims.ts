// What the code of a routine may assume of a length. Lengths that allow the same assumptions share one routine.
import type { Term } from '../ir/ir.js';
import { int } from './team.js';

/** The lengths from `least` to `bound` that are multiples of `multiple`. */
export interface LengthClass {
  readonly least: number;
  readonly bound: number;
  readonly multiple: number;
}

/** The length of a tile's axis. With `late`, it is not known when the routine starts. */
export interface Dim extends LengthClass {
  readonly term: Term;
  readonly late?: boolean;
}

/** The powers of two next to a number. */
export const ceilPower = (value: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, value)));
export const floorPower = (value: number): number => 2 ** Math.floor(Math.log2(Math.max(1, value)));

/** Lengths up to this each have a routine of their own. */
export const SHORT = 8;
/** Past this, memory is too dear to round a length up by more than an eighth. */
const LONG = 2 ** 20;

/** The class of a length that comes with a call. */
export function classOf(length: number): LengthClass {
  const power = ceilPower(length);
  if (length <= SHORT || length === power) return { least: length, bound: length, multiple: length };
  const step = power / (length > LONG ? 16 : 2);
  const bound = Math.ceil(length / step) * step;
  return { least: bound - step + 1, bound, multiple: length % 4 ? 1 : 4 };
}

/** A length that is known when the code compiles. */
export const exactly = (length: number): Dim => ({ term: int(length), least: length, bound: length, multiple: length });

/** A length of a class, which `term` gives unless the class has only one. */
export const dimOf = (kind: LengthClass, term: () => Term): Dim =>
  kind.least === kind.bound ? exactly(kind.bound) : { ...kind, term: term() };

/** Whether a length is sure to be a multiple of a number. */
export const divides = ({ multiple }: LengthClass, by: number): boolean => multiple % by === 0;

/** The most elements that a shape has. */
export const boundOf = (shape: readonly LengthClass[]): number => shape.reduce((size, { bound }) => size * bound, 1);
