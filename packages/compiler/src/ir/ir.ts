// The typed IR that devices compile. It knows seven machine types and structured control flow. All else that the
// language has (narrow integers, float16, complex numbers, records, helpers, early exits) is lowered to these.
import type { Scalar } from '../dtype/table.js';

/** A type that a device computes with. */
export type Machine = 'bool' | 'int32' | 'uint32' | 'int64' | 'uint64' | 'float32' | 'float64';
/** A type that a device loads and stores. A narrow one widens to int32 or uint32, and a store truncates. */
export type Cell = Exclude<Machine, 'bool'> | 'int8' | 'uint8' | 'int16' | 'uint16';

/** A named value. It is set once, unless a `declare` statement makes it a variable. */
export interface Register {
  readonly kind: 'register';
  readonly type: Machine;
  readonly id: number;
  /** What the author calls the value that it is part of, or else its operation, and the line of that. */
  readonly origin?: { readonly name: string; readonly line: number } | undefined;
}

/** An operand of a statement. A parameter has one value for a whole call. */
export type Term =
  | Register
  | { readonly kind: 'constant'; readonly type: Machine; readonly value: Scalar }
  | { readonly kind: 'parameter'; readonly type: Machine; readonly index: number };

/**
 * Operands have one type, and so has the result, except as noted. Integers wrap. Floats follow IEEE 754.
 * - `div`, `rem`: on integers they truncate, and the divisor is never 0, nor -1 for a signed type. `rem` takes no floats.
 * - `min`, `max`: a NaN wins, and -0 is less than 0. `nearest`: ties go to even.
 * - `shl`, `shr`: the count is less than the width. `shr` keeps the sign of a signed type.
 * - `and`, `or`, `xor`, `not`: on bools and integers. `eq`, `lt`, `le`: on numbers; they give a bool.
 * - `select`: (condition, if true, if false).
 * - `convert`: between numbers. To a float it rounds to nearest; from a float it saturates, and NaN gives 0.
 * - `bitcast`: between numbers of one width.
 */
export type Opcode =
  | ('copy' | 'select' | 'convert' | 'bitcast')
  | ('add' | 'sub' | 'mul' | 'div' | 'rem' | 'neg' | 'abs' | 'min' | 'max')
  | ('sqrt' | 'floor' | 'ceil' | 'trunc' | 'nearest')
  | ('and' | 'or' | 'xor' | 'not' | 'shl' | 'shr' | 'clz')
  | ('eq' | 'lt' | 'le');

/** The float32 functions of a GPU's hardware. Only a backend with `hardwareMath` meets them. */
export type HardwareFunction = 'exp2' | 'log2' | 'rsqrt' | 'sin' | 'cos';

/**
 * A cell of one of a team's arrays, which is always inside it: at `index + offset`, and with `byThread` further on by
 * the thread's number.
 */
export interface Address {
  readonly array: number;
  readonly index: Term;
  readonly offset: number;
  readonly byThread: boolean;
}

/** The statements that only a team's routine has. Only a `TeamBackend` meets them. */
export type TeamStatement =
  /** Moves one cell, or four that start at a multiple of four. A `guarded` load is safe whatever its index comes from. */
  | (Address & { readonly op: 'load'; readonly results: readonly Register[]; readonly guarded?: boolean })
  | (Address & { readonly op: 'store'; readonly args: readonly Term[] })
  /** Combines a value with a cell, as one step that no other thread comes between. `to` gets what the cell held. */
  | (Address & { readonly op: 'update'; readonly to: Register; readonly opcode: 'add' | 'max'; readonly from: Term })
  /** The value that another thread has: the one whose number differs from this one's in the bits of `mask`. */
  | { readonly op: 'shuffle'; readonly to: Register; readonly from: Term; readonly mask: number }
  /** Waits for the whole team, after which each thread sees what the others have stored. */
  | { readonly op: 'barrier' };

/** One step of a routine. */
export type Statement =
  | TeamStatement
  /** With `loose`, a float operation may be fused with its neighbours, and need not keep special values. */
  | {
      readonly op: 'compute';
      readonly to: Register;
      readonly opcode: Opcode;
      readonly args: readonly Term[];
      readonly loose?: boolean;
    }
  | { readonly op: 'hardware'; readonly to: Register; readonly name: HardwareFunction; readonly args: readonly Term[] }
  /** Loads the cell `index` cells from the first of an input. The index is always inside the input. */
  | { readonly op: 'read'; readonly to: Register; readonly input: number; readonly index: Term }
  /** Makes a variable, which starts as zero or false. */
  | { readonly op: 'declare'; readonly to: Register }
  | { readonly op: 'assign'; readonly to: Register; readonly from: Term }
  | { readonly op: 'if'; readonly condition: Term; readonly yes: Block; readonly no: Block }
  /** Runs `head`, ends unless `condition` holds, runs `body`, and starts over. With `rolled`, no pass unrolls it. */
  | {
      readonly op: 'loop';
      readonly rolled?: boolean;
      /** How often the body runs, if that is known. */
      readonly turns?: number | undefined;
      readonly head: Block;
      readonly condition: Term;
      readonly body: Block;
    }
  /** If the condition holds, keeps some uint32 words for the program's report number `message`. Only for a backend with `reports`. */
  | {
      readonly op: 'report';
      readonly prints: boolean;
      readonly condition: Term;
      readonly message: number;
      readonly args: readonly Term[];
    }
  /** Fails the call with the program's message number `message` unless the condition holds. */
  | { readonly op: 'check'; readonly condition: Term; readonly message: number };

/** Statements that run in order. */
export type Block = Statement[];

/** A function from machine values to machine values. */
export interface Routine {
  readonly inputs: readonly Register[];
  readonly body: Block;
  readonly outputs: readonly Term[];
}

/** The machine type that a cell is loaded as. */
export function machineOfCell(cell: Cell): Exclude<Machine, 'bool'> {
  return cell === 'int8' || cell === 'int16' ? 'int32' : cell === 'uint8' || cell === 'uint16' ? 'uint32' : cell;
}

/** Every statement of a block, at any depth. */
export function statementsOf(block: Block): Statement[] {
  const all: Statement[] = [];
  const add = (statement: Statement) => {
    all.push(statement);
    if (statement.op === 'if') for (const part of [statement.yes, statement.no]) part.forEach(add);
    if (statement.op === 'loop') for (const part of [statement.head, statement.body]) part.forEach(add);
  };
  block.forEach(add);
  return all;
}

/** The terms that a statement itself reads. */
export function operandsOf(statement: Statement): readonly Term[] {
  if ('condition' in statement)
    return statement.op === 'report' ? [statement.condition, ...statement.args] : [statement.condition];
  if (statement.op === 'compute') return statement.args;
  const index = 'index' in statement ? [statement.index] : [];
  return 'args' in statement ? [...index, ...statement.args] : 'from' in statement ? [...index, statement.from] : index;
}

/** The registers that a statement sets. */
export function resultsOf(statement: Statement): readonly Register[] {
  return 'to' in statement ? [statement.to] : statement.op === 'load' ? statement.results : [];
}

/** A rough count of the operations that one run of a routine takes. Plans use it; results never depend on time. */
export function costOf({ body }: Routine): number {
  return statementsOf(body).reduce((cost, { op }) => cost + (op === 'loop' ? 200 : op === 'read' ? 8 : 1), 0);
}
