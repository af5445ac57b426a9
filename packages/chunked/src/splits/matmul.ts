import { isInexact, promote, resultType, type ConfigOutput, type DType } from '@opyard/core';
import { Cast, MatMul, Sum } from '@opyard/ops';
import { memoryOf } from '../plan/blocks.js';
import type { AxisMap, Planned } from '../plan/graph.js';
import type { Split } from '../plan/planner.js';
import { broadcastAxes, calling, grainOf, stepOf, writtenShape } from '../plan/steps.js';
import { partialsOf } from './partials.js';

/** A product packs its factors. */
const TEMPORARIES = 2;

/** The dtype that MatMul sums in. */
function sumDType(a: Planned, b: Planned, dtype: DType): DType {
  const own = resultType(a, b);
  const wide = isInexact(own) ? (promote(own, dtype) as DType) : dtype;
  return isInexact(wide) ? (promote(wide, 'float32') as DType) : wide;
}

/** A MatMul: of whole rows and columns if they fit, and otherwise as the sum of the products of their parts. */
export const splitMatMul: Split<ConfigOutput<typeof MatMul.config>> = (call, planner) => {
  const { title, given, config } = call;
  const [a, b] = call.inputs as [Planned, Planned];
  const y = call.outputs[0]!;
  const inner = a.shape.at(config.transposeA && a.shape.length > 1 ? -2 : -1)!;
  const batch = y.shape.slice(0, y.shape.length - [a, b].filter(({ shape }) => shape.length > 1).length);
  // The sum runs along an axis after those of the result.
  function axesOf({ shape }: Planned, own: number, innerIsLast: boolean, k: number | null): AxisMap {
    if (shape.length === 1) return [k];
    return [...broadcastAxes(shape.slice(0, -2), batch), ...(innerIsLast ? [own, k] : [k, own])];
  }
  const cutsWith = (k: number | null) => [
    { input: a, axes: axesOf(a, batch.length, !config.transposeA, k) },
    { input: b, axes: axesOf(b, y.shape.length - 1, config.transposeB, k) },
  ];

  const direct = {
    title,
    shape: y.shape,
    cuts: cutsWith(null),
    outputs: [{ ...y, axes: [...y.shape.keys()] }],
    emit: calling(MatMul, given, 1),
    temporaries: TEMPORARIES,
  };
  const grain = grainOf(y.shape, direct.cuts);
  if (memoryOf(stepOf(direct), { ...planner.bounds, block: grain, unit: grain }, 2) <= planner.bounds.memory / 2)
    return planner.derive(direct);

  const [dtype, k] = [sumDType(a, b, y.dtype), y.shape.length];
  const written = { dtype, across: [k] };
  const partials = partialsOf(planner, {
    title,
    shape: [...y.shape, inner],
    cuts: cutsWith(k),
    axes: [k],
    grain: [...grain, a.chunks.at(config.transposeA && a.shape.length > 1 ? -2 : -1)!],
    written: [written],
    temporaries: TEMPORARIES,
    emit: (program, args, box) => [
      program.view('reshape', program.call(MatMul, args, { ...given, dtype })[0], writtenShape(box.shape, written)),
    ],
  });
  const sums = planner.call(Sum, partials.arrays(), { axis: k, dtype }, title);
  return dtype === y.dtype ? sums : planner.call(Cast, sums, { dtype: y.dtype }, title);
};
