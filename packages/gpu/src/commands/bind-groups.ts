import type { Health } from '../adapter/health.js';
import type { Dispatch } from './command.js';

const MAX_GROUPS = 8192;

/** Makes each bind group once: a new one costs twice what the dispatch does. */
export class BindGroups {
  #recent = new Map<string, GPUBindGroup>();
  #older = new Map<string, GPUBindGroup>();

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
    private readonly uniforms: GPUBuffer,
    private readonly status: GPUBuffer,
  ) {}

  /** If a buffer is `doubted`, its own failure is reported, so the error that follows here is dropped. */
  get(dispatch: Dispatch, doubted: boolean): GPUBindGroup {
    const { shader, memories, windows } = dispatch;
    let key = `${shader.signature.id}`;
    for (let i = 0; i < memories.length; i++) key += ` ${memories[i]!.id} ${windows[i]!.offset} ${windows[i]!.size}`;
    let group = this.#recent.get(key);
    if (group) return group;
    const create = () => this.#create(dispatch);
    group = this.#older.get(key) ?? (doubted ? this.health.watch(['validation'], create)[0] : create());
    // Two generations bound the cache, and a hit costs no reordering.
    if (this.#recent.size >= MAX_GROUPS / 2) [this.#older, this.#recent] = [this.#recent, new Map()];
    this.#recent.set(key, group);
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
