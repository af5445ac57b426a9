import { add, min, mul, sub } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';

/** The bytes that one task zeroes. */
export const ZEROED_BYTES = 2 ** 16;

/** Emits the kernel that zeroes the word `bytes` bytes at the word `address`. A typed array fills shared memory slowly. */
export function emitZeroing(fn: FunctionBuilder): void {
  const done = fn.let(mul(fn.from, ZEROED_BYTES));
  const whole = mul(sub(sub(fn.to, fn.from), 1), ZEROED_BYTES);
  fn.zero(add(fn.word('address'), done), add(whole, min(sub(sub(fn.word('bytes'), done), whole), ZEROED_BYTES)));
}
