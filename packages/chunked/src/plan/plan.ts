// From the arrays that are asked for to the stages that give them, within a bound on memory.
import { OpyardError, formatSpec, sameShape, type Runtime, type Shape } from '@opyard/core';
import { defaultChunks } from '@opyard/io';
import { byteSizeOf } from '../boxes.js';
import { ChunkedArray, type Origin } from '../chunked-array.js';
import { formatBytes, parseBytes } from '../sizes.js';
import { RULES } from '../splits/index.js';
import { splitSlice } from '../splits/slice.js';
import { bytesIn, writeBox } from '../tasks/store.js';
import type { Bounds } from './blocks.js';
import type { Planned, Stage, Stored, Summary } from './graph.js';
import { Planner } from './planner.js';
import { footprintOf, nodesUnder } from './uses.js';

/** CPU tensors share 4 GiB, and never lie in it without gaps. */
export const MOST_MEMORY = 3 * 2 ** 30;

const MOST_READS = 8;

/** An array that is asked for. One that is not saved is read into memory at the end. */
export interface Goal {
  readonly array: ChunkedArray;
  readonly saved: boolean;
  readonly chunks: Shape | undefined;
}

/** The work of a job. */
export interface Plan {
  readonly stages: readonly Stage[];
  /** The arrays that must be written. A pass may be able to give more. */
  readonly used: ReadonlySet<Stored>;
  /** Where each goal is found. */
  readonly results: readonly Stored[];
}

/** The stored arrays that a stage reads. */
export const inputsOf = (stage: Stage): readonly Stored[] =>
  stage.kind === 'summary' ? stage.inputs : nodesUnder(stage.step).filter((node) => 'kind' in node);

/** The Functions that a stage computes. */
export function functionsOf(stage: Stage): string[] {
  if (stage.kind === 'summary') return stage.title ? [stage.title] : [];
  return [...new Set(nodesUnder(stage.step).flatMap((node) => ('title' in node && node.title) || []))];
}

/** The memory that a stage needs. */
export function memoryOfStage(stage: Stage): number {
  if (stage.kind === 'summary') return Math.ceil(stage.bytes);
  const { held, working } = footprintOf(stage.step, stage);
  return held + working;
}

/** An input, which was opened to read one chunk at a time. It reads more at once where that takes little of the memory. */
function sourceOf({ array, level }: Origin & { kind: 'zarr' }, { memory }: Bounds): Stored {
  const { location, shape, dtype, chunks, stamp, overhead } = array;
  const concurrency = Math.max(1, Math.min(MOST_READS, Math.floor(memory / 4 / overhead)));
  const source = {
    location,
    stamp,
    concurrency,
    overhead: concurrency * overhead,
    ...(level !== undefined && { level }),
  };
  return { kind: 'stored', shape, dtype, chunks, source };
}

/** Data in memory is put in Zarr, where workers can reach it. */
function uploaded({ shape, dtype }: ChunkedArray, bytes: Promise<Uint8Array>): Stored {
  const outputs: Stored[] = [];
  const maker: Summary = {
    kind: 'summary',
    title: '',
    inputs: [],
    outputs,
    bytes: byteSizeOf({ shape, dtype }),
    async run(rt, draftOf) {
      using tensor = rt.zeros(shape, { dtype, device: 'cpu' });
      bytesIn(rt, tensor).set(await bytes);
      await writeBox(
        rt,
        draftOf(outputs[0]!),
        shape.map(() => 0),
        tensor,
      );
    },
  };
  outputs.push({ kind: 'stored', maker, shape, dtype, chunks: defaultChunks(shape, dtype) });
  return outputs[0]!;
}

/** The stored array of each goal. Goals of one shape that are still to be computed share a pass. */
function resultsOf(planner: Planner, goals: readonly Goal[]): Stored[] {
  const known = new Map<ChunkedArray, Planned>();
  function plannedOf(array: ChunkedArray): Planned {
    const { origin } = array;
    if (known.has(array)) return known.get(array)!;
    if (origin.kind === 'call') {
      const inputs = origin.call.inputs.map((input) => (input instanceof ChunkedArray ? plannedOf(input) : input));
      known.set(array, planner.call(origin.call.fn, inputs, origin.call.config)[origin.output]!);
    } else if (origin.kind === 'slice') {
      known.set(array, splitSlice(plannedOf(origin.of), origin.selection));
    } else if (origin.kind === 'zarr') {
      known.set(array, sourceOf(origin, planner.bounds));
    } else known.set(array, uploaded(array, origin.bytes));
    return known.get(array)!;
  }
  const results: Stored[] = [];
  const passes = new Map<string, number[]>();
  goals.forEach(({ array, saved, chunks }, i) => {
    const planned = plannedOf(array);
    const isReady = (stored: Stored) =>
      !saved || (stored.maker && !results.includes(stored) && sameShape(chunks ?? stored.chunks, stored.chunks));
    const key = JSON.stringify([planned.shape, chunks]);
    if (planned.kind === 'stored' && isReady(planned)) results[i] = planned;
    else passes.set(key, [...(passes.get(key) ?? []), i]);
  });
  for (const members of passes.values()) {
    const arrays = members.map((i) => plannedOf(goals[i]!.array));
    planner.store(arrays, goals[members[0]!]!.chunks).forEach((stored, k) => (results[members[k]!] = stored));
  }
  return results;
}

/** A plan for some bounds, and the stage that needs the most memory. */
function attempt(rt: Runtime, goals: readonly Goal[], bounds: Bounds) {
  const planner = new Planner(rt, bounds, RULES);
  const results = resultsOf(planner, goals);
  const [stages, used] = [new Set<Stage>(), new Set<Stored>()];
  function visit(array: Stored): void {
    const { maker } = array;
    if (!maker) return;
    for (const each of maker.kind === 'summary' ? maker.outputs : [array]) used.add(each);
    if (stages.has(maker)) return;
    inputsOf(maker).forEach(visit);
    stages.add(maker);
  }
  results.forEach(visit);
  const [largest] = [...stages].sort((a, b) => memoryOfStage(b) - memoryOfStage(a));
  const excuse = largest?.kind === 'pass' ? planner.excuses.get(largest.step) : undefined;
  return { plan: { stages: [...stages], used, results }, largest, excuse, bytes: largest ? memoryOfStage(largest) : 0 };
}

/** The plan of a job. One that cannot keep within the memory is refused, with an amount that is enough. */
export function planOf(rt: Runtime, goals: readonly Goal[], bounds: Bounds): Plan {
  const given = formatBytes(bounds.memory);
  const kept = goals.filter(({ saved }) => !saved).map(({ array }) => array);
  const keptBytes = kept.reduce((sum, array) => sum + byteSizeOf(array), 0);
  if (keptBytes > bounds.memory) {
    const reason = `The result, ${kept.map(formatSpec).join(' and ')}, needs ${formatBytes(keptBytes)} of memory`;
    throw new OpyardError('OUT_OF_MEMORY', `${reason}, but the bound is ${given}. Save it to Zarr.`);
  }
  const { plan, largest, excuse, bytes } = attempt(rt, goals, bounds);
  if (bytes <= bounds.memory) return plan;
  // More memory gives other blocks, so an amount is named only if its own plan keeps within it.
  let enough = parseBytes(formatBytes(bytes), 'memory');
  while (enough <= MOST_MEMORY && attempt(rt, goals, { ...bounds, memory: enough }).bytes > enough)
    enough = parseBytes(formatBytes(1.25 * enough), 'memory');
  const bound = enough > MOST_MEMORY ? `one process can use ${formatBytes(MOST_MEMORY)}` : `the bound is ${given}`;
  const cause = excuse ?? `Its chunks are too large for ${functionsOf(largest!).join(' and ') || 'a copy'} in less.`;
  throw new OpyardError('OUT_OF_MEMORY', `This job needs ${formatBytes(enough)} of memory, but ${bound}. ${cause}`);
}
