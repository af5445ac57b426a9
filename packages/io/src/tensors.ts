import { OpyardError, Tensor, type Workspace } from '@opyard/core';
import type { StoredArray } from './format.js';

/** Where values would be converted on their way in or out, the bits are moved under these dtypes. */
const CARRIERS = { float16: 'uint16', bfloat16: 'uint16', bool: 'uint8' } as const;

function bitsOf(tensor: Tensor): Tensor {
  const dtype = CARRIERS[tensor.dtype as keyof typeof CARRIERS];
  return dtype ? tensor.view({ dtype }) : tensor;
}

/** A tensor with a stored array's elements, in its memory order. */
export function toTensor(rt: Workspace, { dtype, shape, order, data }: StoredArray, device?: string): Tensor {
  const tensor = rt.zeros(shape, { dtype, order, device });
  const values = dtype === 'bool' ? (data as Uint8Array).map(Math.sign) : data;
  bitsOf(order === 'F' ? tensor.T : tensor).write(values);
  return tensor;
}

/** A tensor's elements on the host, row-major and bit for bit. */
export async function toStored(tensor: unknown): Promise<StoredArray> {
  if (!(tensor instanceof Tensor)) {
    throw new OpyardError(
      'BAD_ARGUMENT',
      'What is saved is a tensor or, in a .npz or .safetensors file, a record of tensors.',
    );
  }
  using packed = tensor.layout.contiguous ? undefined : tensor.copy();
  return { dtype: tensor.dtype, shape: tensor.shape, data: await bitsOf(packed ?? tensor).read() };
}
