// What a device compiles and runs for the four primitives: a routine inside a nest of strided loops.
import type { Scalar } from '../dtype/table.js';
import type { Cell, Routine } from '../ir/ir.js';
import type { Program } from '../lower/program.js';

/** The slot of an operand that has no memory: its value is its own address, which makes it an index. */
export const POSITION = -1;

/** A cell for each point of a loop nest. Offset, strides and step count cells. */
export interface Operand {
  /**
   * `input` and `output` feed and take the routines' values, in order. A fold also has one `start`, the position
   * where each segment starts, and a scan in several segments has `carry`: the accumulator of all before a segment.
   */
  readonly role: 'input' | 'output' | 'start' | 'carry';
  /** Which of the call's allocations it is in, or {@link POSITION}. */
  readonly slot: number;
  readonly cell: Cell;
  readonly offset: number;
  readonly strides: readonly number[];
  /** The stride along the axis that is folded; 0 in a map. */
  readonly step: number;
}

/** Loops over `shape`, outermost first. No point depends on another, so they run in any order. */
export interface Nest {
  readonly shape: readonly number[];
  readonly operands: readonly Operand[];
}

/** An input that `read` statements index themselves. */
export interface Lookup {
  /** The number that those statements know it by. */
  readonly input: number;
  readonly slot: number;
  readonly cell: Cell;
  readonly offset: number;
  /** The lowest and the highest address that it has. */
  readonly extent: readonly [number, number];
}

/** Runs a routine at each point. */
export interface MapLoop extends Nest {
  readonly kind: 'map';
  /** Equal for loops with the same routines. */
  readonly key: string;
  readonly program: Program;
  readonly routine: Routine;
  readonly lookups: readonly Lookup[];
}

/**
 * At each point, folds one segment of an axis of `length` elements: from `start`, for `segment` elements or to the end.
 * A reduction stores the fold; a scan stores each prefix, after the carry unless the segment is the first.
 */
export interface FoldLoop extends Nest {
  readonly kind: 'reduce' | 'scan';
  readonly key: string;
  readonly program: Program;
  readonly accumulator: readonly Cell[];
  readonly load: Routine;
  readonly combine: Routine;
  readonly store: Routine;
  /** Given for an exclusive scan, which stores the prefix before each element. */
  readonly identity: Routine | undefined;
  readonly commutative: boolean;
  readonly length: number;
  readonly segment: number;
}

/** What a device compiles. */
export type Loop = MapLoop | FoldLoop;

/** Runs a compiled loop on the memory of each slot, with the values of its program's parameters. */
export type LoopRunner<Memory = unknown> = (memories: readonly Memory[], parameters: readonly Scalar[]) => void;

/** All that a device must provide to get Map, Generate, Reduce and Scan, and with them every portable kernel. */
export interface LoopBackend<Memory = unknown> {
  /** How long the segments of a fold should be, given it as one segment. Less than the length adds levels. */
  segment(loop: FoldLoop): number;
  compile(loop: Loop): LoopRunner<Memory>;
}
