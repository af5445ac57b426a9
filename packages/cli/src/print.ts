import { decodeArray, encodeArray, formatSpec, isHalf, partsOf, realOf, rowMajorStrides } from '@opyard/core';
import type { DType, Tensor } from '@opyard/core';
import { jsonNumber } from '@opyard/io';

/** As in NumPy, a result of more elements than this shows only the edges of each axis. */
const SHOWN_WHOLE = 1000;
const EDGE = 3;
const GAP = -1;

/** The fewest digits that tell a value from its neighbours in its dtype. */
function spell(value: number | bigint, dtype: DType): string {
  if (dtype === 'bool') return String(value !== 0);
  if (Object.is(value, -0)) return '-0';
  const real = realOf(dtype);
  if (typeof value === 'bigint' || (!isHalf(real) && real !== 'float32')) return String(value);
  const shorter = Float64Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  const rounded = decodeArray(encodeArray(shorter, real), real);
  return String(shorter.find((_, i) => rounded[i] === value) ?? value);
}

function shownIndices(length: number, abridged: boolean): number[] {
  const run = (start: number, count: number) => Array.from({ length: count }, (_, i) => start + i);
  return abridged && length > 2 * EDGE ? [...run(0, EDGE), GAP, ...run(length - EDGE, EDGE)] : run(0, length);
}

/** A tensor for people: its dtype and shape, then its values in columns, abridged when there are many. */
export async function asText(tensor: Tensor): Promise<string> {
  const { shape, dtype, size } = tensor;
  const [values, strides] = [await tensor.read(), rowMajorStrides(shape)];
  const element = (at: number) => {
    if (partsOf(dtype) === 1) return spell(values[at]!, dtype);
    return `${spell(values[2 * at]!, dtype)}${spell(values[2 * at + 1]!, dtype).replace(/^(?!-)/, '+')}j`;
  };
  let width = 0;
  function block(axis: number, at: number): string {
    if (axis === shape.length) {
      width = Math.max(width, element(at).length);
      return element(at).padStart(shape.length > 1 ? width : 0);
    }
    const inner = shownIndices(shape[axis]!, size > SHOWN_WHOLE).map((index) =>
      index === GAP ? '...' : block(axis + 1, at + index * strides[axis]!),
    );
    const below = shape.length - 1 - axis;
    return `[${inner.join(below ? `,${'\n'.repeat(Math.min(below, 2))}${' '.repeat(axis + 1)}` : ', ')}]`;
  }
  if (size === 0) return `${formatSpec(tensor)}\n[]`;
  // The first pass finds the width of the columns.
  block(0, 0);
  return `${formatSpec(tensor)}\n${block(0, 0)}`;
}

/** A tensor for programs: `{ shape, dtype, data }`, flat and whole. Integers past 2^53 are strings. */
export async function asJson(tensor: Tensor): Promise<string> {
  const data = Array.from<number | bigint, string>(await tensor.read(), (value) =>
    typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? `"${value}"` : jsonNumber(value),
  );
  return `{"shape":[${tensor.shape.join()}],"dtype":"${tensor.dtype}","data":[${data.join()}]}`;
}
