// A team is the threads that run one row or one block together. All of them run the same routine.
import type { Builder } from '../ir/builder.js';
import { constant } from '../ir/builder.js';
import type { Block, Cell, Register, Term } from '../ir/ir.js';
import type { Unit } from '../lower/unit.js';
import type { TeamTraits } from '../schedule/loop.js';
import type { Lessons } from './lessons.js';

/** An array that a routine loads from and stores to: the memory of an argument, or its own. */
export type Declared =
  | { readonly cell: Cell; readonly port: string; readonly constant: boolean }
  | { readonly cell: Cell; readonly length: number; readonly perThread: boolean };

/** How a team's routine is written. */
export interface Formation {
  readonly traits: TeamTraits;
  readonly threads: number;
  /** The most elements of one tile that a thread's code handles without a loop. */
  readonly slots: number;
  /** Whether several teams share each row, so that none should keep a long tile. */
  readonly isSplit?: boolean;
  /** Whether a product's loop takes a whole slice in each turn. */
  readonly unrolls?: boolean;
  /** For code that pairs the elements of small tiles in a large one: whether a loop folds the pairs, or keeps them apart. */
  readonly pairs?: 'folded' | 'apart' | undefined;
}

/** An int32 constant. */
export const int = (value: number): Term => constant('int32', value);

/** What the parts of the tile compiler share while they write one routine. */
export class Team {
  readonly b: Builder;
  readonly traits: TeamTraits;
  readonly slots: number;
  readonly isSplit: boolean;
  readonly unrolls: boolean;
  readonly pairs: Formation['pairs'];
  /** The thread's number in the whole team. */
  readonly lane: Register;
  /** How many threads work together at the cursor: 1 within {@link alone}. */
  size: number;
  readonly arrays: Declared[] = [];
  /** The routine's inputs that the schedule gives by name: one number for a whole call, or one for each run. */
  readonly words = new Map<string, Register>();
  readonly positions = new Map<string, Register>();
  readonly #prologue: Block;
  readonly #early = new Map<string, unknown>();

  constructor(
    readonly unit: Unit,
    { traits, threads, slots, pairs, unrolls = false, isSplit = false }: Formation,
    readonly lessons: Lessons,
  ) {
    [this.b, this.traits, this.size, this.slots] = [unit.builder, traits, threads, slots];
    [this.isSplit, this.pairs, this.unrolls] = [isSplit, pairs, unrolls && slots > 4];
    this.lane = this.b.register('int32');
    this.#prologue = this.b.hole();
  }

  /** The thread's number among those that work together at the cursor. */
  get thread(): Term {
    return this.size > 1 ? this.lane : int(0);
  }

  word(name: string): Term {
    return this.#input(this.words, name);
  }

  position(name: string): Term {
    return this.#input(this.positions, name);
  }

  /** A value that depends only on the routine's inputs, and is computed once, at its start. */
  early<Value>(key: string, write: () => Value): Value {
    if (!this.#early.has(key)) this.#early.set(key, this.b.within(this.#prologue, write));
    return this.#early.get(key) as Value;
  }

  /** The array for the memory that the schedule knows by a name. */
  port(port: string, cell: Cell, isConstant: boolean): number {
    return this.early(`port ${port}`, () => this.arrays.push({ cell, port, constant: isConstant }) - 1);
  }

  /** A new array for the threads that work together. It starts with any contents. */
  allocate(cell: Cell, length: number): number {
    return this.arrays.push({ cell, length, perThread: this.size === 1 }) - 1;
  }

  barrier(): void {
    if (this.size > 1 && !this.traits.lanes) this.b.emit({ op: 'barrier' });
  }

  /** Writes code in which each thread works by itself, so that its branches and loops may differ from the others'. */
  alone<Result>(write: () => Result): Result {
    const { size } = this;
    this.size = 1;
    const result = write();
    this.size = size;
    return result;
  }

  #input(inputs: Map<string, Register>, name: string): Register {
    if (!inputs.has(name)) inputs.set(name, this.b.register('int32'));
    return inputs.get(name)!;
  }
}
