// Tensors on the host, where the checks make and judge them without relying on any kernel.
import { decodeArray, encodeArray, formatSpec, isScalar, partsOf, sizeOf } from '@opyard/core';
import type { DType, Example, Runtime, Scalar, Shape, TensorOptions, TensorSpec, TypedArray } from '@opyard/core';
import type { HostData, SparseOptions } from '@opyard/core';

/** A tensor's elements, as `read` gives them. */
export interface Values extends TensorSpec {
  readonly data: TypedArray;
}

/** A sparse input: its spec, and what `rt.sparse` makes it from. */
export interface Sparse extends TensorSpec {
  readonly options: () => SparseOptions;
}

/** An input of a case. A scalar, or the null of an omitted input, is passed as it is. */
export type Input = Values | Sparse | Scalar | null;

/** One call to try. */
export interface Case {
  readonly inputs: readonly Input[];
  readonly config: object;
}

/** True for a tensor or a sparse matrix. */
export const hasShape = (input: Input | undefined): input is Values | Sparse =>
  typeof input === 'object' && input !== null;

/** True for a dense tensor. */
export const isValues = (input: Input | undefined): input is Values => hasShape(input) && 'data' in input;

/** Numbers, rounded to what a dtype holds. */
export function valuesOf(numbers: Float64Array, dtype: DType, shape: Shape): Values {
  return { dtype, shape, data: decodeArray(encodeArray(numbers, dtype), dtype) };
}

/** A tensor whose every number, or part of a complex one, comes from its position. */
export function valuesFrom({ dtype, shape }: TensorSpec, at: (position: number) => number): Values {
  const numbers = new Float64Array(sizeOf(shape) * partsOf(dtype)).map((_, i) => at(i));
  return valuesOf(numbers, dtype, shape);
}

/** A tensor's numbers as float64, whatever its dtype. */
export const numbersOf = ({ data }: Values): Float64Array =>
  new Float64Array(data.length).map((_, i) => Number(data[i]));

/** A tensor as an example writes it. `dtype` is the one that it has unless it says otherwise. */
export async function parseTensor(
  rt: Runtime,
  written: NonNullable<Example['inputs'][number]>,
  dtype?: DType,
): Promise<Values> {
  const spelt = !isScalar(written) && 'data' in written ? written : { data: written };
  const { data, ...options } = spelt as TensorOptions & { data: HostData };
  using tensor = rt.tensor(data, { dtype, ...options, device: rt.devices[0]!.type });
  return { dtype: tensor.dtype, shape: tensor.shape, data: await tensor.read() };
}

/** A sparse matrix as an example writes it. */
export function parseSparse(rt: Runtime, options: SparseOptions): Sparse {
  using matrix = rt.sparse({ ...options, device: rt.devices[0]!.type });
  const { dtype, shape } = matrix;
  return { dtype, shape, sparse: { format: options.format, nnz: options.indices.length }, options: () => options };
}

/** JSON of what holds a config, with its bigints and its kernel code as text. */
export function toJson(value: object, indent?: number): string {
  const asText = (_: string, item: unknown) => (['bigint', 'function'].includes(typeof item) ? String(item) : item);
  return JSON.stringify(value, asText, indent);
}

const MOST_SHOWN = 12;

/** A call as a message shows it, with the values of its small inputs. */
export function formatCase(name: string, { inputs, config }: Case): string {
  const shown = inputs.map((input) => {
    if (!isValues(input)) return hasShape(input) ? formatSpec(input) : String(input);
    const { data } = input;
    if (data.length === 0 || data.length > MOST_SHOWN) return formatSpec(input);
    return `${formatSpec(input)} [${Array.from(data as ArrayLike<number>, (value) => formatNumber(value, 4)).join(', ')}]`;
  });
  const json = toJson(config);
  return `${name}(${shown.join(', ')})${json === '{}' ? '' : ` with ${json}`}`;
}

/** A number to some significant digits; an integer whole. */
export function formatNumber(value: number | bigint, digits: number): string {
  return String(typeof value === 'bigint' || Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}

/** The index of the element that holds the number at a flat position, as `[1,2]`. */
export function formatIndex({ shape, dtype }: TensorSpec, position: number): string {
  const element = Math.floor(position / partsOf(dtype));
  const index = shape.map((length, axis) => Math.floor(element / sizeOf(shape.slice(axis + 1))) % length);
  return `[${index.join(',')}]${partsOf(dtype) === 2 ? (position % 2 ? '.imag' : '.real') : ''}`;
}
