// What tells one job from another, so that chunks are kept only from a run that would have computed the same.
import { createHash } from 'node:crypto';
import type { AnyFunction, Runtime } from '@opyard/core';
import { ChunkedArray } from './chunked-array.js';
import { toJson } from './tasks/json.js';
import { TASK_FORMAT } from './tasks/task.js';

/** A short name for some data. */
export function hashOf(data: unknown): string {
  const content = data instanceof Uint8Array ? data : JSON.stringify(toJson(data));
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

/** The text of a Function's declaration and kernels, so that a plug-in that was edited counts as another. */
function textOf(rt: Runtime, fn: AnyFunction): unknown {
  const types = ['any', ...rt.devices.map(({ type }) => type)];
  const kernels = types.flatMap((type) => rt.dispatcher.registry.kernels(fn, type));
  const functionsIn = (owner: object) => Object.values(owner).filter((member) => typeof member === 'function');
  return [fn.name, rt.describe(fn).config, [fn, fn.chunking ?? {}, ...kernels].map(functionsIn)];
}

/** A name for the values of some arrays: of their inputs as they are now, and of every call on the way. */
export async function identityOf(rt: Runtime, arrays: readonly ChunkedArray[], version?: string): Promise<string> {
  const names = new Map<ChunkedArray, Promise<string>>();
  async function contentOf({ origin }: ChunkedArray): Promise<unknown> {
    if (origin.kind === 'zarr') return [origin.array.location, origin.level, await origin.array.fingerprint()];
    if (origin.kind === 'memory') return hashOf(await origin.bytes);
    if (origin.kind === 'slice') return [await nameOf(origin.of), origin.selection];
    const { fn, inputs, config } = origin.call;
    const named = inputs.map(async (input) => (input instanceof ChunkedArray ? [await nameOf(input)] : input));
    const entries = Object.entries(config).sort(([a], [b]) => (a < b ? -1 : 1));
    return [textOf(rt, fn), await Promise.all(named), entries, origin.output];
  }
  function nameOf(array: ChunkedArray): Promise<string> {
    if (!names.has(array))
      names.set(
        array,
        contentOf(array).then((content) => hashOf([array.shape, array.dtype, content])),
      );
    return names.get(array)!;
  }
  return hashOf([TASK_FORMAT, version, await Promise.all(arrays.map(nameOf))]);
}
