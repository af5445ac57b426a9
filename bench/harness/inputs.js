const ARRAYS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
};

/** The number of elements of a shape. */
export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

const lengthOf = ({ shape, dtype }) => sizeOf(shape) * (dtype === 'complex64' ? 2 : 1);

/** The bytes that an input takes. */
export const bytesOf = (spec) => lengthOf(spec) * ARRAYS[spec.dtype].BYTES_PER_ELEMENT;

/** Describes an input. Unless `data()` gives its flat values, floats are uniform in [-1, 1) and integers random bits. */
export function input(shape, { dtype = 'float32', order, data } = {}) {
  return { shape, dtype, order, data };
}

/** The longest values made for each dtype and argument position. Shorter inputs are their start. */
const made = new Map();

/** An input's flat values. They depend only on its description and its position, so every contender gets the same. */
export function dataOf(spec, position) {
  if (spec.data) return spec.data();
  const key = `${spec.dtype} ${position}`;
  if (!(made.get(key)?.length >= lengthOf(spec))) made.set(key, random(spec, position));
  return made.get(key).subarray(0, lengthOf(spec));
}

function random(spec, seed) {
  const bytes = bytesOf(spec);
  const words = new Int32Array(Math.ceil(bytes / 4));
  // Marsaglia's xorshift.
  for (let i = 0, state = Math.imul(seed + 1, 0x9e3779b9); i < words.length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    words[i] = state ^= state << 5;
  }
  const values = new ARRAYS[spec.dtype](words.buffer, 0, lengthOf(spec));
  const step = values.BYTES_PER_ELEMENT / 4;
  if (spec.dtype === 'bool') for (let i = 0; i < words.length; i++) words[i] &= 0x01010101;
  if (/^(float|complex)/.test(spec.dtype)) {
    for (let i = 0; i < values.length; i++) values[i] = (words[i * step] >> 8) / 2 ** 23;
  }
  return values;
}
