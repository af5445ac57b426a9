// Reductions and scans in levels. A level folds segments of one axis; what it leaves, the next level folds again.
// Segments depend on shapes only, so a result has the same bits for any number of threads.
import { bytesOf } from '../dtype/table.js';
import { machineOfCell } from '../ir/ir.js';
import type { Register, Routine } from '../ir/ir.js';
import type { FoldProgram } from '../lower/program.js';
import { rowMajorStrides } from '../shape/layout.js';
import { sizeOf } from '../shape/shapes.js';
import type { FoldLoop, LoopBackend, Nest, Operand } from './loop.js';
import { distance, operandsWith, partOf, simplify, withRank } from './nest.js';
import { positionOperand } from './operands.js';

/** An axis at least this long is worth folding first for being the nearest in memory. */
const LONG_AXIS = 64;
/** Each field of the partial results starts at a multiple of this many bytes, for vector loads. */
const FIELD_ALIGNMENT = 64;
/** Devices count a fold's elements in 32 bits. A broadcast axis can be longer, and then takes several loops. */
const LONGEST_LOOP = 2 ** 31;

/** An operand that is walked by other strides. */
export const withStrides = (operand: Operand, strides: readonly number[]): Operand => ({ ...operand, strides });
const as = (role: Operand['role'], operands: readonly Operand[]) => operands.map((operand) => ({ ...operand, role }));

/** A nest with one axis taken out to be folded along. */
function along({ shape, operands }: Nest, axis: number): Nest & { length: number } {
  return {
    length: shape[axis]!,
    shape: shape.toSpliced(axis, 1),
    operands: operands.map((each) => ({
      ...each,
      strides: each.strides.toSpliced(axis, 1),
      step: each.strides[axis]!,
    })),
  };
}

/** The loops of one fold, in order, and the scratch that holds their partial results. */
export class Levels {
  readonly loops: FoldLoop[] = [];
  readonly scratch: number[] = [];
  /** Hands accumulators on unchanged, between a level and the partial results. */
  private readonly through: Routine;

  constructor(
    readonly program: FoldProgram,
    private readonly commutative: boolean,
    private readonly backend: LoopBackend,
    private readonly firstScratch: number,
  ) {
    const cells = program.accumulator.map((cell, id): Register => ({
      kind: 'register',
      type: machineOfCell(cell),
      id,
    }));
    this.through = { inputs: cells, body: [], outputs: cells };
  }

  /** Reduces all axes of `source` after the first `kept`. */
  reduce(source: Nest, kept: number, outputs: readonly Operand[], first = true): void {
    const trailing = {
      shape: source.shape.slice(kept),
      operands: source.operands.map((x) => withStrides(x, x.strides.slice(kept))),
    };
    const folded = withRank(simplify(trailing, this.commutative ? 'input' : undefined), 1);
    const nest = {
      shape: [...source.shape.slice(0, kept), ...folded.shape],
      operands: source.operands.map((x, i) =>
        withStrides(x, [...x.strides.slice(0, kept), ...folded.operands[i]!.strides]),
      ),
    };
    const last = folded.shape.length - 1;
    const axis =
      kept +
      (this.commutative && folded.shape[last]! < LONG_AXIS
        ? folded.shape.lastIndexOf(Math.max(...folded.shape))
        : last);
    const lines = along(nest, axis);
    const whole = this.#loop('reduce', lines, first, false);
    const segment = this.#segment(whole);
    if (last === 0 && segment === whole.length) {
      const final = { ...lines, operands: [...lines.operands, ...outputs] };
      this.loops.push(simplify(this.#loop('reduce', final, first, true), 'input'));
    } else {
      this.reduce(this.#partials(nest, axis, segment, first), kept, outputs, false);
    }
  }

  /** Scans one axis of a nest that has both inputs and outputs: reduce the segments, scan those, scan each segment. */
  scan(nest: Nest, axis: number, exclusive: boolean, first = true): void {
    const identity = exclusive ? this.program.identity : undefined;
    const whole = this.#loop('scan', along(nest, axis), first, first, identity);
    const segment = this.#segment(whole);
    if (segment === whole.length) {
      this.loops.push(simplify(whole, 'input'));
      return;
    }
    const partials = this.#partials({ ...nest, operands: operandsWith('input', nest.operands) }, axis, segment, first);
    this.scan(
      { ...partials, operands: [...partials.operands, ...as('output', partials.operands)] },
      axis,
      false,
      false,
    );
    const carries = as('carry', partials.operands).map((each) => ({
      ...each,
      offset: each.offset - each.strides[axis]!,
    }));
    const segments = inSegments(nest, axis, segment);
    this.loops.push(simplify({ ...whole, ...segments, operands: [...segments.operands, ...carries] }, 'input'));
  }

  /** Adds the level that reduces each segment of an axis into scratch, and returns that scratch as inputs. */
  #partials(nest: Nest, axis: number, segment: number, first: boolean): Nest {
    const segments = inSegments(nest, axis, segment);
    const { shape } = segments;
    // The partial results lie in the same order as their source, so that the next level has the same easy walk.
    const order = [...shape.keys()].sort((a, b) => distance(segments, 'input', b) - distance(segments, 'input', a));
    const ordered = rowMajorStrides(order.map((each) => shape[each]!));
    const strides = shape.map((_, each) => ordered[order.indexOf(each)]!);
    const slot = this.firstScratch + this.scratch.length;
    let bytes = 0;
    const operands = this.program.accumulator.map((cell): Operand => {
      const offset = bytes / bytesOf(cell);
      bytes += Math.ceil((sizeOf(shape) * bytesOf(cell)) / FIELD_ALIGNMENT) * FIELD_ALIGNMENT;
      return { role: 'input', slot, cell, offset, strides, step: 0 };
    });
    this.scratch.push(bytes);
    const [length, perLoop] = [nest.shape[axis]!, Math.max(1, Math.floor(LONGEST_LOOP / segment))];
    for (let done = 0; done < shape[axis]!; done += perLoop) {
      const part = partOf(nest, axis, done * segment, Math.min(length, (done + perLoop) * segment));
      const source = inSegments(part, axis, segment);
      const results = partOf({ shape, operands: as('output', operands) }, axis, done, done + source.shape[axis]!);
      const level = this.#loop('reduce', along(part, axis), first, false);
      this.loops.push(simplify({ ...level, ...source, operands: [...source.operands, ...results.operands] }, 'input'));
    }
    return { shape, operands };
  }

  #segment(whole: FoldLoop): number {
    return Math.min(whole.length, Math.max(2, this.backend.segment(simplify(whole, 'input'))));
  }

  /** A level in one segment. The first level runs the program's `load`, and the last its `store`. */
  #loop(
    kind: FoldLoop['kind'],
    nest: Nest & { length: number },
    first: boolean,
    last: boolean,
    identity?: Routine,
  ): FoldLoop {
    const { program, commutative, through } = this;
    return {
      ...nest,
      operands: [
        ...nest.operands,
        positionOperand(
          'start',
          nest.shape.map(() => 0),
        ),
      ],
      segment: nest.length,
      key: [program.id, kind, first, last, commutative, Boolean(identity)].join(' '),
      kind,
      program,
      commutative,
      identity,
      accumulator: program.accumulator,
      load: first ? program.load : through,
      combine: program.combine,
      store: last ? program.store : through,
    };
  }
}

/** A nest in which one axis counts segments, and each operand's step walks inside one. */
function inSegments({ shape, operands }: Nest, axis: number, segment: number): Nest & { segment: number } {
  const start = positionOperand(
    'start',
    shape.map((_, each) => (each === axis ? segment : 0)),
  );
  const stepping = operands.map((x) => ({
    ...x,
    step: x.strides[axis]!,
    strides: x.strides.with(axis, x.strides[axis]! * segment),
  }));
  return { segment, shape: shape.with(axis, Math.ceil(shape[axis]! / segment)), operands: [...stepping, start] };
}
