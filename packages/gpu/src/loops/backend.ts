// Fits a loop to the adapter's bindings: by halving it, by binding views of one tensor once, and by gathering the rest.
import { BoundedCache, OpyardError, POSITION, withRank, type TeamBackend, type TeamLoop } from '@opyard/core';
import type { GpuDevice } from '../device.js';
import { Chain, stretchesOf, type Allocation } from '../memory/chain.js';
import { checkCompilable } from './cost.js';
import { gather, relocated, type Gathering } from './gather.js';
import { compileDispatches, type Runner } from './launch.js';
import { segmentOf, type Capacity } from './plan.js';
import { pageOf, split, windowsOf, type Reach } from './windows.js';
import { planTeams, type AnyLoop } from './team-plan.js';

/** How many ways of sharing buffers one loop stays compiled for. */
const MAX_SHARINGS = 8;

const bindingsFor = ({ limits }: GpuDevice, { program }: AnyLoop) =>
  limits.maxStorageBuffersPerShaderStage - Number(program.checks.length + program.reports.length > 0);

function copy(device: GpuDevice, source: Allocation, from: number, target: Allocation, to: number, size: number): void {
  for (const read of stretchesOf(source, from, size)) {
    for (const { memory, offset, size: bytes, start } of stretchesOf(target, to + read.start, read.size))
      device.enqueue({
        kind: 'copy',
        memories: [read.memory, memory],
        from: read.offset + start,
        to: offset,
        size: bytes,
      });
  }
}

function compilePart(device: GpuDevice, { loop, moves }: Gathering, capacity: Capacity, reach: Reach): Runner {
  const run = compileDispatches(device, loop, capacity, reach);
  if (moves.length === 0) return run;
  return (memories, values) => {
    const gathered = device.allocate(moves.reduce((sum, { size }) => sum + size, 0));
    const bytes = moves.map(({ slot, from, size }) => Math.min(size, memories[slot]!.size - from));
    try {
      // An output is copied in too, since its window has cells that the loop leaves alone.
      moves.forEach(({ slot, from, to }, i) => copy(device, memories[slot]!, from, gathered, to, bytes[i]!));
      run([...memories, gathered], values);
      moves.forEach(({ slot, from, to, written }, i) => {
        if (written) copy(device, gathered, to, memories[slot]!, from, bytes[i]!);
      });
    } finally {
      device.free(gathered);
    }
  };
}

/** The parts of a loop, each within the adapter's bindings. */
function partsOf(loop: AnyLoop, bindings: number, reach: Reach): Gathering[] {
  return split(loop, reach.limit).flatMap((part) => {
    const whole = gather(part, bindings, reach);
    if (whole.bindings <= bindings) return whole;
    // In parts this small, all the windows that can shrink fit one binding together.
    const finer = split(part, reach.limit / windowsOf(part).size).map((each) => gather(each, bindings, reach));
    const needed = finer.find((each) => each.bindings > bindings)?.bindings;
    if (!needed) return finer;
    const reason = `It needs ${needed} GPU bindings of up to ${reach.limit} bytes (maxStorageBufferBindingSize)`;
    throw new OpyardError(
      'LIMIT',
      `${reason}, and has ${bindings} (maxStorageBuffersPerShaderStage). Use fewer or smaller tensors.`,
    );
  });
}

function compile(device: GpuDevice, loop: AnyLoop, capacity: Capacity, reach: Reach): Runner {
  const parts = partsOf(loop, bindingsFor(device, loop), reach).map((part) =>
    compilePart(device, part, capacity, reach),
  );
  return parts.length === 1 ? parts[0]! : (memories, values) => parts.forEach((run) => run(memories, values));
}

/** The application's buffer need not end on a whole window, as the runtime's own do. */
const isRagged = (memory: Allocation | undefined) => memory !== undefined && memory.size % 256 !== 0;
const isChain = (memory: Allocation | undefined) => memory instanceof Chain;
const isAwkward = (memory: Allocation | undefined) => isRagged(memory) || isChain(memory);

/** Compiles loops to WGSL. */
export function loopBackend(device: GpuDevice): TeamBackend<Allocation> {
  const { maxComputeWorkgroupStorageSize: workgroupBytes, maxStorageBufferBindingSize: limit } = device.limits;
  const capacity = { workgroupBytes, threads: device.groupSize, vectors: true };
  const reach = { limit, seam: Infinity };
  const chainReach = { limit: Math.min(pageOf(limit), device.seam), seam: device.seam };
  function compileLoop(loop: AnyLoop): Runner {
    checkCompilable(loop);
    // Which arguments share a buffer is known only when they come, and matters only if bindings are short.
    const crowded = gather(loop, Infinity, reach).bindings > bindingsFor(device, loop);
    const usual = crowded ? undefined : compile(device, loop, capacity, reach);
    let variants: BoundedCache<string, Runner> | undefined;
    return (memories, values) => {
      if (usual && !memories.some(isAwkward)) return usual(memories, values);
      const [vectors, chained] = [!memories.some(isRagged), memories.some(isChain)];
      const homes = crowded ? homesOf(loop, memories) : [];
      const run = (variants ??= new BoundedCache(MAX_SHARINGS)).get([vectors, chained, homes].join(), () => {
        const shared = relocated(loop, (part) => ({ ...part, slot: homes[part.slot] ?? part.slot }));
        return compile(device, shared, { ...capacity, vectors }, chained ? chainReach : reach);
      });
      run(memories, values);
    };
  }

  function compileTeams(loop: TeamLoop): Runner {
    const slot = 1 + Math.max(0, ...loop.operands.map((operand) => operand.slot));
    const plan = planTeams(withRank(loop, Math.max(1, loop.shape.length)), capacity, limit, slot);
    const run = compileLoop(plan);
    if (plan.scratchBytes === 0) return run;
    return (memories, values) => {
      const scratch = device.allocate(plan.scratchBytes);
      try {
        run([...memories.slice(0, slot), scratch], values);
      } finally {
        device.free(scratch);
      }
    };
  }

  return {
    // A shader may need a few bytes of workgroup memory for itself.
    teams: { threads: device.groupSize, lanes: false, shuffle: device.subgroupSize, sharedBytes: workgroupBytes - 16 },
    hardwareMath: true,
    reports: true,
    storedInputs: true,
    segment: (loop) => segmentOf(loop, capacity),
    compile: (loop) => (loop.kind === 'team' ? compileTeams(loop) : compileLoop(loop)),
  };
}

/** For each slot that a loop uses, the first such slot with the same memory. */
function homesOf(loop: AnyLoop, memories: readonly Allocation[]): number[] {
  const homes: number[] = [];
  const firsts = new Map<Allocation, number>();
  for (const { slot } of [...loop.operands, ...(loop.kind === 'map' ? loop.lookups : [])]) {
    if (slot === POSITION) continue;
    homes[slot] = firsts.get(memories[slot]!) ?? slot;
    firsts.set(memories[slot]!, homes[slot]);
  }
  return homes;
}
