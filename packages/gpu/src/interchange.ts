import { OpyardError, Tensor, bytesOf, formatSpec, sizeOf } from '@opyard/core';
import type { DType, Runtime, Shape } from '@opyard/core';
import type { Command } from './commands/command.js';
import type { GpuDevice } from './device.js';
import { GpuMemory, TENSOR_USAGE } from './memory/buffer.js';

const deviceOf = (rt: Runtime) => rt.device('gpu') as GpuDevice;

/** The GPUDevice that a runtime computes on. */
export const gpuDeviceOf = (rt: Runtime): GPUDevice => deviceOf(rt).gpu;

/**
 * A row-major tensor over the start of the application's buffer, with no copy. The application still owns the
 * buffer: it must call `rt.flush()` before it uses the buffer itself, and dispose the tensor before it destroys it.
 */
export function fromGpuBuffer(
  rt: Runtime,
  buffer: GPUBuffer,
  { shape, dtype = 'float32' }: { shape: Shape; dtype?: DType },
): Tensor {
  const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', `fromGpuBuffer: ${reason}`);
  if (typeof buffer?.mapAsync !== 'function') throw refuse('it takes a GPUBuffer.');
  if ((buffer.usage & TENSOR_USAGE) !== TENSOR_USAGE)
    throw refuse('the buffer needs the usages STORAGE, COPY_SRC and COPY_DST.');
  if (buffer.mapState !== 'unmapped') throw refuse('the buffer is mapped. Unmap it first.');
  if (buffer.size % 4 !== 0) throw refuse(`the buffer's size, ${buffer.size}, is not a multiple of 4.`);
  const memory = Object.assign(new GpuMemory(buffer), { borrowed: true });
  const tensor = rt.wrap(memory, shape, { dtype, device: 'gpu' });
  if (sizeOf(shape) * bytesOf(dtype) <= buffer.size) return tensor;
  tensor.dispose();
  throw new OpyardError('SHAPE_MISMATCH', `fromGpuBuffer: ${formatSpec(tensor)} does not fit in ${buffer.size} bytes.`);
}

/**
 * The buffer that holds a tensor, with no copy and all earlier work submitted. Its elements lie at `tensor.offset`
 * and `tensor.strides`. The tensor still owns it, and destroys it when disposed.
 */
export function toGpuBuffer(tensor: Tensor): GPUBuffer {
  if (!(tensor instanceof Tensor)) throw new OpyardError('BAD_ARGUMENT', 'toGpuBuffer takes a tensor.');
  if (tensor.device !== 'gpu') {
    throw new OpyardError(
      'DEVICE_MISMATCH',
      `This ${formatSpec(tensor)} is on the ${tensor.device}. Move it with .to('gpu').`,
    );
  }
  return (tensor.storage.place.device as GpuDevice).expose(tensor.memory as GpuMemory);
}

/** Runs `work`, and returns each dispatch of its calls: the shader, and the counts of its workgroups. */
export function dispatchesOf(rt: Runtime, work: () => unknown): { wgsl: string; grid: readonly number[] }[] {
  const commands: Command[] = [];
  deviceOf(rt).listen((command) => commands.push(command), work);
  return commands.flatMap((each) => (each.kind === 'dispatch' ? { wgsl: each.shader.code, grid: each.grid } : []));
}

/** Runs `work`, and returns the WGSL of each different shader that its calls dispatch. */
export function wgslOf(rt: Runtime, work: () => unknown): string[] {
  return [...new Set(dispatchesOf(rt, work).map(({ wgsl }) => wgsl))];
}
