// A loop whose windows fit the adapter's bindings, as a shader and the dispatches that run it.
import { POSITION, bytesOf, operandsWith, sizeOf, writeParameter } from '@opyard/core';
import type { Cell, FoldLoop, LoopRunner, MapLoop, Scalar } from '@opyard/core';
import { REPORTING } from '../commands/checks.js';
import type { Dispatch, Window } from '../commands/command.js';
import { NUMBERING, piecesOf, type Piece } from '../commands/pieces.js';
import type { ShaderSource } from '../commands/shader.js';
import type { GpuDevice } from '../device.js';
import type { GpuMemory } from '../memory/buffer.js';
import { stretchesOf, type Allocation, type Stretch } from '../memory/chain.js';
import { linked } from '../wgsl/library/index.js';
import { structOf } from '../wgsl/routine.js';
import { indented } from '../wgsl/text.js';
import { accessOf, type Paging } from './access.js';
import { foldShader } from './fold.js';
import { GATHERED } from './gather.js';
import { mapShader } from './map.js';
import { planFold, planMap, type Capacity, type Plan } from './plan.js';
import type { AnyLoop } from './team-plan.js';
import { teamShader } from './team.js';
import { pageOf, pagesOf, windowsOf, type Reach } from './windows.js';
import { parametersOfWork, workOf } from './work.js';

/** Runs a loop on the GPU. */
export type Runner = LoopRunner<Allocation>;

/** A loop with its axes in the order of the walk, and all that its shader needs. */
interface Prepared extends Pick<Plan, 'counts' | 'workgroups'> {
  readonly loop: AnyLoop;
  /** With the loop's key, all that the shader's text depends on. */
  readonly variant: unknown;
  readonly write: (paging: Paging) => Pick<ShaderSource, 'buffers' | 'wgsl'>;
}

function preparedOf(loop: AnyLoop, capacity: Capacity): Prepared {
  if (loop.kind === 'team') {
    const points = sizeOf(loop.shape);
    const counts = { points, ...Object.fromEntries(loop.words.map((value, i) => [`word${i}`, value])) };
    const variant = [loop.teams, capacity.vectors];
    return {
      loop,
      counts,
      variant,
      workgroups: Math.ceil(points / loop.teams),
      write: (paging) => teamShader(loop, { ...paging, byWords: !capacity.vectors }),
    };
  }
  const plan = loop.kind === 'map' ? planMap(loop, capacity) : planFold(loop, capacity);
  const write = (paging: Paging) => {
    const { buffers, wgsl } = accessOf(plan, paging);
    const results = structOf(
      'Results',
      operandsWith('output', loop.operands).map(({ cell }) => cell),
    );
    const main = loop.kind === 'map' ? mapShader(plan as Plan<MapLoop>) : foldShader(plan as Plan<FoldLoop>);
    return { buffers, wgsl: [results, main, wgsl].join('\n') };
  };
  return { ...plan, write };
}

/** A shader's uniforms, in order. The program's parameters come first. */
function uniformsOf({ loop, counts }: Prepared, windows: ReadonlyMap<number, Window>): [string, number][] {
  const inWindow = ({ slot, cell, offset }: { slot: number; cell: Cell; offset: number }) =>
    slot === POSITION ? offset : offset - windows.get(slot)!.offset / bytesOf(cell);
  const uniforms: [string, number][] = [];
  loop.program.parameters.forEach((_, i) => uniforms.push([`parameter${i}`, 0], [`parameter${i}_high`, 0]));
  uniforms.push(['zero', 0], ...Object.entries(counts));
  loop.shape.forEach((length, axis) => uniforms.push([`length${axis}`, length]));
  loop.operands.forEach((operand, i) => {
    uniforms.push([`offset${i}`, inWindow(operand)], [`step${i}`, operand.step]);
    operand.strides.forEach((stride, axis) => uniforms.push([`stride${i}_${axis}`, stride]));
  });
  if (loop.kind === 'map')
    for (const lookup of loop.lookups) uniforms.push([`lookup${lookup.input}`, inWindow(lookup)]);
  return uniforms;
}

function sourceOf({ loop, write }: Prepared, paging: Paging, uniforms: readonly string[]): ShaderSource {
  const { buffers, wgsl } = write(paging);
  return {
    wgsl: linked(indented(`${wgsl}\n${NUMBERING.wgsl}${loop.program.reports.length > 0 ? REPORTING : ''}`)),
    buffers,
    uniforms: [...NUMBERING.uniforms, ...uniforms.map((name) => `${name}: u32`)],
    checks: loop.program.checks.length + loop.program.reports.length > 0,
  };
}

/** Runs a loop on the allocation of each slot. The gathered one comes last. */
export function compileDispatches(device: GpuDevice, given: AnyLoop, capacity: Capacity, reach: Reach): Runner {
  const plan = preparedOf(given, capacity);
  const { loop, variant } = plan;
  const bySlot = windowsOf(loop, reach);
  const pages = Array.from(bySlot, ([slot, window]) => [slot, pagesOf(window, reach.limit)] as const);
  const paging = { pages: new Map(pages.map(([slot, each]) => [slot, each.length])), pageBytes: pageOf(reach.limit) };
  const uniforms = uniformsOf(plan, bySlot);
  const uses = [
    ...loop.operands.map(({ role, slot }) => [role, slot]),
    loop.kind === 'map' && loop.lookups.map(({ slot }) => slot),
  ];
  const key = JSON.stringify([loop.key, loop.shape.length, variant, uses, [...paging.pages], paging.pageBytes]);
  const names = uniforms.map(([name]) => name);
  const shader = device.shaders.get(key, () => sourceOf(plan, paging, names));

  const slots = pages.flatMap(([slot, each]) => each.map(() => slot));
  const planned = pages.flatMap(([, each]) => each);
  const { parameters, checks: messages, reports } = loop.program;
  const first = NUMBERING.uniforms.length;
  const fixed = uniforms.map(([, value]) => value);
  const decisive = parametersOfWork(loop);
  // The gathered buffer may turn out to be a chain.
  const asPlanned = capacity.vectors && reach.seam === Infinity && !bySlot.has(GATHERED);
  let pieces: readonly Piece[] = [];
  let blocks: Uint32Array[] = [];
  let written: readonly Scalar[] | undefined;
  let last: Dispatch | undefined;

  function prepare(values: readonly Scalar[]): void {
    if (!written || decisive.some((i) => !Object.is(values[i], written![i]))) {
      pieces = piecesOf(
        { count: plan.workgroups, work: workOf(loop, values) },
        device.budget,
        loop.kind === 'team' ? loop.resident : undefined,
      );
      blocks = pieces.map(({ numbering }) => Uint32Array.from([...numbering, ...fixed]));
    }
    written = [...values];
    for (let piece = 0; piece < blocks.length; piece++) {
      const words = (blocks[piece] = blocks[piece]!.slice());
      for (let i = 0; i < values.length; i++) writeParameter(words, first + 2 * i, parameters[i]!.type, values[i]!);
    }
  }

  /** Whether the last dispatch is all of this run too, as it is for most small calls. */
  function repeats(all: readonly Allocation[]): boolean {
    if (!asPlanned || blocks.length > 1 || !last || last.words !== blocks[0]) return false;
    for (let i = 0; i < slots.length; i++) if (last.memories[i] !== all[slots[i]!]) return false;
    return true;
  }

  return (all, values) => {
    if (!written || values.some((value, i) => !Object.is(value, written![i]))) prepare(values);
    if (repeats(all)) return device.enqueue(last!);
    const allocations = slots.map((slot) => (slot === GATHERED ? all.at(-1)! : all[slot]!));
    const stretches = asPlanned ? undefined : planned.map((window, i) => stretchOf(allocations[i]!, window));
    const memories = stretches?.map(({ memory }) => memory) ?? (allocations as GpuMemory[]);
    const windows = stretches ?? planned;
    let group = last?.memories.every((memory, i) => memory === memories[i]) ? last.group : undefined;
    for (let i = 0; i < blocks.length; i++, group = last.group) {
      const { grid, work } = pieces[i]!;
      last = { kind: 'dispatch', shader, memories, windows, words: blocks[i]!, grid, work, messages, reports, group };
      device.enqueue(last);
    }
  };
}

/** A page in its buffer, and no further than that buffer goes. */
function stretchOf(allocation: Allocation, { offset, size }: Window): Stretch {
  return stretchesOf(allocation, offset, Math.min(size, allocation.size - offset))[0]!;
}
