import { normalizeAxis, shapeOf, sizeOf, type ConfigOutput, type Shape, type TensorSpec } from '@opyard/core';
import { Reduce, Scan } from '@opyard/ops';
import { byteSizeOf, withRange, type Box } from '../boxes.js';
import { boxThrough, isPlanned, type Derived, type Planned, type Step } from '../plan/graph.js';
import type { Split } from '../plan/planner.js';
import { broadcastAxes, broadcasting, derivedOf, grainOf, stepOf } from '../plan/steps.js';
import type { Ref } from '../tasks/task.js';
import { FoldCode } from './fold-code.js';
import { partialsOf } from './partials.js';

/** The scan of a block takes several times the memory of its total. */
const SHARE = 1 / 16;

/** An array that is broadcast to `shape`, in one line. A run of it is cut from the planes that hold it. */
function flattened(array: Planned, shape: Shape, title: string): Derived {
  const cut = broadcasting(array, shape);
  const plane = sizeOf(shape.slice(1));
  const planesOf = ({ corner: [start], shape: [length] }: Box, worst: boolean): Box => {
    const first = Math.floor(start! / plane);
    const count = worst ? Math.ceil(length! / plane) + 1 : Math.ceil((start! + length!) / plane) - first;
    return withRange({ corner: shape.map(() => 0), shape }, 0, first, count);
  };
  const step: Step = {
    title,
    shape: [sizeOf(shape)],
    inputs: [array],
    needs: (box, _, worst) => boxThrough(cut.axes, array, planesOf(box, worst)),
    emit(program, [x], box) {
      const planes = planesOf(box, false);
      const line = { corner: [planes.corner[0]! * plane], shape: [sizeOf(planes.shape)] };
      const all = program.view('reshape', program.view('broadcast', x as Ref, planes.shape), line.shape);
      return [program.crop(all, box, line)];
    },
    results: ([length]) => byteSizeOf({ shape: [length! + 2 * plane], dtype: array.dtype }),
    temporaries: 0,
  };
  const grain = Math.min(2 ** 22, grainOf(shape, [cut])[0]! * plane);
  return derivedOf(step, [{ shape: step.shape, dtype: array.dtype, axes: [0] }], [grain])[0]!;
}

/**
 * A Scan: each block's total, a Scan of those, and then the Scan of each block. That starts one element early, and
 * loads the total of all earlier blocks in that element's place.
 */
export const splitScan: Split<ConfigOutput<typeof Scan.config>> = (call, planner) => {
  const { title, inputs, given, config, outputs } = call;
  const specs = call.specs as TensorSpec[];
  const shape = shapeOf(specs);
  if (config.axis === undefined && shape.length !== 1) {
    const full = shape.length > 0 ? shape : [1];
    const lines = inputs.map((input) => (isPlanned(input) ? flattened(input, full, title) : input));
    return planner.call(Scan, lines, { ...given, axis: 0 }, title);
  }
  const [axis, { reverse }] = [normalizeAxis(config.axis ?? 0, shape.length), config];
  const cuts = planner.shared(
    inputs.map((input) => broadcasting(input, shape)),
    shape,
  );
  const fold = new FoldCode(planner.rt, config, inputs, specs, shape, [axis]);
  const partials = partialsOf(planner, {
    title,
    shape,
    cuts,
    axes: [axis],
    share: SHARE,
    written: fold.dtypes.map((dtype) => ({ dtype, across: [axis] })),
    temporaries: 0,
    emit(program, args, box) {
      const inOrder = args.map((arg, i) => {
        const own = cuts[i]!.axes.indexOf(axis);
        return reverse && own >= 0 ? program.flip(arg as Ref, own) : arg;
      });
      const totals = { ...fold.shared, ...fold.loadFor(box, reverse), store: fold.store, axis, keepDims: true };
      return program.call(Reduce, inOrder, totals, fold.dtypes.length);
    },
  });
  const running = { ...fold.shared, load: fold.resume, store: fold.store, axis, reverse };
  const carries = partials.isWhole ? [] : planner.call(Scan, partials.arrays(), running, title);

  const block = partials.block[axis]!;
  const endOf = (box: Box) => box.corner[axis]! + box.shape[axis]!;
  function reach(box: Box, worst: boolean): Box {
    const [start, end] = [box.corner[axis]!, endOf(box)];
    if (worst) return withRange(box, axis, reverse ? start : start - block, end - start + block);
    const [from, to] = reverse ? [start, Math.ceil(end / block) * block + 1] : [start - (start % block) - 1, end];
    return withRange(box, axis, from, to - from);
  }
  /** The place of the early element of a box that has been through `reach`. The scan's first block has none. */
  function earlyOf(box: Box): number | undefined {
    const place = reverse ? endOf(box) - 1 : box.corner[axis]!;
    return carries.length > 0 && place > 0 && (!reverse || place % block === 0) ? place : undefined;
  }
  const axes = broadcastAxes(shape, shape);
  const results = outputs.map((y) => ({ ...y, axes }));
  const emit: Step['emit'] = (program, args, box) => {
    const early = earlyOf(box);
    const load = early === undefined ? fold.loadFor(box) : fold.carryingLoadFor(box, early - box.corner[axis]!);
    const taken = early === undefined ? args.slice(0, inputs.length) : args;
    return program.call(Scan, taken, { ...given, ...load, axis }, outputs.length);
  };
  const plain = stepOf({ title, shape, cuts, outputs: results, reach, emit, temporaries: 1 });
  const step: Step = {
    ...plain,
    inputs: [...plain.inputs, ...carries.map((carry) => planner.stored(carry))],
    needs(box, i, worst) {
      if (i < inputs.length) return plain.needs(box, i, worst);
      const early = worst ? box.corner[axis]! : earlyOf(box);
      return early === undefined ? undefined : withRange(box, axis, Math.floor(early / block), 1);
    },
  };
  return derivedOf(step, results, partials.unit.with(axis, block));
};
