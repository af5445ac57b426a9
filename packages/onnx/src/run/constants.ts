// What is done once, while a model loads: its weights go to the device, and nodes that read only those are worked out.
import { OpyardError } from '@opyard/core';
import type { Runtime } from '@opyard/core';
import type { ModelFiles, Stored } from '../file/tensors.js';
import { isGraph, readsOf, type Graph, type Id, type Node } from '../graph/graph.js';
import { graphOf } from '../graph/order.js';
import { evaluate } from './nodes.js';
import { Call } from './operator.js';
import { isSmall, known, release, valueFrom, withElements, type Value } from './value.js';

/** A model's constants on one device. */
export class Constants {
  readonly values = new Map<Id, Value>();

  constructor(
    private readonly rt: Runtime,
    private readonly device: string,
    private readonly stored: ReadonlyMap<Id, Stored>,
    private readonly readExtent: ModelFiles['readExtent'],
  ) {}

  /** The main graph without its constant nodes. `values` then has just what that reads. */
  async fold(graph: Graph): Promise<Graph> {
    const folded = await this.#fold(graph);
    const needed = new Set(folded.captures);
    for (const id of this.values.keys()) if (!needed.has(id)) this.#forget(id);
    return folded;
  }

  async #fold(graph: Graph, isOuter: (id: Id) => boolean = () => false): Promise<Graph> {
    const lastUse = new Map(graph.nodes.flatMap((node) => readsOf(node).map((id) => [id, node] as const)));
    const [nodes, needed] = [[] as Node[], new Set(graph.outputs)];
    for (const node of graph.nodes) {
      for (const id of node.inputs) await this.#load(id);
      if (await this.#evaluate(node)) {
        // A weight that has been converted gives way at once, so that a model never needs twice its size.
        for (const id of readsOf(node))
          if (lastUse.get(id) === node && !needed.has(id) && !isOuter(id)) this.#forget(id);
        continue;
      }
      const attributes = new Map(node.attributes);
      for (const [name, each] of attributes) {
        if (!isGraph(each)) continue;
        const outer = new Set(each.captures);
        attributes.set(name, await this.#fold(each, (id) => outer.has(id)));
      }
      nodes.push({ ...node, attributes });
      for (const id of readsOf(nodes.at(-1)!)) needed.add(id);
    }
    for (const id of graph.outputs) await this.#load(id);
    return graphOf({ ...graph, nodes });
  }

  async #load(id: Id | undefined): Promise<void> {
    const stored = this.stored.get(id!);
    if (!stored || this.values.has(id!)) return;
    const bytes = stored.data instanceof Uint8Array ? stored.data : await this.readExtent(stored.data);
    this.values.set(id!, valueFrom(this.rt, stored, bytes, this.device));
  }

  /** Works a node out, if it is constant. One that fails is left to fail in a run: it may be in a branch never taken. */
  async #evaluate(node: Node): Promise<boolean> {
    const { operator, inputs, outputs } = node;
    if ('unrecorded' in operator || operator.pure === false) return false;
    if (!inputs.every((id) => id === undefined || this.values.has(id))) return false;
    try {
      const results = await evaluate(
        new Call(
          this.rt,
          this.device,
          node,
          inputs.map((id) => this.values.get(id!)),
        ),
      );
      outputs.forEach((id, output) => id === undefined || this.values.set(id, results[output]!));
      for (const id of outputs) if (id !== undefined && isSmall(this.values.get(id)!)) await this.#moveToHost(id);
      return true;
    } catch (error) {
      if (!(error instanceof OpyardError) || error.code === 'OUT_OF_MEMORY') throw error;
      for (const id of outputs) this.#forget(id!);
      return false;
    }
  }

  async #moveToHost(id: Id): Promise<void> {
    const { dtype, shape, elements } = await withElements(this.values.get(id)!);
    this.#forget(id);
    this.values.set(id, known(dtype, shape, elements!));
  }

  #forget(id: Id): void {
    release([this.values.get(id)]);
    this.values.delete(id);
  }
}
