import { OpyardError, POSITION, bytesOf, sizeOf, writeParameter } from '@opyard/core';
import type { FoldLoop, Loop, LoopBackend, LoopRunner, MapLoop } from '@opyard/core';
import type { CpuDevice } from '../device.js';
import type { CpuMemory } from '../memory/heap.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import { emitFoldAcross } from './fold-across.js';
import { emitFoldAlong } from './fold-along.js';
import { planFold, segmentOf } from './fold-plan.js';
import { planMap } from './map-plan.js';
import { emitMap } from './map.js';
import { outlineOf, summaryOf } from './outline.js';
import { transposeWords } from './transpose.js';
import { gridOf, type Plan } from './plan.js';

/** A kernel's words, in order. An address is relative to the slot that is named with it. */
type Words = [name: string, value: number, slot?: number][];

function wordsOf(plan: Plan): Words {
  const { loop, tile } = plan;
  const words: Words = [['failure', 0]];
  loop.program.parameters.forEach((_, i) => words.push([`parameter${i}`, 0], [`parameter${i}High`, 0]));
  gridOf(plan).forEach((tasks, axis) =>
    words.push([`grid${axis}`, tasks], [`tile${axis}`, tile[axis]!], [`length${axis}`, loop.shape[axis]!]),
  );
  loop.operands.forEach(({ slot, cell, offset, strides, step }, i) => {
    const unit = slot === POSITION ? 1 : bytesOf(cell);
    words.push([`address${i}`, offset * unit, slot], [`stride${i}_step`, step * unit]);
    strides.forEach((stride, axis) => words.push([`stride${i}_${axis}`, stride * unit]));
  });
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
  const fixed = Int32Array.from(described, ([, value]) => value);
  const addresses = described.flatMap(([, , slot = POSITION], word) => (slot === POSITION ? [] : { word, slot }));
  const tasks = sizeOf(gridOf(plan));
  const { parameters, checks } = loop.program;
  const { words } = device;

  return (memories, values) => {
    // A plain loop: TypedArray.set is slow on shared memory.
    for (let i = 0; i < fixed.length; i++) words[i] = fixed[i]!;
    for (const { word, slot } of addresses) words[word] = fixed[word]! + memories[slot]!.address;
    for (let i = 0; i < values.length; i++) writeParameter(words, 1 + 2 * i, parameters[i]!.type, values[i]!);
    device.run(kernel, tasks, plan.work);
    if (words[0]) throw new OpyardError('OUT_OF_RANGE', checks[words[0] - 1]!);
  };
}

/** Compiles loops to WebAssembly SIMD. */
export function loopBackend(device: CpuDevice): LoopBackend<CpuMemory> {
  return { segment: segmentOf, compile: (loop) => compile(device, loop) };
}
