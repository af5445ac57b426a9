import type { AnyFunction, Argument, HostData, Runtime, SparseOptions, TensorOptions, Workspace } from 'opyard';
import * as handles from 'opyard/ops';
import type { Call, Entry, Schema } from '../messages.js';
import { IMAGE_WORDS } from '../primitives.js';
import { placed, type ImageIn, type Job } from './job.js';

/** An argument as a Function's examples write one, or the page's image. */
async function argumentOf(written: unknown, image: ImageIn, scope: Workspace, device: string): Promise<Argument> {
  const layout = IMAGE_WORDS.get(written);
  if (layout) return placed(image(layout), scope, device);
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
    for (const each of inputs) args.push(await argumentOf(each, image, scope, device));
    return args;
  },
});

/** Linear algebra would take an image too, but says more on its example. It is known by having only CPU kernels. */
function takesImage(rt: Runtime, name: string, config: object): boolean {
  try {
    // The sides are primes, so that a Function which needs them to divide is left with its example.
    rt.infer(name, [{ shape: [251, 509], dtype: 'float32' }], config);
    return rt.describe(name).kernels.some(({ device }) => device !== 'cpu');
  } catch {
    return false;
  }
}

/** Every Function's declaration, with the call that its form starts from. */
export function catalogue(rt: Runtime): Record<string, Entry> {
  const entries = rt.functions().map((name) => {
    const { doc, inputs, config: schema } = rt.describe(name);
    const first = (handles as Record<string, AnyFunction>)[name]?.examples?.[0];
    const config = (first?.config ?? {}) as object;
    const example = { config, inputs: !first || takesImage(rt, name, config) ? ['image'] : first.inputs };
    return [name, { doc, inputs, schema: schema as Schema, example }] as const;
  });
  return Object.fromEntries(entries);
}
