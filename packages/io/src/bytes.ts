import { bytesOf, realOf, storageArrayOf, type DType, type TypedArray } from '@opyard/core';

/** A DataView of the same bytes. */
export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** The parts, one after another. */
export function concatenate(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** A file's bytes as a dtype's typed array. They are copied only if swapped or misaligned. */
export function elementsOf(bytes: Uint8Array, dtype: DType, littleEndian: boolean): TypedArray {
  const width = bytesOf(realOf(dtype));
  const own = littleEndian && bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
  if (!littleEndian) {
    for (let at = 0; at < own.length; at += width) {
      for (let i = 0; i < width; i++) own[at + i] = bytes[at + width - 1 - i]!;
    }
  }
  return new (storageArrayOf(dtype))(own.buffer, own.byteOffset, own.length / width);
}

/** Spreads rows of samples of 1 to 15 bits, high bit first and each row starting on a byte, to an element a sample. */
export function unpackBits(packed: Uint8Array, rows: number, samplesPerRow: number, bits: number) {
  const samples = new (bits > 8 ? Uint16Array : Uint8Array)(rows * samplesPerRow);
  for (let row = 0, from = 0, to = 0; row < rows; row++) {
    let [pending, pendingBits] = [0, 0];
    for (let left = samplesPerRow; left > 0; left--) {
      for (; pendingBits < bits; pendingBits += 8) pending = (pending << 8) | packed[from++]!;
      pendingBits -= bits;
      samples[to++] = (pending >> pendingBits) & ((1 << bits) - 1);
    }
  }
  return samples;
}
