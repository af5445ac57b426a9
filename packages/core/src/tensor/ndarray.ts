import { Layout, OpyardError, checkShape, describeValue, dtypeOfArray, extentOf, kindOf } from '@opyard/compiler';
import { rowMajorStrides, sizeOf } from '@opyard/compiler';
import type { TypedArray } from '@opyard/compiler';
import type { TensorMaker } from './home.js';
import { checkOptions, type StorageOptions } from './options.js';
import { Tensor } from './tensor.js';

/** A strided array as the `ndarray` package has it: element `[i, j]` is `data[offset + i * stride[0] + j * stride[1]]`. */
export interface Ndarray<Data = TypedArray> {
  readonly data: Data;
  readonly shape: number[];
  readonly stride: number[];
  readonly offset: number;
}

type Given = Pick<Ndarray<TypedArray | readonly number[]>, 'data' | 'shape'> &
  Partial<Pick<Ndarray, 'stride' | 'offset'>>;

const NO_COMPLEX = 'An ndarray has no complex elements.';

/** A tensor with a copy of an ndarray, whatever its strides. Left out, they are row-major and the offset is 0. */
export function fromNdarray(rt: TensorMaker, array: Given, options: StorageOptions = {}): Tensor {
  if (!Array.isArray(array?.data) && !dtypeOfArray(array?.data)) {
    const reason = `An ndarray is { data, shape, stride, offset } with an array or a typed array as data, not ${describeValue(array?.data ?? array)}.`;
    throw new OpyardError('BAD_ARGUMENT', reason);
  }
  const shape = checkShape(array.shape);
  const { data, stride = rowMajorStrides(shape), offset = 0 } = array;
  if (!Array.isArray(stride) || stride.length !== shape.length || ![offset, ...stride].every(Number.isSafeInteger)) {
    throw new OpyardError('BAD_ARGUMENT', `An ndarray needs a whole offset, and ${shape.length} whole strides.`);
  }
  const { dtype, device, order } = checkOptions(options);
  if (dtype && kindOf(dtype) === 'complex') throw new OpyardError('DTYPE_MISMATCH', NO_COMPLEX);
  const [low, high] = sizeOf(shape) ? extentOf(offset, shape, stride) : [0, -1];
  if (low < 0 || high >= data.length) {
    throw new OpyardError(
      'OUT_OF_RANGE',
      `The ndarray reaches from ${low} to ${high} in data of length ${data.length}.`,
    );
  }
  const reached = ArrayBuffer.isView(data) ? data.subarray(low, high + 1) : data.slice(low, high + 1);
  if (order !== 'F' && new Layout('bool', shape, stride).contiguous) return rt.tensor(reached, { ...options, shape });
  using flat = rt.tensor(reached, { dtype, device });
  const tensor = rt.zeros(shape, { ...options, dtype: flat.dtype });
  flat.home.copy(
    new Tensor(flat.home, flat.storage, new Layout(flat.dtype, shape, stride, offset - low), false),
    tensor,
  );
  return tensor;
}

/** A row-major copy of a tensor, for `ndarray(data, shape, stride, offset)`. The data is what `read` gives. */
export async function toNdarray(tensor: Tensor): Promise<Ndarray> {
  if (!(tensor instanceof Tensor)) {
    throw new OpyardError('BAD_ARGUMENT', `toNdarray takes a tensor, not ${describeValue(tensor)}.`);
  }
  const { shape, dtype } = tensor;
  if (kindOf(dtype) === 'complex')
    throw new OpyardError('DTYPE_MISMATCH', `${NO_COMPLEX} Split it with Real and Imag.`);
  return { data: await tensor.read(), shape: [...shape], stride: rowMajorStrides(shape), offset: 0 };
}
