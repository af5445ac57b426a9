// WebAssembly expressions, as trees that are encoded when they are built.
import { CONTROL, ENCODING, leb128, signedLeb128, type Instruction } from './opcodes.js';

/** The type of a local or an expression. */
export type ValueType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128';
/** Bytes in nested arrays, flattened once at the end. */
export type Bytes = number | readonly Bytes[];

/** An expression. It is evaluated wherever it is used: keep one that is used twice in a local. */
export interface Expr {
  readonly type: ValueType;
  readonly code: Bytes;
}

/** An expression, or a number that stands for an i32 constant. */
export type Arg = Expr | number;

/** Integer constants, which wrap. */
export const i32 = (value: number): Expr => ({ type: 'i32', code: [CONTROL.i32Const, signedLeb128(value | 0)] });
export const i64 = (value: bigint): Expr => ({
  type: 'i64',
  code: [CONTROL.i64Const, signedLeb128(BigInt.asIntN(64, value))],
});
/** A vector constant with the 16 bytes of a typed array. */
export const v128 = ({ buffer }: { buffer: ArrayBufferLike }): Expr => ({
  type: 'v128',
  code: [ENCODING['v128.const'], [...new Uint8Array(buffer)]],
});

/** An argument as an expression. */
export const exprOf = (arg: Arg): Expr => (typeof arg === 'number' ? i32(arg) : arg);
export const codeOf = (arg: Arg): Bytes => exprOf(arg).code;

const results = new Map<Instruction, ValueType>();

function resultOf(name: Instruction): ValueType {
  let type = results.get(name);
  if (type) return type;
  if (/^...\.(eqz?|ne|[lg][te](_.)?)$|_true$|bitmask$/.test(name)) type = 'i32';
  else type = name[3] === '.' || name.endsWith('extract_lane') ? (name.slice(0, 3) as ValueType) : 'v128';
  results.set(name, type);
  return type;
}

/** An instruction with no immediates. */
export function op(name: Instruction, ...args: Arg[]): Expr {
  const code = args.map(codeOf);
  code.push(ENCODING[name]);
  return { type: resultOf(name), code };
}

/** An instruction on one lane: `extract_lane` or `replace_lane`. */
export function lane(name: Instruction, index: number, ...args: Arg[]): Expr {
  return { type: resultOf(name), code: [op(name, ...args).code, index] };
}

/** A load from `address + offset`. `load_lane` also takes the vector and the lane to replace. */
export function load(name: Instruction, address: Arg, offset = 0, into?: [vector: Expr, lane: number]): Expr {
  return {
    type: resultOf(name),
    code: [codeOf(address), into?.[0].code ?? [], ENCODING[name], 0, leb128(offset), into?.[1] ?? []],
  };
}

const BYTES = Array.from({ length: 16 }, (_, i) => i);

/** Picks lanes of equal width from two vectors: 2, 4, 8 or 16 of them, numbered through `a` and then `b`. */
export function shuffle(a: Expr, b: Expr, lanes: readonly number[]): Expr {
  const width = 16 / lanes.length;
  const bytes = BYTES.map((i) => lanes[Math.floor(i / width)]! * width + (i % width));
  return { type: 'v128', code: [op('i8x16.shuffle', a, b).code, bytes] };
}

/** `yes` unless the condition is zero. Both are evaluated. */
export function select(condition: Expr, yes: Arg, no: Arg): Expr {
  return { type: exprOf(yes).type, code: [codeOf(yes), codeOf(no), condition.code, CONTROL.select] };
}

// Address arithmetic, which is unsigned.
export const add = (a: Arg, b: Arg): Expr => (b === 0 ? exprOf(a) : op('i32.add', a, b));
export const sub = (a: Arg, b: Arg): Expr => op('i32.sub', a, b);
export const mul = (a: Arg, b: Arg): Expr => (b === 1 ? exprOf(a) : op('i32.mul', a, b));
export const less = (a: Arg, b: Arg): Expr => op('i32.lt_u', a, b);
export const atLeast = (a: Arg, b: Arg): Expr => op('i32.ge_u', a, b);
export const min = (a: Arg, b: Arg): Expr => select(less(a, b), a, b);
