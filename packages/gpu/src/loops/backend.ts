import { POSITION, bytesOf, operandsWith, writeParameter } from '@opyard/core';
import type { Cell, FoldLoop, Loop, LoopBackend, LoopRunner, MapLoop, Scalar } from '@opyard/core';
import { gridOf, type Dispatch, type Window } from '../commands/command.js';
import type { ShaderSource } from '../commands/shader.js';
import type { GpuDevice } from '../device.js';
import type { GpuMemory } from '../memory/buffer.js';
import { linked } from '../wgsl/library/index.js';
import { structOf } from '../wgsl/routine.js';
import { indented } from '../wgsl/text.js';
import { accessOf, type Paging } from './access.js';
import { checkCompilable } from './cost.js';
import { foldShader } from './fold.js';
import { GATHERED, gather } from './gather.js';
import { mapShader } from './map.js';
import { planFold, planMap, segmentOf, type Capacity, type Plan } from './plan.js';
import { pageOf, pagesOf, split, windowsOf } from './windows.js';

type Runner = LoopRunner<GpuMemory>;

/** A shader's uniforms, in order. The program's parameters come first. */
function uniformsOf(
  { loop, counts }: Plan,
  windows: ReadonlyMap<number, Window>,
  gridWidth: number,
): [string, number][] {
  const inWindow = ({ slot, cell, offset }: { slot: number; cell: Cell; offset: number }) =>
    slot === POSITION ? offset : offset - windows.get(slot)!.offset / bytesOf(cell);
  const uniforms: [string, number][] = [];
  loop.program.parameters.forEach((_, i) => uniforms.push([`parameter${i}`, 0], [`parameter${i}_high`, 0]));
  uniforms.push(['zero', 0], ['grid_width', gridWidth], ...Object.entries(counts));
  loop.shape.forEach((length, axis) => uniforms.push([`length${axis}`, length]));
  loop.operands.forEach((operand, i) => {
    uniforms.push([`offset${i}`, inWindow(operand)], [`step${i}`, operand.step]);
    operand.strides.forEach((stride, axis) => uniforms.push([`stride${i}_${axis}`, stride]));
  });
  if (loop.kind === 'map')
    for (const lookup of loop.lookups) uniforms.push([`lookup${lookup.input}`, inWindow(lookup)]);
  return uniforms;
}

function sourceOf(plan: Plan, paging: Paging, uniforms: readonly string[]): ShaderSource {
  const { loop } = plan;
  const { buffers, wgsl: access } = accessOf(plan, paging);
  const results = structOf(
    'Results',
    operandsWith('output', loop.operands).map(({ cell }) => cell),
  );
  const main = loop.kind === 'map' ? mapShader(plan as Plan<MapLoop>) : foldShader(plan as Plan<FoldLoop>);
  const wgsl = linked(indented([results, main, access].join('\n')));
  return { wgsl, buffers, uniforms: uniforms.map((name) => `${name}: u32`), checks: loop.program.checks.length > 0 };
}

/** One dispatch, for a loop whose windows fit the adapter's bindings. */
function compileDispatch(device: GpuDevice, given: Loop, capacity: Capacity): Runner {
  const limit = device.limits.maxStorageBufferBindingSize;
  const plan = given.kind === 'map' ? planMap(given, capacity) : planFold(given, capacity);
  const { loop, variant } = plan;
  const bySlot = windowsOf(loop);
  const pages = Array.from(bySlot, ([slot, window]) => [slot, pagesOf(window, limit)] as const);
  const paging = { pages: new Map(pages.map(([slot, each]) => [slot, each.length])), pageBytes: pageOf(limit) };
  const grid = gridOf(plan.workgroups);
  const uniforms = uniformsOf(plan, bySlot, grid[0]);
  const uses = [
    ...loop.operands.map(({ role, slot }) => [role, slot]),
    loop.kind === 'map' && loop.lookups.map(({ slot }) => slot),
  ];
  const key = JSON.stringify([loop.key, loop.shape.length, variant, uses, [...paging.pages]]);
  const shader = device.shaders.get(key, () =>
    sourceOf(
      plan,
      paging,
      uniforms.map(([name]) => name),
    ),
  );

  const slots = pages.flatMap(([slot, each]) => each.map(() => slot));
  const planned = pages.flatMap(([, each]) => each);
  let words = Uint32Array.from(uniforms, ([, value]) => value);
  let written: readonly Scalar[] = [];
  const { parameters, checks: messages } = loop.program;
  let last: Dispatch | undefined;
  return (all, values) => {
    const memories = slots.map((slot) => (slot === GATHERED ? all.at(-1)! : all[slot]!));
    if (values.some((value, i) => !Object.is(value, written[i]))) {
      [words, written] = [words.slice(), [...values]];
      values.forEach((value, i) => writeParameter(words, 2 * i, parameters[i]!.type, value));
    }
    const group = last?.memories.every((memory, i) => memory === memories[i]) ? last.group : undefined;
    const windows = capacity.vectors
      ? planned
      : planned.map(({ offset, size }, i) => ({ offset, size: Math.min(size, memories[i]!.size - offset) }));
    device.enqueue((last = { kind: 'dispatch', shader, memories, windows, words, grid, messages, group }));
  };
}

function compilePart(device: GpuDevice, part: Loop, capacity: Capacity): Runner {
  const { maxStorageBuffersPerShaderStage: bindings, maxStorageBufferBindingSize: limit } = device.limits;
  const { loop, moves } = gather(part, bindings - Number(part.program.checks.length > 0), limit);
  const run = compileDispatch(device, loop, capacity);
  if (moves.length === 0) return run;
  return (memories, values) => {
    const gathered = device.allocate(moves.reduce((sum, { size }) => sum + size, 0));
    try {
      for (const { slot, from, to, size } of moves) {
        const source = memories[slot]!;
        device.enqueue({
          kind: 'copy',
          memories: [source, gathered],
          from,
          to,
          size: Math.min(size, source.size - from),
        });
      }
      run([...memories, gathered], values);
    } finally {
      device.free(gathered);
    }
  };
}

function compile(device: GpuDevice, loop: Loop, capacity: Capacity): Runner {
  const parts = split(loop, device.limits.maxStorageBufferBindingSize).map((part) =>
    compilePart(device, part, capacity),
  );
  return parts.length === 1 ? parts[0]! : (memories, values) => parts.forEach((run) => run(memories, values));
}

/** The application's buffer need not end on a whole window, as the runtime's own do. */
const isRagged = (memory: GpuMemory | undefined) => memory !== undefined && memory.size % 256 !== 0;

/** Compiles loops to WGSL. */
export function loopBackend(device: GpuDevice): LoopBackend<GpuMemory> {
  const capacity = { workgroupBytes: device.limits.maxComputeWorkgroupStorageSize, vectors: true };
  return {
    segment: (loop) => segmentOf(loop, capacity),
    compile(loop) {
      checkCompilable(loop);
      const usual = compile(device, loop, capacity);
      let cautious: Runner | undefined;
      return (memories, values) => {
        if (!memories.some(isRagged)) return usual(memories, values);
        (cautious ??= compile(device, loop, { ...capacity, vectors: false }))(memories, values);
      };
    },
  };
}
