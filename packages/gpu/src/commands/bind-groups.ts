import type { Health } from '../adapter/health.js';
import type { Dispatch } from './command.js';

const MAX_GROUPS = 8192;

/** A bind group, and what it binds. */
interface Entry {
  readonly group: GPUBindGroup;
  readonly key: readonly number[];
}

function keyOf({ shader, memories, windows }: Dispatch): number[] {
  const key = [shader.signature.id];
  for (let i = 0; i < memories.length; i++) key.push(memories[i]!.id, windows[i]!.offset, windows[i]!.size);
  return key;
}

/** A small integer, which a Map finds several times sooner than a new string. */
function hashOf(key: readonly number[]): number {
  let hash = 0;
  for (const part of key) hash = Math.imul(hash ^ (hash >>> 15) ^ part, 0x9e3779b1);
  return hash >> 2;
}

const matching = (entry: Entry | undefined, key: readonly number[]) =>
  entry?.key.length === key.length && entry.key.every((part, i) => part === key[i]) ? entry : undefined;

/** Makes each bind group once: a new one costs twice what the dispatch does. */
export class BindGroups {
  #recent = new Map<number, Entry>();
  #older = new Map<number, Entry>();

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
    private readonly uniforms: GPUBuffer,
    private readonly status: GPUBuffer,
  ) {}

  /** If a buffer is `doubted`, its own failure is reported, so the error that follows here is dropped. */
  get(dispatch: Dispatch, doubted: boolean): GPUBindGroup {
    const key = keyOf(dispatch);
    const hash = hashOf(key);
    const known = matching(this.#recent.get(hash), key);
    if (known) return known.group;
    const create = () => this.#create(dispatch);
    const group =
      matching(this.#older.get(hash), key)?.group ??
      (doubted ? this.health.watch(['validation'], create)[0] : create());
    // Two generations bound the cache, and a hit costs no reordering.
    if (this.#recent.size >= MAX_GROUPS / 2) [this.#older, this.#recent] = [this.#recent, new Map()];
    this.#recent.set(hash, { group, key });
    return group;
  }

  #create({ shader: { signature }, memories, windows }: Dispatch): GPUBindGroup {
    const resources = [
      { buffer: this.uniforms, size: signature.uniformBytes },
      ...memories.map(({ buffer }, i) => ({ buffer, offset: windows[i]!.offset, size: windows[i]!.size })),
      ...(signature.checks ? [{ buffer: this.status }] : []),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    return this.gpu.createBindGroup({ layout: signature.group, entries });
  }
}
