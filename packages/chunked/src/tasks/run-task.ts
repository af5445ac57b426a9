import { Copy, OpyardError, type AnyFunction, type Argument, type Runtime } from '@opyard/core';
import type { Tensor, Workspace } from '@opyard/core';
import * as builtIns from '@opyard/ops';
import { fromJson } from './json.js';
import { writeRegions } from './regions.js';
import { OpenArrays, allEnded, readInto, unfilled, writeBox } from './store.js';
import type { Read, Ref, Task, TaskStep, Write } from './task.js';

/** opyard's own Function of a name. */
export const builtIn = (name: string): AnyFunction | undefined =>
  Object.hasOwn(builtIns, name) ? (builtIns as Record<string, AnyFunction>)[name] : undefined;

/** The options of {@link runTask}. */
export interface TaskOptions {
  /** Where the calls run; 'cpu' unless told. */
  readonly device?: string | undefined;
  /** @internal What tasks that run together share. */
  readonly arrays?: OpenArrays;
  /** @internal Another way to fill a tensor with a box. */
  readonly fill?: (read: Read, tensor: Tensor) => Promise<void>;
}

const refsOf = (write: Write): Ref[] => (write.kind === 'box' ? [write.of] : [write.labels, write.image]);

/** Makes a task's calls on the boxes that were read, and gives the tensors that it writes. */
function evaluate(scope: Workspace, { steps, writes }: Task, boxes: readonly (Tensor | undefined)[], device: string) {
  const values: Tensor[][] = [];
  function valueOf({ step, output }: Ref): Tensor {
    const value = values[step]?.[output];
    if (!value) throw new OpyardError('BAD_ARGUMENT', `The task is damaged: step ${step} has no output ${output}.`);
    return value;
  }
  function outputsOf(step: Exclude<TaskStep, Read>): Tensor[] {
    if (step.kind === 'slice') return [valueOf(step.of).slice(...step.slices)];
    if (step.kind !== 'call')
      return [valueOf(step.of)[step.kind === 'reshape' ? 'reshape' : 'broadcastTo'](step.shape)];
    const inputs = step.inputs.map((x) => x && ('scalar' in x ? (fromJson(x.scalar) as Argument) : valueOf(x)));
    const target = (step.builtIn && builtIn(step.function)) || step.function;
    return scope.call(target as string, inputs, fromJson(step.config) as object, { device });
  }
  for (const [i, step] of steps.entries()) values.push(step.kind === 'read' ? [boxes[i]!] : outputsOf(step));
  return writes.flatMap(refsOf).map(valueOf);
}

/** The calls of a task, fused. Only its results outlive them, and they are row-major. */
function compute(rt: Runtime, scope: Workspace, task: Task, boxes: readonly (Tensor | undefined)[], device: string) {
  const work = () => evaluate(scope, task, boxes, device);
  const copied = (value: Tensor) => scope.call(Copy, [value])[0];
  const packed = (value: Tensor) => (value.layout.contiguous ? value : copied(value));
  if (task.steps.filter(({ kind }) => kind === 'call').length < 2) return rt.tidy(() => work().map(packed));
  // A recording's tensors end with it.
  using recording = rt.record(work, { fuse: true });
  return recording.result.map(copied);
}

/** A tensor on a device. If it had to move, the original is freed. */
async function moved(tensor: Tensor, device: string): Promise<Tensor> {
  if (tensor.device === device) return tensor;
  using original = tensor;
  return await original.to(device);
}

/** Does a task: reads its boxes, makes its calls, and writes its chunks. */
export async function runTask(rt: Runtime, task: Task, options: TaskOptions = {}): Promise<void> {
  const { device = 'cpu', arrays = new OpenArrays() } = options;
  const { fill = async (read, tensor) => readInto(rt, await arrays.open(read), read.corner, tensor) } = options;
  await rt.scope(async (scope) => {
    const drafts = await allEnded(task.writes.map((write) => arrays.draft(write)));
    async function load(step: TaskStep): Promise<Tensor | undefined> {
      if (step.kind !== 'read') return undefined;
      const tensor = unfilled(scope, rt, step);
      if (tensor.size > 0) await fill(step, tensor);
      return moved(tensor, device);
    }
    const boxes = await allEnded(task.steps.map(load));
    const computed = compute(rt, scope, task, boxes, device);
    for (const box of boxes) if (box && !computed.some((result) => result.sharesStorage(box))) box.dispose();
    const results = await allEnded(computed.map((result) => moved(result, 'cpu')));
    async function store(write: Write, i: number): Promise<void> {
      const [first, second] = results.splice(0, refsOf(write).length) as [Tensor, Tensor];
      if (write.kind === 'regions') return writeRegions(rt, drafts[i]!, write, first, second);
      if (first.dtype !== drafts[i]!.dtype || first.shape.join() !== write.shape.join()) {
        const wanted = `${drafts[i]!.dtype}[${write.shape.join()}]`;
        throw new OpyardError('SHAPE_MISMATCH', `A chunk gave a ${String(first)}, where ${wanted} was planned.`);
      }
      return writeBox(rt, drafts[i]!, write.corner, first);
    }
    await allEnded(task.writes.map(store));
  });
}
