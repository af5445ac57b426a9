import { OpyardError, turn } from '@opyard/core';
import { readsOf, type Graph, type Id, type Node } from '../graph/graph.js';
import { evaluate, evaluateNow } from './nodes.js';
import { Call, NeedsElements, type Services } from './operator.js';
import { Recordings } from './recordings.js';
import { Stage, keyOf, type Live, type Schedule, type Setting } from './stage.js';
import { release, retained, withElements, type Value } from './value.js';

function scheduleOf({ nodes, outputs }: Graph): Schedule {
  const lastUse = new Map(nodes.flatMap((node, at) => readsOf(node).map((id) => [id, at] as const)));
  for (const id of outputs) lastUse.set(id, Infinity);
  return { nodes, lastUse };
}

/** Runs a model's graphs, one run at a time, and keeps their recordings. */
export class Runner {
  readonly #schedules = new Map<Graph, Schedule>();
  /** By the node that they start at. */
  readonly #stages = new Map<Node, Recordings>();
  #drawn = 0;
  #disposed = false;

  constructor(
    private readonly setting: Setting,
    /** How many recordings are kept of each stage. */
    private readonly capacity: number,
  ) {}

  /** The outputs of a graph, which the caller owns. `outer` has the values of the graph around it. */
  async run(graph: Graph, inputs: readonly Value[], outer?: Live): Promise<Value[]> {
    this.checkOpen();
    if (!this.#schedules.has(graph)) this.#schedules.set(graph, scheduleOf(graph));
    const schedule = this.#schedules.get(graph)!;
    const live: Live = new Map(graph.inputs.map((id, i) => [id, retained(inputs[i]!)]));
    for (const id of graph.captures) if (outer?.has(id)) live.set(id, retained(outer.get(id)!));
    try {
      for (let at = 0; at < graph.nodes.length; this.checkOpen()) at = await this.#advance(schedule, at, live);
      return graph.outputs.map((id) => retained(this.#find(id, live)));
    } finally {
      release(live.values());
    }
  }

  checkOpen(): void {
    if (this.#disposed) throw new OpyardError('DISPOSED', 'This model has been disposed.');
  }

  dispose(): void {
    this.#disposed = true;
    for (const recordings of this.#stages.values()) recordings.dispose();
    this.#stages.clear();
    release(this.setting.constants.values());
  }

  /** Runs a stage or one unrecorded node, and gives the position of the next node. */
  async #advance(schedule: Schedule, at: number, live: Live): Promise<number> {
    const { setting } = this;
    const node = schedule.nodes[at]!;
    for (const [id, value] of live) if ((schedule.lastUse.get(id) ?? -1) < at && live.delete(id)) release([value]);
    if ('unrecorded' in node.operator) return this.#callByCall(schedule, at, at + 1, live);
    if (!this.#stages.has(node)) this.#stages.set(node, new Recordings(this.capacity));
    const stage = this.#stages.get(node)!.get(keyOf(live), () => new Stage(setting, schedule, at, live));
    if (!stage) return this.#callByCall(schedule, at, schedule.nodes.length, live);
    await stage.run(setting, live);
    if (stage.needs !== undefined) await this.#learn(stage.needs, live);
    return stage.end;
  }

  /** Reads a value's elements, for all the nodes that are to come. */
  async #learn(id: Id, live: Live): Promise<void> {
    if (!live.has(id)) live.set(id, retained(this.#find(id, live)));
    live.set(id, await withElements(live.get(id)!));
  }

  async #callByCall({ nodes, lastUse }: Schedule, start: number, end: number, live: Live): Promise<number> {
    const { rt, device } = this.setting;
    for (let at = start; at < end;) {
      const node = nodes[at]!;
      const inputs = node.inputs.map((id) => (id === undefined ? id : this.#find(id, live)));
      const call = new Call(rt, device, node, inputs);
      // A GPU submits its commands at each await, which costs more than most nodes do.
      const outputs =
        'unrecorded' in node.operator ? await evaluate(call, this.#services(live)) : evaluateNow(call, node.operator);
      if (outputs instanceof NeedsElements) {
        await this.#learn(node.inputs[outputs.input]!, live);
        this.checkOpen();
        continue;
      }
      node.outputs.forEach((id, output) => id === undefined || live.set(id, outputs[output]!));
      for (const id of readsOf(node)) {
        if (lastUse.get(id) !== at) continue;
        release([live.get(id)]);
        live.delete(id);
      }
      if (device === 'cpu' && outputs.some((value) => value?.tensor)) await turn();
      this.checkOpen();
      at++;
    }
    return end;
  }

  #find(id: Id, live: Live): Value {
    return live.get(id) ?? this.setting.constants.get(id)!;
  }

  #services(live: Live): Services {
    return {
      run: (graph, inputs) => this.run(graph, inputs, live),
      draw: (count) => (this.#drawn += count) - count,
      rest: () => this.setting.rt.sync().then(turn),
    };
  }
}
