// Which boxes of which arrays a task takes, and the memory that they come to.
import { bytesOf, inexactOf, sizeOf, type Shape } from '@opyard/core';
import { byteSizeOf, clipped, contains, wholeOf, type Box } from '../boxes.js';
import { WRITES_AT_ONCE } from '../tasks/store.js';
import { isPlanned, type Blocking, type Planned, type Step, type Stored } from './graph.js';

/** What gives arrays. */
export type Node = Step | Stored;

/** One reading of a stored array, or one run of a step. */
export interface Use {
  readonly node: Node;
  /** Where its values are right. */
  readonly valid: Box;
  /** What it reads or computes. */
  readonly extent: Box;
  readonly needs: readonly (Box | undefined)[];
}

export const nodeOf = (array: Planned): Node => (array.kind === 'stored' ? array : array.step);

/** The box of an array's node that gives a box of the array. */
export function nodeBoxOf(array: Planned, box: Box): Box {
  if (array.kind === 'stored') return box;
  const own = array.step.shape.map((_, axis) => array.axes.indexOf(axis));
  return { corner: own.map((axis) => box.corner[axis]!), shape: own.map((axis) => box.shape[axis]!) };
}

/** A step and all that it is derived from, each after its inputs. */
export function nodesUnder(last: Step): Node[] {
  const nodes = new Set<Node>();
  function visit(node: Node): void {
    if (nodes.has(node)) return;
    if ('inputs' in node) for (const input of node.inputs.filter(isPlanned)) visit(nodeOf(input));
    nodes.add(node);
  }
  visit(last);
  return [...nodes];
}

/** What the task of a box does, each use after those that it needs. With `worst`, no edge makes a box smaller. */
export function usesOf(last: Step, box: Box, worst: boolean): Use[] {
  const inside = (each: Box, { shape }: { shape: Shape }) => (worst ? each : clipped(each, wholeOf(shape)));
  const wanted = new Map<Node, Box[]>([[last, [box]]]);
  function want(array: Planned, part: Box): void {
    const [node, own] = [nodeOf(array), nodeBoxOf(array, part)];
    const boxes = wanted.get(node) ?? [];
    if (!boxes.some((other) => contains(other, own)))
      wanted.set(node, [...boxes.filter((other) => !contains(own, other)), own]);
  }
  function use(node: Node, valid: Box): Use {
    if (!('inputs' in node)) return { node, valid, extent: valid, needs: [] };
    const extent = inside(node.reach?.(valid, worst) ?? valid, node);
    const needs = node.inputs.map((input, i) => {
      const part = isPlanned(input) ? node.needs(extent, i, worst) : undefined;
      if (!part || !isPlanned(input)) return undefined;
      want(input, inside(part, input));
      return inside(part, input);
    });
    return { node, valid, extent, needs };
  }
  const nodes = nodesUnder(last).reverse();
  return nodes.flatMap((node) => (wanted.get(node) ?? []).map((valid) => use(node, valid))).reverse();
}

/** The most that any task of a stage takes, in bytes. */
export interface Footprint {
  /** From its start to its end: its boxes and its results. */
  readonly held: number;
  /** While it computes, and what the open arrays take to read and write. */
  readonly working: number;
  /** The part of that which no smaller block would spare. */
  readonly overhead: number;
  /** A measure of its time: the bytes that it goes through. */
  readonly cost: number;
  /** The rest of the chunks that its boxes touch. */
  readonly surplus: number;
}

/** Far from the origin, and unlike on each axis, so that two boxes are the same only if they are so in every task. */
const farCorner = (block: Shape) => block.map((length, axis) => length * (2 ** 12 + 17 * axis + 1));

/** A draft's chunks are read a few at a time. */
const CHUNKS_AT_ONCE = 4;

/** The footprint of a step that is done in blocks. */
export function footprintOf(last: Step, { block, unit, copies }: Blocking): Footprint {
  const limited = (part: Shape, { shape }: { shape: Shape }) => part.map((n, axis) => Math.min(n, shape[axis]!));
  let [read, touched, working] = [0, 0, 0];
  const opened = new Set<Stored>();
  for (const { node, extent, needs } of usesOf(last, { corner: farCorner(block), shape: block }, true)) {
    const shape = limited(extent.shape, node);
    if ('inputs' in node) {
      const inputs = needs.flatMap((part, i) => {
        const input = node.inputs[i] as Planned;
        return part ? { shape: limited(part.shape, input), dtype: input.dtype, kind: input.kind } : [];
      });
      const asFloats = inputs.map((x) => sizeOf(x.shape) * Math.max(4, bytesOf(inexactOf(x.dtype))));
      working += node.results(shape) + node.temporaries * Math.max(node.results(shape), ...asFloats);
      // A kernel that is not one Map may be given a copy of what is cut out of another step's result.
      for (const input of inputs) if (node.temporaries > 0 && input.kind !== 'stored') working += byteSizeOf(input);
      continue;
    }
    const covered = node.chunks.map((chunk, axis) => {
      const start = extent.corner[axis]!;
      return (Math.ceil((start + shape[axis]!) / chunk) - Math.floor(start / chunk)) * chunk;
    });
    read += byteSizeOf({ shape, dtype: node.dtype });
    touched += byteSizeOf({ shape: limited(covered, node), dtype: node.dtype });
    opened.add(node);
  }
  const results = last.results(limited(block, last));
  let overhead = 0;
  for (const { source, chunks, dtype } of opened)
    overhead += source?.overhead ?? CHUNKS_AT_ONCE * byteSizeOf({ shape: chunks, dtype });
  const writing = Math.min(results, WRITES_AT_ONCE * last.results(limited(unit, last)));
  return {
    held: read + results + copies * writing,
    working: working + overhead,
    overhead,
    cost: read + working + results,
    surplus: touched - read,
  };
}
