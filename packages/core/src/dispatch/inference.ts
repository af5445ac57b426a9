import { Layout, OpyardError, checkDType, checkShape, formatSpec, sameShape, type TensorSpec } from '@opyard/compiler';
import type { BufferArgs } from '../contract/buffer-args.js';
import { parseConfig } from '../contract/config.js';
import { isOptional, isVariadic, type AnyFunction } from '../contract/function.js';
import { Tensor } from '../tensor/tensor.js';

/** A call's validated config and the row-major layouts of its outputs. */
export interface Inference {
  readonly config: object;
  readonly layouts: readonly Layout[];
}

/** Validates a call from its specs alone, and works out its outputs. */
export function infer(fn: AnyFunction, inputs: readonly (TensorSpec | null | undefined)[], given: unknown): Inference {
  checkArity(fn, inputs);
  const config = parseConfig(fn.config, given ?? {});
  const first = inputs[0];
  if (first && fn.dtypes && !fn.dtypes.includes(first.dtype)) {
    const reason = `'${fn.inputs[0]}' must be ${fn.dtypes.join(', ')}, not ${first.dtype}. Convert it with Cast.`;
    throw new OpyardError('DTYPE_MISMATCH', reason);
  }
  const specs = inputs.map((input) => (input ? plainSpec(input) : undefined));
  const outputs = fn.infer(specs as never, config as never);
  if (!Array.isArray(outputs) || !countFits(fn.outputs, outputs.length)) {
    throw new OpyardError(
      'BAD_ARGUMENT',
      `infer must return one { shape, dtype } for each of: ${fn.outputs.join(', ')}.`,
    );
  }
  const layouts = outputs.map((output: TensorSpec) => new Layout(checkDType(output?.dtype), checkShape(output.shape)));
  return { config, layouts };
}

/** Only what a signature covers, so that `infer` cannot come to depend on values. */
function plainSpec({ shape, dtype, weak, isScalar, sparse }: TensorSpec): TensorSpec {
  if (sparse) return { shape, dtype, sparse: { format: sparse.format, nnz: sparse.nnz } };
  return isScalar ? { shape, dtype, weak, isScalar } : { shape, dtype };
}

function countFits(names: readonly string[], count: number): boolean {
  return count > names.findLastIndex((name) => !isOptional(name)) && (count <= names.length || names.some(isVariadic));
}

function checkArity({ inputs: names }: AnyFunction, inputs: readonly unknown[]): void {
  const listed = names.length ? `the inputs (${names.join(', ')})` : 'no inputs';
  if (!countFits(names, inputs.length))
    throw new OpyardError('BAD_ARGUMENT', `It takes ${listed}, but got ${inputs.length}.`);
  inputs.forEach((input, i) => {
    const name = names[Math.min(i, names.length - 1)]!;
    if (!input && (isVariadic(name) || !isOptional(name))) {
      throw new OpyardError('BAD_ARGUMENT', `Input ${i} ('${name}') is missing, and is not optional.`);
    }
  });
}

/** Checks the outputs that a caller gave against the inferred ones. */
export function checkOutputs(outputs: BufferArgs, layouts: readonly Layout[]): void {
  if (outputs.size < layouts.length || outputs.args.slice(layouts.length).some(Boolean)) {
    const reason = `It gives ${layouts.length} outputs, but got ${outputs.size}. Pass null for an unwanted one.`;
    throw new OpyardError('BAD_ARGUMENT', reason);
  }
  layouts.forEach((wanted, i) => {
    const output = outputs.args[i];
    if (!output) return;
    if (!(output.value instanceof Tensor) || output.sparse)
      throw new OpyardError('BAD_ARGUMENT', `Output ${i} must be a tensor.`);
    const mismatch = `Output ${i} must be ${formatSpec(wanted)}, not ${formatSpec(output)}.`;
    if (!sameShape(output.shape, wanted.shape) && !(wanted.shape.length === 0 && sameShape(output.shape, [1]))) {
      throw new OpyardError('SHAPE_MISMATCH', mismatch);
    }
    if (output.dtype !== wanted.dtype) throw new OpyardError('DTYPE_MISMATCH', mismatch);
    if (output.layout.repeats) {
      throw new OpyardError('BAD_ARGUMENT', `Output ${i} is a broadcast view, whose elements cannot be written apart.`);
    }
  });
}
