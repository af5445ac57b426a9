// How each Function is split: by its declaration's `chunking`, or for a few built-ins by code of their own.
import { OpyardError, bytesOf, isInexact, permutationOf, signatureOf } from '@opyard/core';
import type { AnyFunction, Chunking, ConfigOutput, TensorSpec } from '@opyard/core';
import { Accumulate, Cast, Label, LabelStatistics, MatMul, Reduce, Scan, Transpose, Vectorize } from '@opyard/ops';
import { isPlanned, type Planned } from '../plan/graph.js';
import { isTrivial, type Rules, type Split } from '../plan/planner.js';
import { broadcastAxes, calling } from '../plan/steps.js';
import { splitByCalls, splitByFold, splitByHalo, splitNot } from './declared.js';
import { splitLabel } from './label.js';
import { splitMatMul } from './matmul.js';
import { splitReduce } from './reduce.js';
import { splitScan } from './scan.js';
import { splitStatistics } from './statistics.js';

const splitTranspose: Split<ConfigOutput<typeof Transpose.config>> = (call, planner) => {
  const { title, given, config } = call;
  const [input, y] = [call.inputs[0] as Planned, call.outputs[0]!];
  const order = permutationOf(config.axes, y.shape.length);
  return planner.derive({
    title,
    shape: input.shape,
    cuts: [{ input, axes: [...order.keys()] }],
    outputs: [{ ...y, axes: order }],
    emit: calling(Transpose, given, 1),
    temporaries: 0,
  });
};

/** The axes that a signature names are taken whole, and those before them are cut. */
const splitVectorize: Split<ConfigOutput<typeof Vectorize.config>> = (call, planner) => {
  const { title, inputs, given, config, outputs } = call;
  const signature = signatureOf(config.signature);
  const batchOf = ({ shape }: TensorSpec, named: readonly unknown[]) => shape.slice(0, shape.length - named.length);
  const shape = batchOf(outputs[0]!, signature.outputs[0]!);
  const axesOf = (x: TensorSpec, named: readonly unknown[]) => [
    ...broadcastAxes(batchOf(x, named), shape),
    ...named.map(() => null),
  ];
  return planner.derive({
    title,
    shape,
    cuts: inputs.map((input, i) => ({ input, axes: isPlanned(input) ? axesOf(input, signature.inputs[i]!) : [] })),
    outputs: outputs.map((y, i) => ({ ...y, axes: axesOf(y, signature.outputs[i]!) })),
    emit: calling(Vectorize, given, outputs.length),
    temporaries: 2,
  });
};

const COMBINERS = { add: '(a, b) => a + b', min: '(a, b) => min(a, b)', max: '(a, b) => max(a, b)' };

const splitAccumulate: Split<ConfigOutput<typeof Accumulate.config>> = (call, planner) => {
  const { title, inputs, given, config } = call;
  const { dtype } = call.outputs[0]!;
  // Sums of half precision are rounded only at the end.
  if (isInexact(dtype) && bytesOf(dtype) === 2)
    return planner.call(
      Cast,
      planner.call(Accumulate, inputs, { ...given, dtype: 'float32' }, title),
      { dtype },
      title,
    );
  const isWhole = (_: string, input: number) => input >= inputs.length - (config.tables ?? 0);
  return splitByFold(call, planner, { combine: COMBINERS[config.combine] }, isWhole);
};

const OWN = new Map<AnyFunction, Split<never>>([
  [Reduce, splitReduce],
  [Scan, splitScan],
  [Vectorize, splitVectorize],
  [Accumulate, splitAccumulate],
  [Transpose, splitTranspose],
  [MatMul, splitMatMul],
  [Label, splitLabel],
  [LabelStatistics, splitStatistics],
]);

const split: Split = (call, planner) => {
  const [own, chunking] = [OWN.get(call.fn) as Split | undefined, call.fn.chunking as Chunking | undefined];
  if (isTrivial(call)) return splitNot(call, planner);
  if (own) return own(call, planner);
  if (!chunking) return splitNot(call, planner);
  if ('halo' in chunking) return splitByHalo(call, planner, chunking);
  if ('combine' in chunking) return splitByFold(call, planner, chunking);
  if ('calls' in chunking) return splitByCalls(call, planner, (...args) => chunking.calls(...args));
  throw new OpyardError('BAD_ARGUMENT', "Its 'chunking' must have 'halo', 'combine' or 'calls'.");
};

/** The rules of the built-in Functions and of `chunking`. */
export const RULES: Rules = {
  split,
  infer(rt, fn, inputs, config) {
    const [mask] = inputs;
    if (fn !== Label || typeof mask !== 'object' || !mask) return rt.infer(fn, inputs, config);
    // Label's limit on pixels is for one block.
    const [labels, count] = rt.infer(fn, inputs.with(0, { ...mask, shape: mask.shape.map(() => 1) }), config);
    return [{ ...labels!, shape: mask.shape }, count!];
  },
};
