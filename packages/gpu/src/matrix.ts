import type { Tensor } from '@opyard/core';
import type { GpuDevice } from './device.js';
import type { GpuMemory } from './memory/buffer.js';

/** A tensor of rank 2 on the GPU: element (i, j) is number `offset + i * strides[0] + j * strides[1]` of `buffer`. */
export class GpuMatrix {
  readonly height: number;
  readonly width: number;
  readonly offset: number;
  readonly strides: readonly number[];
  readonly #device: GpuDevice;

  /** @internal */
  constructor(
    readonly tensor: Tensor,
    device: GpuDevice,
  ) {
    [this.height, this.width] = tensor.shape as [number, number];
    this.offset = tensor.offset;
    this.strides = tensor.strides;
    this.#device = device;
  }

  /** The tensor's buffer, with all earlier work submitted. The tensor still owns it. */
  get buffer(): GPUBuffer {
    return this.#device.expose(this.tensor.memory as GpuMemory);
  }
}
