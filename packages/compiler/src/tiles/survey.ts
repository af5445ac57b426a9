// What must be known of a typed tree's tiles before the first statement is written: above all, how each is used.
import { MACHINE_OPERATIONS } from '../lower/machine-operations.js';
import type { Known } from '../tree/known.js';
import { blocksOf, isTile, operandsOf, resultsOf, stepsIn } from '../tree/tree.js';
import type { Lambda, Local, Step, StepOf, Steps } from '../tree/tree.js';
import { boundOf, type LengthClass } from './dims.js';

/** The class of each length in one variant. */
export type Classes = (length: Known) => LengthClass;

/** How a tile is used. */
export interface Uses {
  count: number;
  /** Some use asks for its elements many times over: a broadcast, a lookup, a product, or a loop. */
  repeatedly: boolean;
  inLoop: boolean;
  inProduct: boolean;
}

/** A loop counts as this many turns in an estimate. */
const TURNS = 16;
/** A fold of at most this many elements is cheap enough to be done wherever its result is wanted. */
const BRIEF = 16;

/** Roughly the operations that a step takes for each element, apart from getting its operands. */
export function costOfStep(step: Step): number {
  if (step.op === 'apply') return !MACHINE_OPERATIONS.has(step.name) ? 20 : /divide|sqrt|fmod/i.test(step.name) ? 6 : 1;
  const inner = blocksOf(step)
    .flat()
    .reduce((sum, each) => sum + costOfStep(each), 0);
  if (step.op === 'known') return 0;
  return step.op === 'loop' || step.op === 'fold'
    ? TURNS * inner
    : step.op === 'at' || step.op === 'read'
      ? 4
      : 1 + inner;
}

/** The tiles of one variant of a program. */
export class Survey {
  readonly uses = new Map<Local, Uses>();
  /** The variables that `set` changes. */
  readonly set = new Set<Local>();
  /** The variables that some loop or branch changes. Any other is only a name for what it was last given. */
  readonly changing = new Set<Local>();
  /** The products that are only added to something, by that step. */
  readonly added = new Map<Local, Step>();
  /** The most elements of any tile, and of any product, that the whole team works on. */
  largest = 1;
  product = 0;
  /** The most elements of any tile that is read from an input, and of any that a loop folds. */
  read: number;
  foldedInLoop = 0;
  /** The greatest cost of one element of a `build`. */
  heaviest = 0;
  /** Roughly the operations of one run. */
  work = 0;
  /** Whether some loop goes over elements one at a time: `changes` if it sets them too. */
  serial: 'reads' | 'changes' | undefined;
  readonly #places = new Map<Local, { steps: Steps; loops: number; step?: Step }>();

  constructor(
    { inputs, body, outputs }: Lambda,
    readonly classes: Classes,
  ) {
    for (const input of inputs) this.#places.set(input, { steps: body, loops: 0 });
    this.read = Math.max(1, ...inputs.map((input) => this.sizeOf(input)));
    this.#visit(body, 0, 1, false);
    for (const output of outputs.filter(isTile)) this.#usesOf(output).count++;
    for (const output of outputs) this.#measure(output, 1, false);
  }

  sizeOf({ shape }: Local): number {
    return boundOf(shape.map(this.classes));
  }

  /** Whether each result of a fold takes only a few elements. */
  isBrief({ args: [tile], axes, kind }: StepOf<'fold'>): boolean {
    const folded = axes.map((axis) => this.classes(tile!.shape[axis]!));
    return kind !== 'ordered' && folded.every(({ least, bound }) => least === bound) && boundOf(folded) <= BRIEF;
  }

  #usesOf(tile: Local): Uses {
    if (!this.uses.has(tile)) this.uses.set(tile, { count: 0, repeatedly: false, inLoop: false, inProduct: false });
    return this.uses.get(tile)!;
  }

  #measure(tile: Local, cost: number, alone: boolean): void {
    this.work += cost * this.sizeOf(tile);
    if (!alone) this.largest = Math.max(this.largest, this.sizeOf(tile));
  }

  #visit(steps: Steps, loops: number, turns: number, alone: boolean): void {
    for (const step of steps) {
      const calls = step.op === 'build' ? this.sizeOf(step.to) : step.op === 'loop' ? TURNS : 1;
      for (const block of blocksOf(step))
        this.#visit(block, loops + Number(step.op !== 'if'), turns * calls, alone || 'lambda' in step);
      for (const tile of operandsOf(step).filter(isTile)) this.#use(tile, step, steps, loops);
      if (step.op === 'set') this.set.add(step.to);
      if (step.op === 'set' || (step.op === 'assign' && this.#places.get(step.to)!.steps !== steps))
        this.changing.add(step.to);
      if (step.op === 'set' || step.op === 'assign') continue;
      for (const result of resultsOf(step)) this.#places.set(result, { steps, loops, step });
      if (step.op !== 'get' && step.op !== 'declare') {
        const cost =
          step.op === 'dot'
            ? this.classes(step.args[0]!.shape[1]!).bound
            : blocksOf(step).length > 0
              ? 1
              : costOfStep(step);
        for (const tile of 'args' in step && step.op !== 'apply' && step.op !== 'dot' ? step.args : resultsOf(step))
          this.#measure(tile, turns * cost, alone);
      }
      if (alone) continue;
      if (step.op === 'dot') this.product = Math.max(this.product, this.sizeOf(step.to));
      if (step.op === 'window') this.read = Math.max(this.read, this.sizeOf(step.to));
      if (step.op === 'fold' && loops > 0) this.foldedInLoop = Math.max(this.foldedInLoop, this.sizeOf(step.args[0]!));
      if (step.op === 'build') this.heaviest = Math.max(this.heaviest, costOfStep(step));
      if (step.op === 'loop') this.#noteSerial(stepsIn([step]));
    }
  }

  #noteSerial(steps: Steps): void {
    const isScalar = steps.every(
      (step) => step.op === 'get' || !('args' in step ? step.args : resultsOf(step)).some(isTile),
    );
    if (steps.some(({ op }) => op === 'set')) this.serial = 'changes';
    else if (isScalar && steps.some(({ op }) => op === 'at' || op === 'read')) this.serial ??= 'reads';
  }

  #use(tile: Local, step: Step, steps: Steps, loops: number): void {
    const [uses, place] = [this.#usesOf(tile), this.#places.get(tile)!];
    const widens =
      ['apply', 'select', 'broadcast'].includes(step.op) && this.sizeOf(resultsOf(step)[0]!) > this.sizeOf(tile);
    // What is assigned to a plain name may be used in any way.
    uses.count += step.op === 'assign' && place.steps === this.#places.get(step.to)!.steps ? 2 : 1;
    uses.inLoop ||= loops > place.loops;
    uses.repeatedly ||= uses.inLoop || widens || step.op === 'at' || step.op === 'dot';
    if (step.op === 'dot') uses.inProduct = true;
    if (step.op === 'dot' && place.step?.op === 'transpose') this.#usesOf(place.step.from).inProduct = true;
    const isSum = step.op === 'apply' && step.name === 'add' && !widens && step.to.shape.length === 2;
    if (isSum && uses.count === 1 && place.step?.op === 'dot' && place.steps === steps) this.added.set(tile, step);
    else this.added.delete(tile);
  }
}
