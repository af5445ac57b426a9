// Sorting compares keys, not elements: unsigned integers of one or two words whose order is NumPy's order of the
// elements. Both zeros have one key and so have all NaNs, which is what keeps a sort stable. Elements move as bits.
import { bytesOf, isHalf, kindOf, type DType } from '@opyard/core';

/** How the shaders see a dtype. */
export interface Keys {
  /** The dtype of 32 or 64 bits that elements are sorted in. */
  readonly dtype: DType;
  /** The WGSL type of an element's bits, and of its key. */
  readonly type: 'u32' | 'vec2u';
  /** Declares `keyOf(bits)`, `less(key, key)` and `digitOf(bits, shift)`. */
  readonly wgsl: string;
  /** `uniforms.bias`, which brings the least integer to 0. */
  readonly bias: number;
  /** Where each byte that can differ between keys starts, lowest first. */
  readonly shifts: readonly number[];
}

const ONE_WORD = /* wgsl */ `
fn less(a: u32, b: u32) -> bool { return a < b; }
fn digitOf(bits: u32, shift: u32) -> u32 { return (keyOf(bits) >> shift) & 255; }`;

const TWO_WORDS = /* wgsl */ `
fn less(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn digitOf(bits: vec2u, shift: u32) -> u32 {
  let key = keyOf(bits);
  return (select(key.x, key.y, shift >= 32) >> (shift & 31)) & 255;
}`;

const INTEGER32 = `fn keyOf(bits: u32) -> u32 { return bits + uniforms.bias; }${ONE_WORD}`;
const INTEGER64 = `fn keyOf(bits: vec2u) -> vec2u { return vec2u(bits.x, bits.y + uniforms.bias); }${TWO_WORDS}`;

const FLOAT32 = /* wgsl */ `
fn keyOf(bits: u32) -> u32 {
  let magnitude = bits & 0x7fffffff;
  let key = select(0x80000000 + magnitude, 0x80000000 - magnitude, bits != magnitude);
  return select(key, 0xffc00000, magnitude > 0x7f800000);
}${ONE_WORD}`;

const FLOAT64 = /* wgsl */ `
fn keyOf(bits: vec2u) -> vec2u {
  let high = bits.y & 0x7fffffff;
  let borrow = u32(bits.x != 0);
  let key = select(vec2u(bits.x, 0x80000000 + high), vec2u(0 - bits.x, 0x80000000 - high - borrow), bits.y != high);
  return select(key, vec2u(0xffffffff), high + borrow > 0x7ff00000);
}${TWO_WORDS}`;

/** The keys of a dtype that is not complex. */
export function keysOf(dtype: DType): Keys {
  const [kind, bytes] = [kindOf(dtype), bytesOf(dtype)];
  const float = kind === 'float';
  // As float32, half precision has nothing in its lowest byte.
  const shifts = isHalf(dtype) ? [8, 16, 24] : Array.from({ length: bytes }, (_, byte) => 8 * byte);
  const bias = kind === 'int' ? 2 ** (8 * Math.min(4, bytes) - 1) : 0;
  if (bytes === 8) return { dtype, type: 'vec2u', wgsl: float ? FLOAT64 : INTEGER64, bias, shifts };
  const widened = bytes === 4 ? dtype : float ? 'float32' : 'int32';
  return { dtype: widened, type: 'u32', wgsl: float ? FLOAT32 : INTEGER32, bias, shifts };
}

/** The most bytes that an element takes in any buffer of a sort. */
export const boundBytes = (dtype: DType, argSort: boolean): number => (argSort ? 8 : bytesOf(keysOf(dtype).dtype));
