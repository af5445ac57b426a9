// A bfloat16 is the upper half of a float32.
const single = new Float32Array(1);
const word = new Uint32Array(single.buffer);

/** The bits of the nearest bfloat16, ties to even. As in ml_dtypes, the number is first rounded to float32. */
export function toBfloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0;
  single[0] = value;
  return (word[0]! + 0x7fff + ((word[0]! >>> 16) & 1)) >>> 16;
}

/** The value of a bfloat16's bits. */
export function fromBfloat16(bits: number): number {
  word[0] = bits << 16;
  return single[0]!;
}
