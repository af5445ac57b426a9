// What a device compiles and runs for the primitives: a routine inside a nest of strided loops.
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
   * In a reduction, `carry` feeds `store` after the accumulator.
   */
  readonly role: 'input' | 'output' | 'start' | 'carry';
  /** Which of the call's allocations it is in, or {@link POSITION}. */
  readonly slot: number;
  readonly cell: Cell;
  readonly offset: number;
  readonly strides: readonly number[];
  /** The stride along the axis that is folded; 0 in a map. */
  readonly step: number;
  /** In a team loop: the lowest and the highest cell that a run may touch, from its own address. */
  readonly reach?: readonly [number, number];
  /** If given, no run touches a cell outside of these. */
  readonly extent?: readonly [number, number];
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

/** Memory of a team's own, in 32-bit words. */
export interface Bank {
  /** `shared` and `private` are on the chip. `scratch` is in the device's memory, and the backend provides it. */
  readonly memory: 'shared' | 'private' | 'scratch';
  /** With `quads`, every store is of four 32-bit cells. With `atomic`, some statement updates a cell. */
  readonly access: 'words' | 'quads' | 'atomic';
  /** Whether each thread has one, and not the team. */
  readonly perThread: boolean;
  readonly words: number;
}

/** What an array of a team's routine is: the cells from an operand's address on, or those from a word of a bank on. */
export type TeamArray = { readonly cell: Cell } & (
  { readonly operand: number } | { readonly bank: number; readonly start: number }
);

/** A routine that `threads` threads run together. Its inputs are the thread's number, the words, and then the positions. */
export interface TeamCode {
  readonly routine: Routine;
  readonly threads: number;
  /** By the numbers that statements know them by. */
  readonly arrays: readonly (TeamArray | undefined)[];
  readonly banks: readonly Bank[];
}

/** Runs a team at each point. */
export interface TeamLoop extends Nest, TeamCode {
  readonly kind: 'team';
  readonly key: string;
  readonly program: Program;
  /** The int32 inputs that are the same at every point. */
  readonly words: readonly number[];
  /** Roughly the count of simple operations at each point. */
  readonly work: number;
}

/** What every device compiles. */
export type Loop = MapLoop | FoldLoop;

/** What a device's teams are like. */
export interface TeamTraits {
  /** The most threads of a team: a power of two. */
  readonly threads: number;
  /**
   * Whether threads are SIMD lanes. Those move in step, a team has all of them or one, and `update` takes any cell, one
   * lane after another. Otherwise it takes only uint32, from any number of teams at once.
   */
  readonly lanes: boolean;
  /** A `shuffle` works within groups of this many threads. */
  readonly shuffle: number;
  /** The most that a team's `shared` banks may take. */
  readonly sharedBytes: number;
}

/** Runs a compiled loop on the memory of each slot, with the values of its program's parameters. */
export type LoopRunner<Memory = unknown> = (memories: readonly Memory[], parameters: readonly Scalar[]) => void;

/** All that a device must provide to get Map, Generate, Reduce and Scan, and with them every portable kernel. */
export interface LoopBackend<Memory = unknown> {
  /** How long the segments of a fold should be, given it as one segment. Less than the length adds levels. */
  segment(loop: FoldLoop): number;
  compile(loop: Loop): LoopRunner<Memory>;
  /** Whether it takes `hardware` statements, which `math: 'fast'` then uses. It may also flush subnormal results. */
  readonly hardwareMath?: boolean;
  /** Whether it takes reductions with `carry` operands, which Reduce's `stored` needs. */
  readonly storedInputs?: boolean;
  /** Whether it takes `report` statements. Without them nothing is printed, and a failed check shows no values. */
  readonly reports?: boolean;
}

/** What it takes to get Vectorize, Tiles and Accumulate too. Teams of one thread will do. */
export interface TeamBackend<Memory = unknown> extends LoopBackend<Memory> {
  readonly teams: TeamTraits;
  compile(loop: Loop | TeamLoop): LoopRunner<Memory>;
}
