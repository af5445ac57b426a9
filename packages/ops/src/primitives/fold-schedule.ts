// Reductions and scans in passes. A pass folds segments of one axis; what it leaves, a later pass folds again.
// Segments depend on shapes only, so a result has the same bits for any number of threads.
import {
  bytesOf,
  distance,
  machineOfCell,
  operandsWith,
  rowMajorStrides,
  simplify,
  sizeOf,
  withRank,
} from '@opyard/core';
import type { FoldLoop, FoldProgram, LoopBackend, Nest, Operand, Register, Routine, Shape } from '@opyard/core';
import { scheduleMap, type Schedule } from './map-schedule.js';
import { inputOperands, outputOperands, positionOperand, type Call } from './operands.js';

/** An axis at least this long is worth folding first for being the nearest in memory. */
const LONG_AXIS = 64;
/** Each field of the partial results starts at a multiple of this many bytes, for vector loads. */
const FIELD_ALIGNMENT = 64;

const withStrides = (operand: Operand, strides: readonly number[]): Operand => ({ ...operand, strides });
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

class Passes {
  readonly loops: FoldLoop[] = [];
  readonly scratch: number[] = [];
  /** Passes accumulators through unchanged, between a pass and the partial results. */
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
    const whole = this.#loop('reduce', along(nest, axis), first, false);
    const segment = this.#segment(whole);
    if (last === 0 && segment === whole.length) {
      this.loops.push(
        simplify(
          this.#loop(
            'reduce',
            { ...along(nest, axis), operands: [...along(nest, axis).operands, ...outputs] },
            first,
            true,
          ),
          'input',
        ),
      );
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

  /** Adds the pass that reduces each segment of an axis into scratch, and returns that scratch as inputs. */
  #partials(nest: Nest, axis: number, segment: number, first: boolean): Nest {
    const segments = inSegments(nest, axis, segment);
    const { shape } = segments;
    // The partial results lie in the same order as their source, so that the next pass has the same easy walk.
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
    const pass = this.#loop('reduce', along(nest, axis), first, false);
    this.loops.push(
      simplify({ ...pass, ...segments, operands: [...segments.operands, ...as('output', operands)] }, 'input'),
    );
    return { shape, operands };
  }

  #segment(whole: FoldLoop): number {
    return Math.min(whole.length, Math.max(2, this.backend.segment(simplify(whole, 'input'))));
  }

  /** A pass in one segment. The first pass runs the program's `load`, and the last its `store`. */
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

const passesFor = ({ inputs, outputs }: Call, program: FoldProgram, commutative: boolean, backend: LoopBackend) =>
  new Passes(program, commutative, backend, inputs.length + outputs.length);

/** The passes of a Reduce over `axes` of `shape`. */
export function scheduleReduce(
  call: Call,
  program: FoldProgram,
  { shape, axes, commutative }: { shape: Shape; axes: readonly number[]; commutative: boolean },
  backend: LoopBackend,
): Schedule {
  const folded = axes.toSorted((a, b) => a - b);
  const kept = [...shape.keys()].filter((axis) => !folded.includes(axis));
  if (call.outputs[0]!.size === 0) return { program, loops: [], scratch: [] };
  if (shape.includes(0))
    return scheduleMap(call, { ...program, routine: { ...storedIdentity(program), feeds: [] } }, 'empty');

  const pick = (values: Shape, picked: readonly number[]) => picked.map((axis) => values[axis]!);
  const flat = rowMajorStrides(pick(shape, folded));
  const inputs = inputOperands(call, program.load, shape, () =>
    shape.map((_, axis) => flat[folded.indexOf(axis)] ?? 0),
  );
  const order = [...kept, ...folded];
  const outputs = outputOperands(call).map((x) =>
    x.strides.length > kept.length ? withStrides(x, pick(x.strides, kept)) : x,
  );
  const passes = passesFor(call, program, commutative, backend);
  passes.reduce(
    { shape: pick(shape, order), operands: inputs.map((x) => withStrides(x, pick(x.strides, order))) },
    kept.length,
    outputs,
  );
  return passes;
}

/** `store(identity())` as one routine. A program's routines never share a register. */
function storedIdentity({ identity, store }: FoldProgram): Routine {
  const handOver = store.inputs.map(
    (to, i) => ({ op: 'compute', to, opcode: 'copy', args: [identity!.outputs[i]!] }) as const,
  );
  return { inputs: [], body: [...identity!.body, ...handOver, ...store.body], outputs: store.outputs };
}

/** The passes of a Scan along `axis`. */
export function scheduleScan(
  call: Call,
  program: FoldProgram,
  {
    axis,
    commutative,
    exclusive,
    reverse,
  }: { axis: number; commutative: boolean; exclusive: boolean; reverse: boolean },
  backend: LoopBackend,
): Schedule {
  const { shape } = call.outputs[0]!;
  const inputs = inputOperands(call, program.load, shape, () => shape.map((_, each) => Number(each === axis)));
  const backwards = ({ offset, strides, ...rest }: Operand): Operand => ({
    ...rest,
    offset: offset + (shape[axis]! - 1) * strides[axis]!,
    strides: strides.with(axis, 0 - strides[axis]!),
  });
  const operands = [...inputs, ...outputOperands(call)];
  const passes = passesFor(call, program, commutative, backend);
  if (!shape.includes(0))
    passes.scan({ shape, operands: reverse ? operands.map(backwards) : operands }, axis, exclusive);
  return passes;
}
