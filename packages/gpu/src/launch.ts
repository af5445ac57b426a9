import type { DispatchOptions } from './dispatch.js';

/** A dispatch that only lacks its buffers. */
export type Launch = Omit<DispatchOptions, 'buffers'>;

/** Whole numbers as uniforms. A negative one wraps, as the shader's arithmetic does. */
export function wordUniforms(values: Readonly<Record<string, number>>): NonNullable<Launch['uniforms']> {
  return Object.freeze(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { u32: value >>> 0 }])));
}
