import type { Scalar, Shape } from '@opyard/compiler';
import type { HostData } from './host-data.js';
import type { StorageOptions, TensorOptions } from './options.js';
import type { Tensor } from './tensor.js';

/** What makes tensors: a runtime, or a scope of one. */
export interface TensorMaker {
  tensor(data: HostData, options?: TensorOptions): Tensor;
  zeros(shape: Shape, options?: StorageOptions): Tensor;
}

/** What a tensor needs of the runtime or the scope that it belongs to. */
export interface Home extends TensorMaker {
  /** Where new results belong just now. Inside a kernel, they are its temporaries. */
  readonly current: Home;
  /** The runtime itself. */
  readonly root: Home;
  /** Set while `rt.record` runs. */
  readonly recorder:
    | {
        wrote(tensor: Tensor, bytes: Uint8Array): void;
        /** While this is set, writes go to it, and are made later. */
        readonly sketch: { write(tensor: Tensor, bytes: Uint8Array): void } | undefined;
      }
    | undefined;
  /** Whether a kernel is running. */
  readonly inKernel: boolean;
  /** Calls the built-in Function behind one of a tensor's methods, into a new tensor or into `output`. */
  apply(name: string, inputs: readonly (Tensor | Scalar)[], config?: object, output?: Tensor): Tensor;
  /** Copies a tensor on its device, into a new row-major one or into `output`. */
  copy(tensor: Tensor, output?: Tensor): Tensor;
  /** Takes charge of a tensor. */
  adopt(tensor: Tensor): void;
}
