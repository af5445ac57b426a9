import { OpyardError, Tensor, bytesOf, decodeArray, partsOf, sizeOf, storageArrayOf } from '@opyard/core';
import type { DType, Scalar, Shape, TensorSpec, TypedArray, Workspace } from '@opyard/core';
import { Copy } from '@opyard/ops';

/** What flows between nodes: a tensor, elements that the host knows, or both. */
export interface Value extends TensorSpec {
  readonly tensor?: Tensor | undefined;
  /** Row-major. 64-bit integers are bigints. */
  readonly elements?: readonly Scalar[] | undefined;
  /** The same for every owner of one value, so that a loop's body need not be given an outer one again. */
  readonly origin?: symbol;
}

/** The most elements that are worked out on the host. Shapes, axes and pads all have fewer. */
export const HOST_SIZE = 64;

/** The most entries of a table that the host makes for a node, such as the weights of a Resize. */
const MAX_TABLE = 2 ** 24;

/** `length` results of `at`. A model chooses the length, so it is bounded. */
export function table<Item>(length: number, at: (index: number) => Item): Item[] {
  if (!(length <= MAX_TABLE))
    throw new OpyardError('LIMIT', `It needs a table of ${length} entries; the most is ${MAX_TABLE}.`);
  return Array.from({ length }, (_, index) => at(index));
}

/** The most steps that are written out for one node, such as those of a recurrent layer. */
const MAX_STEPS = 2 ** 14;

/** As `table`, for an `at` that makes calls. */
export function steps<Item>(count: number, at: (index: number) => Item): Item[] {
  if (!(count <= MAX_STEPS)) throw new OpyardError('LIMIT', `It takes ${count} steps; the most is ${MAX_STEPS}.`);
  return table(count, at);
}

/** An operator's result as a value. */
export const valueOf = (result: Tensor | Value): Value =>
  result instanceof Tensor ? { dtype: result.dtype, shape: result.shape, tensor: result, origin: Symbol() } : result;

/** A value that only the host has. */
export const known = (dtype: DType, shape: Shape, elements: readonly Scalar[]): Value => ({ dtype, shape, elements });

/** Another owner of a value. */
export const retained = (value: Value): Value => ({ ...value, tensor: value.tensor?.retain() });

/** Frees the tensors of some values. */
export function release(values: Iterable<Value | undefined>): void {
  for (const value of values) value?.tensor?.dispose();
}

/** A row-major copy. That from `tensor.copy()` would belong to the scope of the caller's input, and end with it. */
export const copyOf = (rt: Workspace, tensor: Tensor): Tensor => rt.call(Copy, [tensor])[0];

/** A value's own tensor, or a new one with its elements. */
export const tensorOf = (rt: Workspace, { dtype, shape, tensor, elements }: Value, device: string): Tensor =>
  tensor ?? rt.tensor(elements!, { dtype, shape, device });

/** Whether the host keeps the elements of such a constant. */
export const isSmall = ({ dtype, shape }: TensorSpec) => sizeOf(shape) <= HOST_SIZE && partsOf(dtype) === 1;

const elementsOf = (read: TypedArray, dtype: DType): Scalar[] =>
  Array.from<number | bigint, Scalar>(read, (each) => (dtype === 'bool' ? each !== 0 : each));

/** A value with its elements, which are read from the device unless the host has them. */
export async function withElements(value: Value): Promise<Value> {
  if (value.elements) return value;
  if (sizeOf(value.shape) > MAX_TABLE || partsOf(value.dtype) > 1)
    throw new OpyardError(
      'LIMIT',
      `The host needs the elements of a value, which must be at most ${MAX_TABLE} real numbers.`,
    );
  return { ...value, elements: elementsOf(await value.tensor!.read(), value.dtype) };
}

/** A constant from its bytes: on the host if it is small, and otherwise on the device. */
export function valueFrom(rt: Workspace, { dtype, shape }: TensorSpec, bytes: Uint8Array, device: string): Value {
  if (isSmall({ dtype, shape })) {
    const cells = new (storageArrayOf(dtype))(sizeOf(shape));
    new Uint8Array(cells.buffer).set(bytes);
    return known(dtype, shape, elementsOf(decodeArray(cells, dtype), dtype));
  }
  const tensor = rt.zeros(shape, { dtype, device });
  tensor
    .view({ dtype: 'uint8', shape: [tensor.size * bytesOf(dtype)] })
    .write(dtype === 'bool' ? bytes.map(Math.sign) : bytes);
  return valueOf(tensor);
}
