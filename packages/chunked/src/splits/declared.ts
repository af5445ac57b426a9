// The splits that a declaration's `chunking` names, and the one call on whole arrays for a Function that has none.
import { OpyardError, bareName, broadcastShapes, formatSpec, normalizeAxes, reducedShape } from '@opyard/core';
import { sameShape, type AnyFunction, type Code, type FoldChunking, type HaloChunking } from '@opyard/core';
import type { LazyCall, Scalar, Shape, TensorSpec } from '@opyard/core';
import { Reduce } from '@opyard/ops';
import { boxThrough, isPlanned, type Operand, type Planned } from '../plan/graph.js';
import type { Call, Planner } from '../plan/planner.js';
import {
  broadcastAxes,
  broadcasting,
  bytesWritten,
  calling,
  passOf,
  stepOf,
  wholly,
  writtenShape,
} from '../plan/steps.js';
import { partialsOf } from './partials.js';

type Specs = Call['specs'];

const USUAL_TEMPORARIES = 2;

const misdeclared = (reason: string) => new OpyardError('BAD_ARGUMENT', `Its 'chunking' ${reason}`);

/** One task, on whole arrays. */
export function splitNot({ fn, title, inputs, given, outputs }: Call, planner: Planner): readonly Planned[] {
  const written = outputs.map(({ shape, dtype }) => ({ dtype, tail: shape }));
  const [cuts, emit] = [inputs.map(wholly), calling(fn, given, outputs.length)];
  const parts = { title, shape: [], cuts, outputs: [], emit, temporaries: USUAL_TEMPORARIES };
  const step = { ...stepOf(parts), results: bytesWritten(written) };
  planner.excuses.set(step, `${fn.name} cannot be split into chunks, so it takes its arrays whole.`);
  return passOf(step, planner.blocking(step, { grain: [] }), written).outputs;
}

/** The shape that the inputs which are cut broadcast to, and how each is cut. */
function cutsOf({ fn, inputs }: Call, isWhole: (name: string, index: number) => boolean) {
  const whole = inputs.map((_, i) => isWhole(bareName(fn.inputs[Math.min(i, fn.inputs.length - 1)]!), i));
  const shape = broadcastShapes(...inputs.flatMap((input, i) => (isPlanned(input) && !whole[i] ? [input.shape] : [])));
  return { shape, cuts: inputs.map((input, i) => (whole[i] ? wholly(input) : broadcasting(input, shape))) };
}

/** A call on each block with its halo, of whose outputs the halo is dropped. */
export function splitByHalo(call: Call, planner: Planner, chunking: HaloChunking<Specs, object>): Planned[] {
  const { fn, title, given, outputs } = call;
  const { whole = [], temporaries = USUAL_TEMPORARIES } = chunking;
  const { shape, cuts } = cutsOf(call, (name) => whole.includes(name));
  const declared = chunking.halo(call.config, call.specs);
  const radii = typeof declared === 'number' ? shape.map(() => declared) : declared;
  if (!Array.isArray(radii) || radii.length !== shape.length || !radii.every((radius) => radius >= 0))
    throw misdeclared(`must give a halo from 0 up: one number, or ${shape.length}. It gave ${String(declared)}.`);
  const odd = outputs.find((y) => !sameShape(y.shape, shape));
  if (odd)
    throw misdeclared(`has a halo, so outputs have the inputs' shape [${shape.join()}], unlike ${formatSpec(odd)}.`);

  // An axis that is taken whole is none of the step's.
  const kept = [...shape.keys()].filter((axis) => radii[axis]! < Infinity);
  const onKept = (axis: number | null) => (axis === null || !kept.includes(axis) ? null : kept.indexOf(axis));
  const halo = kept.map((axis) => Math.min(shape[axis]!, Math.ceil(radii[axis]!)));
  return planner.derive({
    title,
    shape: kept.map((axis) => shape[axis]!),
    cuts: cuts.map(({ input, axes }) => ({ input, axes: axes.map(onKept) })),
    outputs: outputs.map((y) => ({ ...y, axes: broadcastAxes(shape, shape).map(onKept) })),
    reach: (box) => ({
      corner: box.corner.map((start, axis) => start - halo[axis]!),
      shape: box.shape.map((length, axis) => length + 2 * halo[axis]!),
    }),
    emit: calling(fn, given, outputs.length),
    temporaries,
  });
}

/** A call on each block, and a Reduce of the results. */
export function splitByFold(
  call: Call,
  planner: Planner,
  chunking: FoldChunking<Specs, object>,
  isWhole: (name: string, index: number) => boolean = (name) => chunking.whole?.includes(name) ?? false,
): Planned[] {
  const { fn, title, given, outputs } = call;
  const { temporaries = USUAL_TEMPORARIES, combine } = chunking;
  const { shape, cuts } = cutsOf(call, isWhole);
  const axes = normalizeAxes(chunking.axis?.(call.config, call.specs), shape.length);
  const foldsAll = axes.length === shape.length;

  const sample = { corner: shape.map(() => 0), shape: shape.map((length, axis) => (axes.includes(axis) ? 1 : length)) };
  const samples = cuts.map(({ input, axes: own }) =>
    isPlanned(input) ? { dtype: input.dtype, shape: boxThrough(own, input, sample).shape } : input,
  );
  const partial = planner.rt.infer(fn, samples, given);
  const isReduced = (y: Shape) => [true, false].some((keep) => sameShape(y, reducedShape(shape, axes, keep)));
  const odd = outputs.find((y, i) => !sameShape(y.shape, partial[i]!.shape) || !(foldsAll || isReduced(y.shape)));
  if (odd) throw misdeclared(`combines, but the shape of ${formatSpec(odd)} does not follow from the axes it keeps.`);

  const written = partial.map((y) => ({ dtype: y.dtype, across: axes, tail: foldsAll ? y.shape : [] }));
  const partials = partialsOf(planner, {
    title,
    shape,
    cuts,
    axes,
    written,
    temporaries,
    emit: (program, args, box) =>
      program
        .call(fn, args, given, outputs.length)
        .map((result, i) => program.view('reshape', result, writtenShape(box.shape, written[i]!))),
  }).arrays();
  if (Array.isArray(combine) && combine.length !== outputs.length)
    throw misdeclared(`must have one 'combine', or one for each of the ${outputs.length} outputs.`);
  return partials.map((each, i) => {
    const { dtype, shape: own } = outputs[i]!;
    const code = (Array.isArray(combine) ? combine[i] : combine) as Code;
    const keepDims = !foldsAll && own.length === shape.length;
    return planner.call(Reduce, [each], { code, axis: axes, keepDims, commutative: true, dtype }, title)[0]!;
  });
}

/** The calls that a declaration makes in its Function's place. */
export function splitByCalls(
  { title, specs, config }: Call,
  planner: Planner,
  calls: (inputs: Specs, config: object, call: LazyCall) => readonly TensorSpec[],
): readonly Planned[] {
  function operandOf(input: TensorSpec | Scalar | null | undefined): Operand {
    if (typeof input !== 'object' || input === null) return input ?? null;
    if (input.isScalar) return (input as TensorSpec & { value: Scalar }).value;
    if ('kind' in input) return input as Planned;
    throw misdeclared("can only call Functions on its inputs, on numbers, and on what 'call' gave.");
  }
  const call: LazyCall = (target, inputs, given = {}) => {
    const fn = planner.rt.dispatcher.function(target as string | AnyFunction);
    return planner.call(fn, inputs.map(operandOf), given, title) as [Planned];
  };
  return calls(specs, config, call).map(operandOf) as Planned[];
}
