// Sorting compares keys, not elements: signed integers of 32 or 64 bits whose order is NumPy's order of the elements.
// Both zeros have one key and so have all NaNs, which is what keeps a sort stable. Elements move as they are.
import { bytesOf, kindOf, type DType } from '@opyard/core';
import { add, less, load, mul, op, select, sub, v128 } from '@opyard/cpu';
import type { Arg, Expr, FunctionBuilder, Instruction } from '@opyard/cpu';

/** A float is NaN when its bits, without the sign, are greater than these. */
const INFINITY_BITS = {
  float16: 0x7c00n,
  bfloat16: 0x7f80n,
  float32: 0x7f80_0000n,
  float64: 0x7ff0_0000_0000_0000n,
} as const;

const ELEMENT = {
  1: ['i32.load8_u', 'i32.store8'],
  2: ['i32.load16_u', 'i32.store16'],
  4: ['i32.load', 'i32.store'],
  8: ['i64.load', 'i64.store'],
} as const;

/** A call of Sort or ArgSort, as rows. */
export interface Sorting {
  readonly dtype: DType;
  readonly rows: number;
  readonly length: number;
  readonly argSort: boolean;
}

/** Emits the code that depends on the dtype that is sorted. */
export class Keys {
  /** The bytes of an element, and of its key. */
  readonly bytes: keyof typeof ELEMENT;
  readonly keyBytes: 4 | 8;
  /** How many keys a vector holds. */
  readonly lanes: number;

  constructor(
    readonly fn: FunctionBuilder,
    private readonly dtype: DType,
  ) {
    this.bytes = bytesOf(dtype) as keyof typeof ELEMENT;
    this.keyBytes = this.bytes === 8 ? 8 : 4;
    this.lanes = 16 / this.keyBytes;
  }

  /** The name of an instruction on one key. */
  scalar(name: string): Instruction {
    return `i${8 * this.keyBytes}.${name}` as Instruction;
  }

  /** The name of an instruction on a vector of keys. */
  vector(name: string): Instruction {
    return `i${8 * this.keyBytes}x${this.lanes}.${name}` as Instruction;
  }

  /** The address of an element. */
  at(elements: Arg, index: Arg): Expr {
    return add(elements, mul(index, this.bytes));
  }

  copy(from: Expr, to: Expr): void {
    const [read, write] = ELEMENT[this.bytes];
    this.fn.store(write, to, load(read, from));
  }

  /**
   * Emits a loop over the keys of `count` elements, a vector at a time. The last vector ends with the last element, so
   * it may repeat some, or begin before the first.
   */
  each(elements: Expr, count: Expr, body: (keys: Expr, index: Expr) => void): void {
    const { fn, lanes } = this;
    const last = fn.let(sub(count, lanes));
    fn.for(0, count, lanes, (next) => {
      const index = fn.let(select(less(count, add(next, lanes)), last, next));
      body(fn.let(this.#keysAt(this.at(elements, index))), index);
    });
  }

  #keysAt(address: Expr): Expr {
    const { fn, bytes, dtype } = this;
    const kind = kindOf(dtype);
    const bits = fn.let(this.#widened(address, kind === 'int' || kind === 'float' ? 's' : 'u'));
    const top = 1n << BigInt(8 * bytes - 1);
    if (kind === 'uint' && bytes >= 4) return op('v128.xor', bits, this.#constant(top));
    if (kind !== 'float') return bits;
    const infinity = INFINITY_BITS[dtype as keyof typeof INFINITY_BITS];
    const magnitude = fn.let(op('v128.and', bits, this.#constant(top - 1n)));
    const sign = fn.let(op(this.vector('lt_s'), bits, this.#constant(0n)));
    const signed = op(this.vector('sub'), op('v128.xor', magnitude, sign), sign);
    const isNaN = op(this.vector('gt_s'), magnitude, this.#constant(infinity));
    return op('v128.bitselect', this.#constant(infinity | (infinity >> 1n)), signed, isNaN);
  }

  #widened(address: Expr, sign: 's' | 'u'): Expr {
    if (this.bytes >= 4) return load('v128.load', address);
    if (this.bytes === 2) return load(`v128.load16x4_${sign}`, address);
    const halves = op(`i16x8.extend_low_i8x16_${sign}`, load('v128.load32_zero', address));
    return op(`i32x4.extend_low_i16x8_${sign}`, halves);
  }

  #constant(value: bigint): Expr {
    return this.fn.hoist(`key ${value}`, () =>
      v128(this.keyBytes === 8 ? new BigUint64Array(2).fill(value) : new Uint32Array(4).fill(Number(value))),
    );
  }
}

/** Emits a step of a sort, with the keys of its dtype. */
export function emitWithKeys(
  fn: FunctionBuilder,
  { emit, dtype, argSort }: { emit: (keys: Keys, argSort: boolean) => void; dtype: DType; argSort: boolean },
): void {
  emit(new Keys(fn, dtype), argSort);
}
