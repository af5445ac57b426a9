import { SparseMatrix, sizeOf, type TensorSpec } from 'opyard';
import type { AnyFunction, Argument, HostData, Runtime, SparseOptions, TensorOptions, Workspace } from 'opyard';
import * as handles from 'opyard/ops';
import type { Call, Entry, Schema } from '../messages.js';
import { IMAGE_WORDS } from '../primitives.js';
import { placed, type ImageIn, type Job } from './job.js';

/** An argument as a Function's examples write one. */
function argumentOf(written: unknown, scope: Workspace, device: string): Argument {
  if (typeof written === 'string')
    throw new Error(`'${written}' is no input. Write ${[...IMAGE_WORDS.keys()].join(', ')}, a number or an array.`);
  if (typeof written !== 'object' || written === null) return (written as Argument) ?? null;
  if ('format' in written) return scope.sparse({ ...(written as SparseOptions), device });
  const { data, ...options } = (Array.isArray(written) ? { data: written } : written) as TensorOptions & {
    data: HostData;
  };
  return scope.tensor(data, { ...options, device });
}

/** The job that a form describes. */
export const callJob = ({ name, config, inputs }: Call, image: ImageIn): Job => ({
  name,
  config,
  async inputs(scope, device) {
    const args = [];
    for (const each of inputs) {
      const layout = IMAGE_WORDS.get(each);
      args.push(layout ? await placed(image(layout), scope, device) : argumentOf(each, scope, device));
    }
    return args;
  },
});

/** A decomposition would take an image too, but says more on its example. It is known by its input `a` and several outputs. */
function takesImage(rt: Runtime, name: string, config: object): boolean {
  try {
    // The sides are primes, so that a Function which needs them to divide is left with its example.
    rt.infer(name, [{ shape: [251, 509], dtype: 'float32' }], config);
    const { inputs, outputs } = rt.describe(name);
    return inputs[0] !== 'a' || outputs.length === 1;
  } catch {
    return false;
  }
}

/** A derived gradient has no examples. It takes its forward Function's, with ones as the gradient of each output. */
function gradientExample(rt: Runtime, forward: AnyFunction): Entry['example'] | undefined {
  const { inputs, config = {} } = forward.examples?.[0] ?? {};
  if (!inputs) return undefined;
  const specs = inputs
    .map((each) => argumentOf(each, rt, 'cpu'))
    .map((arg) => (arg instanceof SparseMatrix ? { shape: arg.shape, dtype: arg.dtype, sparse: arg.format } : arg));
  const outputs = rt.infer(forward, specs as TensorSpec[], config as object);
  const ones = outputs.map(({ shape, dtype }) => ({ data: Array<number>(sizeOf(shape)).fill(1), shape, dtype }));
  return { inputs: [...ones, ...inputs], config: config as object };
}

function exampleOf(rt: Runtime, name: string): Entry['example'] {
  const functions = handles as Record<string, AnyFunction>;
  const first = functions[name]?.examples?.[0];
  if (!first) {
    const forward = Object.values(functions).find(({ derived }) => derived?.name === name);
    return (forward && gradientExample(rt, forward)) ?? { inputs: ['image'], config: {} };
  }
  const config = (first.config ?? {}) as object;
  return { config, inputs: takesImage(rt, name, config) ? ['image'] : first.inputs };
}

/** Every Function's declaration, with the call that its form starts from. */
export function catalogue(rt: Runtime): Record<string, Entry> {
  const entries = rt.functions().map((name) => {
    const { doc, inputs, config } = rt.describe(name);
    return [name, { doc, inputs, schema: config as Schema, example: exampleOf(rt, name) }] as const;
  });
  return Object.fromEntries(entries);
}
