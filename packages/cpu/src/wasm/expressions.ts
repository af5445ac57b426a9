// WebAssembly expressions, as trees that are type-checked and encoded when they are built.
import { describeValue } from '@opyard/core';
import { CONTROL, ENCODING, leb128, signedLeb128, type Instruction } from './opcodes.js';
import { badWasm, signatureOf, type Signature, type ValueType } from './signatures.js';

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

const typeOf = (arg: Arg | undefined) => (typeof arg === 'number' ? (Number.isInteger(arg) ? 'i32' : arg) : arg?.type);
const describe = (arg: Arg | undefined) =>
  (typeof arg === 'object' && arg?.type) || (typeOf(arg) === 'i32' ? 'i32' : describeValue(arg));

/** The code of an argument that must have a type. `role` names it for the error. */
export function codeOf(arg: Arg, type: ValueType, role: string): Bytes {
  if (typeOf(arg) !== type) throw badWasm(`${role} must be ${type}, not ${describe(arg)}.`);
  return exprOf(arg).code;
}

/** The code of an instruction with its operands, and a lane if it takes one. `between` goes before the lane. */
export function encode(
  builder: Signature['builder'],
  name: Instruction,
  args: readonly Arg[],
  between?: Bytes,
  lane?: number,
): Expr {
  const signature = signatureOf(name);
  const { operands, lanes } = signature;
  if (builder !== signature.builder) throw badWasm(`${name} is built by ${signature.builder}(), not by ${builder}().`);
  const code: Bytes[] = [];
  for (let i = 0; i < args.length && typeOf(args[i]) === operands[i] && i < operands.length; i++)
    code.push(exprOf(args[i]!).code);
  if (code.length !== args.length || code.length !== operands.length)
    throw badWasm(`${name} takes (${operands.join(', ')}), not (${args.map(describe).join(', ')}).`);
  if (lanes ? !(Number.isInteger(lane) && lane! >= 0 && lane! < lanes) : lane !== undefined)
    throw badWasm(`${name} takes ${lanes ? `a lane from 0 to ${lanes - 1}` : 'no lane'}, not ${lane}.`);
  code.push(ENCODING[name]);
  if (between) code.push(between);
  if (lanes) code.push(lane!);
  return { type: signature.result, code };
}

/** What follows the opcode of a load or a store: no promise of alignment, and a constant offset. */
export function accessAt(offset: number): Bytes {
  if (offset >>> 0 !== offset)
    throw badWasm(`an offset is a whole number of bytes from 0, not ${describeValue(offset)}.`);
  return [0, leb128(offset)];
}

/** An instruction with no immediates. */
export const op = (name: Instruction, ...args: Arg[]): Expr => encode('op', name, args);

/** An instruction on one lane: `extract_lane` or `replace_lane`. */
export const lane = (name: Instruction, index: number, ...args: Arg[]): Expr =>
  encode('lane', name, args, undefined, index);

/** A load from `address + offset`. `load_lane` also takes the vector and the lane to replace. */
export function load(name: Instruction, address: Arg, offset = 0, into?: [vector: Expr, lane: number]): Expr {
  return encode('load', name, into ? [address, into[0]] : [address], accessAt(offset), into?.[1]);
}

const BYTES = Array.from({ length: 16 }, (_, i) => i);

/** Picks lanes of equal width from two vectors: 2, 4, 8 or 16 of them, numbered through `a` and then `b`. */
export function shuffle(a: Expr, b: Expr, lanes: readonly number[]): Expr {
  const width = 16 / lanes.length;
  const bytes = BYTES.map((i) => lanes[Math.floor(i / width)]! * width + (i % width));
  if (!bytes.every((byte) => Number.isInteger(byte) && byte >= 0 && byte < 32) || !Number.isInteger(width))
    throw badWasm(`shuffle takes 2, 4, 8 or 16 of the lanes of two vectors, not [${lanes.join(', ')}].`);
  return encode('shuffle', 'i8x16.shuffle', [a, b], bytes);
}

/** `yes` unless the condition is zero. Both are evaluated. */
export function select(condition: Expr, yes: Arg, no: Arg): Expr {
  const { type } = exprOf(yes);
  const choices = [codeOf(yes, type, 'each choice of select'), codeOf(no, type, 'each choice of select')];
  return { type, code: [choices, codeOf(condition, 'i32', 'a condition'), CONTROL.select] };
}

// Arithmetic on addresses and counts: i32, and unsigned.
export const add = (a: Arg, b: Arg): Expr => (b === 0 ? exprOf(a) : op('i32.add', a, b));
export const sub = (a: Arg, b: Arg): Expr => op('i32.sub', a, b);
export const mul = (a: Arg, b: Arg): Expr => (b === 1 ? exprOf(a) : op('i32.mul', a, b));
export const less = (a: Arg, b: Arg): Expr => op('i32.lt_u', a, b);
export const atLeast = (a: Arg, b: Arg): Expr => op('i32.ge_u', a, b);
export const min = (a: Arg, b: Arg): Expr => select(less(a, b), a, b);
