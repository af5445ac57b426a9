import { castScalar } from '../dtype/scalars.js';
import type { Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Block, Machine, Opcode, Register, Statement, Term } from './ir.js';

const MAX_STATEMENTS = 50_000;

/** A constant term. A whole number wraps to an integer type. */
export function constant(type: Machine, value: Scalar): Term {
  const wraps = typeof value === 'number' && type.includes('int') && Number.isInteger(value);
  return { kind: 'constant', type, value: castScalar(wraps ? BigInt(value) : value, type) };
}

/** The bool constants. */
export const TRUE = constant('bool', true);
export const FALSE = constant('bool', false);

/** Appends IR statements at a cursor. Where a method takes a number, it is a constant of the other operand's type. */
export class Builder {
  /** The cursor: the block that statements go to. */
  block: Block = [];
  #registers = 0;
  #statements = 0;

  register(type: Machine): Register {
    return { kind: 'register', type, id: this.#registers++ };
  }

  emit(statement: Statement): void {
    if (++this.#statements > MAX_STATEMENTS) {
      throw new OpyardError('LIMIT', `With its helpers expanded, the code has over ${MAX_STATEMENTS} operations.`);
    }
    this.block.push(statement);
  }

  compute(opcode: Opcode, type: Machine, ...args: Term[]): Term {
    const to = this.register(type);
    this.emit({ op: 'compute', to, opcode, args });
    return to;
  }

  /** An operation whose result has the type of its operands. */
  op(opcode: Opcode, a: Term, b?: Term | number | bigint): Term {
    if (b === undefined) return this.compute(opcode, a.type, a);
    if (opcode === 'and' && (a === TRUE || b === TRUE)) return a === TRUE ? like(a, b) : a;
    return this.compute(opcode, a.type, a, like(a, b));
  }

  compare(opcode: 'eq' | 'lt' | 'le', a: Term, b: Term | number | bigint): Term {
    return this.compute(opcode, 'bool', a, like(a, b));
  }

  select(condition: Term, yes: Term, no: Term | number): Term {
    if (condition.kind === 'constant') return condition.value ? yes : like(yes, no);
    return this.compute('select', yes.type, condition, yes, like(yes, no));
  }

  convert(term: Term, type: Machine): Term {
    if (term.type === type) return term;
    if (term.type === 'bool') return this.select(term, constant(type, 1), 0);
    return type === 'bool' ? this.op('not', this.compare('eq', term, 0)) : this.compute('convert', type, term);
  }

  bitcast(term: Term, type: Machine): Term {
    return term.type === type ? term : this.compute('bitcast', type, term);
  }

  variable(type: Machine): Register {
    const to = this.register(type);
    this.emit({ op: 'declare', to });
    return to;
  }

  assign(to: Register, from: Term): void {
    this.emit({ op: 'assign', to, from });
  }

  /** Leaves room at the cursor for statements that can only be written later, through {@link within}. */
  hole(): Block {
    const yes: Block = [];
    this.emit({ op: 'if', condition: TRUE, yes, no: [] });
    return yes;
  }

  /** Runs `write` with the cursor in `block`, then puts the cursor back. */
  within<Result>(block: Block, write: () => Result): Result {
    const outer = this.block;
    this.block = block;
    const result = write();
    this.block = outer;
    return result;
  }
}

function like(model: Term, value: Term | number | bigint): Term {
  return typeof value === 'object' ? value : constant(model.type, value);
}
