import { ELEMENTWISE, OpyardError, defineFunction, kernel } from '@opyard/core';
import type { Example, FunctionDefinition, Kernel, TensorSpec } from '@opyard/core';
import { HANDLES_ALL } from '../function-group.js';
import { Map } from '../primitives/functions.js';

/** A row of a table of elementwise Functions. */
interface Row {
  readonly doc: string;
  /** The kernel source, over one element of each input. */
  readonly code: string;
  readonly example: Example<{}>;
  /** True for every Function that the first release lacked, so that a plug-in may keep the name. */
  readonly shadowable?: boolean;
}

/** The outputs of a Map that is a built-in's own: a mistake in it can only be a dtype that it is not defined for. */
function inferMap(inputs: readonly TensorSpec[], config: Parameters<typeof Map.infer>[1]): readonly TensorSpec[] {
  try {
    return Map.infer(inputs as [TensorSpec], config);
  } catch (error) {
    throw error instanceof OpyardError && error.code === 'BAD_CODE' ? (error.cause ?? error) : error;
  }
}

/** Declares a Function and its portable kernel for each row. Shapes and dtypes follow from the row's code. */
export function defineElementwise<const Inputs extends readonly string[], Name extends string>(
  inputs: Inputs,
  rows: Record<Name, Row>,
  shared: { readonly gradient?: 'auto' } = {},
) {
  type Definition = ReturnType<typeof defineFunction<Inputs, readonly ['y']>>;
  const functions = {} as Record<Name, Definition>;
  const kernels: Kernel[] = [];
  for (const [name, { code, example, ...declared }] of Object.entries<Row>(rows)) {
    const config = { code };
    const infer = (specs: unknown) => inferMap(specs as TensorSpec[], config);
    const fn = defineFunction({
      name,
      ...shared,
      ...declared,
      inputs,
      outputs: ['y'],
      infer,
      chunking: ELEMENTWISE,
      examples: [example],
    });
    functions[name as Name] = fn;
    kernels.push(
      kernel(fn as FunctionDefinition, 'any', {
        handles: HANDLES_ALL,
        forwards: true,
        calc: (xs, ys, { calc }) => calc(Map, xs, ys, config),
      }),
    );
  }
  return { functions, kernels };
}

/** The same, for rows whose gradients are derived from their code. */
export const defineDifferentiable: typeof defineElementwise = (inputs, rows) =>
  defineElementwise(inputs, rows, { gradient: 'auto' });
