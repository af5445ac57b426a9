// The operations on 32-bit integers and bools that are the same in all lanes. A bool is 0 or 1 here.
import type { Machine, Opcode } from '@opyard/core';
import { op, select, type Expr } from '../wasm/expressions.js';
import type { Instruction } from '../wasm/opcodes.js';

/** Whether a value of this type that is the same in all lanes is kept in an i32. */
export const isWord = (type: Machine) => type === 'bool' || type === 'int32' || type === 'uint32';

/** One IR operation on words of `type`, or on a condition and such words. The operands may be used more than once. */
export function computeWord(opcode: Opcode, type: Machine, args: readonly Expr[]): Expr {
  const [a, b, c] = args as [Expr, Expr, Expr];
  const signed = (name: string, ...operands: Expr[]) =>
    op(`i32.${name}_${type === 'int32' ? 's' : 'u'}` as Instruction, ...operands);
  switch (opcode) {
    case 'copy':
    case 'bitcast':
    case 'convert':
      return a;
    case 'select':
      return select(a, b, c);
    case 'neg':
      return op('i32.sub', 0, a);
    case 'abs':
      return select(op('i32.lt_s', a, 0), op('i32.sub', 0, a), a);
    case 'not':
      return op('i32.xor', a, type === 'bool' ? 1 : -1);
    case 'min':
      return select(signed('lt', a, b), a, b);
    case 'max':
      return select(signed('lt', a, b), b, a);
    case 'div':
    case 'rem':
    case 'shr':
    case 'lt':
    case 'le':
      return signed(opcode, a, b);
    default:
      return op(`i32.${opcode}` as Instruction, ...args);
  }
}
