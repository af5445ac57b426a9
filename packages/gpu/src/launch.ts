import type { GpuTraits } from './adapter/traits.js';
import type { DispatchOptions } from './dispatch.js';

/** A dispatch that only lacks its buffers. */
export type Launch = Omit<DispatchOptions, 'buffers'>;

/** Whole numbers as uniforms. A negative one wraps, as the shader's arithmetic does. */
export function wordUniforms(values: Readonly<Record<string, number>>): NonNullable<Launch['uniforms']> {
  return Object.freeze(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { u32: value >>> 0 }])));
}

/** For `accepts`: true if buffers of so many bytes each fit one binding, or else the reason to decline. */
export function fitsBindings({ limits }: GpuTraits, ...bytes: number[]): true | string {
  const limit = limits.maxStorageBufferBindingSize;
  return bytes.every((each) => each <= limit) || `it needs tensors of at most one binding, ${limit} bytes`;
}
