import { POSITION, bytesOf, sizeOf, writeParameter } from '@opyard/core';
import type { FoldLoop, Loop, LoopRunner, MapLoop, TeamBackend, TeamLoop } from '@opyard/core';
import type { CpuDevice } from '../device.js';
import type { CpuMemory } from '../memory/heap.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import { emitFoldAcross } from './fold-across.js';
import { emitFoldAlong } from './fold-along.js';
import { planFold, segmentOf } from './fold-plan.js';
import { planMap } from './map-plan.js';
import { emitMap } from './map.js';
import { outlineOf, summaryOf } from './outline.js';
import type { Executable } from '../threads/pool.js';
import { STATUS, readStatus } from './reports.js';
import { CPU_TEAMS, emitTeams, planTeams } from './team.js';
import { transposeWords } from './transpose.js';
import { gridOf, type Plan } from './plan.js';

/** A kernel's words, in order. An address is relative to the slot that is named with it. */
type Words = [name: string, value: number, slot?: number][];

/** The words that the kernel of any loop starts with. */
function commonWords(loop: Loop | TeamLoop): Words {
  const words: Words = STATUS.map((name) => [name, 0]);
  loop.program.parameters.forEach((_, i) => words.push([`parameter${i}`, 0], [`parameter${i}High`, 0]));
  loop.operands.forEach(({ slot, cell, offset, strides, step }, i) => {
    const unit = slot === POSITION ? 1 : bytesOf(cell);
    words.push([`address${i}`, offset * unit, slot], [`stride${i}_step`, step * unit]);
    strides.forEach((stride, axis) => words.push([`stride${i}_${axis}`, stride * unit]));
  });
  return words;
}

function wordsOf(plan: Plan): Words {
  const { loop, tile } = plan;
  const words = commonWords(loop);
  gridOf(plan).forEach((tasks, axis) =>
    words.push([`grid${axis}`, tasks], [`tile${axis}`, tile[axis]!], [`length${axis}`, loop.shape[axis]!]),
  );
  if (loop.kind !== 'map') words.push(['length', loop.length], ['segment', loop.segment], ['sweep', plan.sweep ?? 0]);
  else
    for (const { input, slot, cell, offset } of loop.lookups)
      words.push([`lookup${input}`, offset * bytesOf(cell), slot]);
  return [...words, ...transposeWords(plan)];
}

function emit(fn: FunctionBuilder, plan: Plan): void {
  if (plan.loop.kind === 'map') emitMap(fn, plan as Plan<MapLoop>);
  else (plan.strategy === 'along' ? emitFoldAlong : emitFoldAcross)(fn, plan as Plan<FoldLoop>);
}

function compile(device: CpuDevice, loop: Loop): LoopRunner<CpuMemory> {
  const plan = loop.kind === 'map' ? planMap(loop) : planFold(loop);
  const described = wordsOf(plan);
  const [outline, names] = [outlineOf(plan), described.map(([name]) => name)];
  const kernel = device.kernel(emit, outline, names, summaryOf(outline));
  return runnerOf(device, loop, kernel, described, sizeOf(gridOf(plan)), plan.work);
}

function compileTeams(device: CpuDevice, given: TeamLoop): LoopRunner<CpuMemory> {
  const { loop, outline, tasks, words, arenaBytes } = planTeams(given, device.threads);
  const slot = 1 + Math.max(0, ...loop.operands.map((operand) => operand.slot));
  const described: Words = [...commonWords(loop), ...Object.entries(words), ['arena', 0, arenaBytes ? slot : POSITION]];
  loop.words.forEach((value, i) => described.push([`word${i}`, value]));
  const kernel = device.kernel(
    emitTeams,
    outline,
    described.map(([name]) => name),
    `${loop.key} ${summaryOf(outline.operands)}`,
  );
  const run = runnerOf(device, loop, kernel, described, tasks, sizeOf(loop.shape) * loop.work);
  if (arenaBytes === 0) return run;
  return (memories, values) => {
    const arena = device.allocate(arenaBytes);
    try {
      run([...memories.slice(0, slot), arena], values);
    } finally {
      device.free(arena);
    }
  };
}

function runnerOf(
  device: CpuDevice,
  loop: Loop | TeamLoop,
  kernel: Executable,
  described: Words,
  tasks: number,
  work: number,
): LoopRunner<CpuMemory> {
  const fixed = Int32Array.from(described, ([, value]) => value);
  const addresses = described.flatMap(([, , slot = POSITION], word) => (slot === POSITION ? [] : { word, slot }));
  const { parameters, reports } = loop.program;
  const shared = reports.some(({ kind }) => kind === 'print') ? 0 : work;
  const { words } = device;

  return (memories, values) => {
    // A plain loop: TypedArray.set is slow on shared memory.
    for (let i = 0; i < fixed.length; i++) words[i] = fixed[i]!;
    for (let i = 0; i < addresses.length; i++) {
      const { word, slot } = addresses[i]!;
      words[word] = fixed[word]! + memories[slot]!.address;
    }
    for (let i = 0; i < values.length; i++)
      writeParameter(words, STATUS.length + 2 * i, parameters[i]!.type, values[i]!);
    device.run(kernel, tasks, shared);
    if (words[0] || words[2])
      readStatus(words, loop.program, (address, bytes) => device.bytes({ address, bytes } as CpuMemory));
  };
}

/** Compiles loops to WebAssembly SIMD. */
export function loopBackend(device: CpuDevice): TeamBackend<CpuMemory> {
  return {
    teams: CPU_TEAMS,
    reports: true,
    storedInputs: true,
    segment: segmentOf,
    compile: (loop) => (loop.kind === 'team' ? compileTeams(device, loop) : compile(device, loop)),
  };
}
