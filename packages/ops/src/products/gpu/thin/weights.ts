// How weights are stored, and the WGSL that makes float32 of them.
import { listed } from '@opyard/gpu';
import type { Stored } from '../../thin.js';

/** Weights of one kind. A thread loads an `element` at a time, which holds `count` of them. */
export interface Format {
  readonly element: string;
  readonly count: 4 | 8;
  /** An expression for four of those. */
  readonly four: (element: string, first: 0 | 4) => string;
}

/**
 * Each takes 16 bits in the top half of a word. `unpack2x16float` may flush subnormal numbers, so a float16 is moved to
 * the top of float32's range, where an infinity or a NaN stays one, and scaled down. A subnormal one has then gained 2^-14
 * and been halved.
 */
export const CONVERSIONS = /* wgsl */ `
  fn from_bfloat16(bits: u32) -> f32 { return bitcast<f32>(bits & 0xffff0000u); }
  fn from_float16(bits: u32) -> f32 {
    let size = bitcast<f32>(((bits >> 3u) & 0x0fffe000u) | 0x70000000u) * 0x1p-112f;
    return bitcast<f32>(min(bitcast<u32>(size), bitcast<u32>(fma(size, 2.0, -0x1p-14f))) | (bits & 0x80000000u));
  }`;

const halves = (dtype: Stored): Format => ({
  element: 'vec4u',
  count: 8,
  four: (element, first) =>
    `vec4(${listed(4, (i) => `from_${dtype}(${element}[${(first + i) >> 1}]${i % 2 ? '' : ' << 16u'})`)})`,
});

/** The format of each dtype. */
export const FLOAT_FORMATS: Readonly<Record<Stored, Format>> = {
  float32: { element: 'vec4f', count: 4, four: (element) => element },
  float16: halves('float16'),
  bfloat16: halves('bfloat16'),
};

/**
 * Codes, less `zero`. A GPU converts integers slowly, so each code is left where it is in its half of a word, as the
 * fraction of a power of two whose last place there is 1. `uniforms.nought` keeps a driver from regrouping that power.
 */
export function codesFormat(bits: 4 | 8, zero: number): Format {
  const code = (element: string, i: number) => {
    const [word, at] = [bits === 8 ? `${element}[${i >> 2}]` : element, (i * bits) % 32];
    const [mask, power] = [(2 ** bits - 1) << (at % 16), 23 - (at % 16)];
    const float = (value: number) => `(${(127 + power) * 2 ** 23 + value}u ^ uniforms.nought)`;
    return `bitcast<f32>((${at < 16 ? word : `(${word} >> 16u)`} & ${mask}u) | ${float(0)}) - bitcast<f32>${float(zero << (at % 16))}`;
  };
  return {
    element: bits === 8 ? 'vec2u' : 'u32',
    count: 8,
    four: (element, first) => `vec4(${listed(4, (i) => code(element, first + i))})`,
  };
}

/** An expression for one number of a buffer of words. */
export const numberIn = (buffer: string, dtype: Stored, at: string): string =>
  dtype === 'float32'
    ? `bitcast<f32>(${buffer}[${at}])`
    : `from_${dtype}(${buffer}[(${at}) / 2u] << (~(${at}) % 2u * 16u))`;
