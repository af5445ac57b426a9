import type { Recording, Runtime, Scalar, Tensor } from '@opyard/core';
import { Copy } from '@opyard/ops';
import type { Id, Node } from '../graph/graph.js';
import { trace } from './nodes.js';
import { Call, NeedsElements } from './operator.js';
import { copyOf, known, valueOf, type Value } from './value.js';

/** What all runs of a model share. */
export interface Setting {
  readonly rt: Runtime;
  readonly device: string;
  readonly constants: ReadonlyMap<Id, Value>;
}

/** A graph's nodes, and for each value the position of the last that reads it. That of an output is past them all. */
export interface Schedule {
  readonly nodes: readonly Node[];
  readonly lastUse: ReadonlyMap<Id, number>;
}

/** The values that a run holds at some point. It owns them. */
export type Live = Map<Id, Value>;

const textOf = (element: Scalar) => (Object.is(element, -0) ? '-0' : element);

/** All that the host knows of some values, and so all that their recording can depend on. */
export const keyOf = (live: Live): string =>
  Array.from(
    live,
    ([id, { dtype, shape, elements }]) => `${id}:${dtype}[${shape.join()}]${elements?.map(textOf).join()}`,
  )
    .sort()
    .join();

/**
 * The recording of as many nodes as can run with nothing read back. It ends before an unrecorded node, or one whose shapes
 * depend on data. That data is then read, and is part of the key of the next stage.
 */
export class Stage {
  /** The position of the first node that it leaves. */
  end: number;
  /** The value whose elements that node needs. */
  needs: Id | undefined;
  /** A recording is bound to its memory, so it has copies of its inputs. */
  readonly #inputs = new Map<Id, { readonly copy: Tensor; origin: symbol | undefined }>();
  readonly #recording: Recording<Live>;
  /** A GPU enqueues a recording's first run while it is made. */
  #hasRun: boolean;

  constructor(setting: Setting, schedule: Schedule, start: number, live: Live) {
    const { rt, device } = setting;
    [this.end, this.#hasRun] = [start, device !== 'cpu'];
    const read = new Set<Id>();
    try {
      const values: Live = new Map();
      for (const [id, { dtype, shape, tensor, elements, origin }] of live) {
        if (elements) {
          values.set(id, known(dtype, shape, elements));
          continue;
        }
        const copy = copyOf(rt, tensor!);
        this.#inputs.set(id, { copy, origin });
        // A value that only passes by, or whose shape alone is used, need not be copied again.
        values.set(id, {
          dtype,
          shape,
          get tensor() {
            read.add(id);
            return copy;
          },
        });
      }
      this.#recording = rt.record(() => this.#trace(setting, schedule, values), { fuse: true, defer: !this.#hasRun });
    } catch (error) {
      read.clear();
      throw error;
    } finally {
      for (const [id, { copy }] of this.#inputs) if (!read.has(id) && this.#inputs.delete(id)) copy.dispose();
    }
  }

  /** Adds its results to `live`. They are copies, so they outlast the stage and its next run. */
  async run({ rt }: Setting, live: Live): Promise<void> {
    for (const [id, input] of this.#inputs) {
      const { tensor, origin } = live.get(id)!;
      if (!origin || origin !== input.origin) rt.calc(Copy, [tensor!], [input.copy]);
      input.origin = origin;
    }
    if (!this.#hasRun) await this.#recording.replayAsync();
    this.#hasRun = false;
    for (const [id, value] of this.#recording.result)
      live.set(id, value.elements ? value : valueOf(copyOf(rt, value.tensor!)));
  }

  dispose(): void {
    this.#recording.dispose();
    for (const { copy } of this.#inputs.values()) copy.dispose();
  }

  #trace({ rt, device, constants }: Setting, { nodes, lastUse }: Schedule, values: Live): Live {
    const made: Live = new Map();
    const find = (id?: Id) => (id === undefined ? id : (made.get(id) ?? values.get(id) ?? constants.get(id)));
    for (let node; (node = nodes[this.end]) && !('unrecorded' in node.operator); this.end++) {
      const outputs = trace(new Call(rt, device, node, node.inputs.map(find)), node.operator);
      if (outputs instanceof NeedsElements) {
        this.needs = node.inputs[outputs.input];
        break;
      }
      node.outputs.forEach((id, output) => id === undefined || made.set(id, outputs[output]!));
    }
    for (const [id, { dtype, shape, elements }] of made) {
      if (lastUse.get(id)! < this.end) made.delete(id);
      else if (elements) made.set(id, known(dtype, shape, elements));
    }
    return made;
  }
}
