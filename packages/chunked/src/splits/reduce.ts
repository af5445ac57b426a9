import { normalizeAxes, shapeOf, type ConfigOutput, type TensorSpec } from '@opyard/core';
import { Reduce } from '@opyard/ops';
import { isPlanned } from '../plan/graph.js';
import type { Split } from '../plan/planner.js';
import { broadcastAxes, broadcasting, calling } from '../plan/steps.js';
import { FoldCode } from './fold-code.js';
import { partialsOf } from './partials.js';

/** A Reduce: as it is where a block has all of the reduced axes, and otherwise as a Reduce of each block's total. */
export const splitReduce: Split<ConfigOutput<typeof Reduce.config>> = (call, planner) => {
  const { title, inputs, given, config, outputs } = call;
  const specs = call.specs as TensorSpec[];
  const loaded = inputs.length - (config.stored ?? 0);
  const shape = shapeOf(specs.slice(0, loaded));
  const axes = normalizeAxes(config.axis, shape.length);
  const cuts = inputs.slice(0, loaded).map((input) => broadcasting(input, shape));
  const fold = new FoldCode(planner.rt, config, inputs, specs, shape, axes);
  const partials = partialsOf(planner, {
    title,
    shape,
    cuts,
    axes,
    ordered: !config.commutative,
    written: fold.dtypes.map((dtype) => ({ dtype, across: axes })),
    temporaries: 0,
    emit(program, args, box) {
      const totals = { ...fold.shared, ...fold.loadFor(box), store: fold.store, axis: axes, keepDims: true };
      return program.call(Reduce, args, totals, fold.dtypes.length);
    },
  });
  if (!partials.isWhole)
    return planner.call(
      Reduce,
      [...partials.arrays(), ...inputs.slice(loaded)],
      { ...given, load: fold.resume },
      title,
    );

  const kept = [...shape.keys()].filter((axis) => !axes.includes(axis));
  const onKept = (axis: number | null) => (axis === null || axes.includes(axis) ? null : kept.indexOf(axis));
  const result = config.keepDims ? shape.map((_, axis) => onKept(axis)) : [...kept.keys()];
  const late = inputs.slice(loaded).map((input) => {
    const own = isPlanned(input) ? broadcastAxes(input.shape, outputs[0]!.shape) : [];
    return { input, axes: own.map((axis) => (axis === null ? null : result[axis]!)) };
  });
  const parts = {
    title,
    shape: kept.map((axis) => shape[axis]!),
    cuts: [...planner.shared(cuts, shape).map(({ input, axes: own }) => ({ input, axes: own.map(onKept) })), ...late],
    outputs: outputs.map((y) => ({ ...y, axes: result })),
    emit: calling(Reduce, given, outputs.length),
    temporaries: 0,
  };
  return planner.derive(
    parts,
    kept.map((axis) => partials.unit[axis]!),
  );
};
