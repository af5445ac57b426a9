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
  /** While true, float32 operations are emitted as loose ones. */
  loose = false;
  /** Where new registers come from. */
  origin: Register['origin'];
  #registers = 0;
  #statements = 0;
  /** The blocks that the cursor has left for a while. */
  readonly #outer: Block[] = [];

  constructor(private readonly most = MAX_STATEMENTS) {}

  register(type: Machine, origin = this.origin): Register {
    return { kind: 'register', type, id: this.#registers++, origin };
  }

  emit(statement: Statement): void {
    if (++this.#statements > this.most) {
      throw new OpyardError('LIMIT', `With its helpers expanded, the code has over ${this.most} operations.`);
    }
    this.block.push(statement);
  }

  compute(opcode: Opcode, type: Machine, ...args: Term[]): Term {
    const to = this.register(type);
    const loose = this.loose && args[0]!.type === 'float32';
    this.emit(loose ? { op: 'compute', to, opcode, args, loose } : { op: 'compute', to, opcode, args });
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

  /** Emits what `yes` writes, to run only if the condition holds, and what `no` writes for when it does not. */
  when(condition: Term, yes: () => void, no?: () => void): void {
    if (condition.kind === 'constant') return condition.value ? yes() : no?.();
    const sides: [Block, Block] = [[], []];
    this.within(sides[0], yes);
    if (no) this.within(sides[1], no);
    this.emit({ op: 'if', condition, yes: sides[0], no: sides[1] });
  }

  /** Emits a loop whose int32 counter goes from `first`, by `next`, for as long as `goesOn`. */
  loop(
    first: Term,
    goesOn: (counter: Term) => Term,
    next: (counter: Term) => Term,
    write: (counter: Term) => void,
  ): void {
    const counter = this.variable('int32');
    this.assign(counter, first);
    this.while(
      () => goesOn(counter),
      () => {
        const now = this.op('copy', counter);
        write(now);
        this.assign(counter, next(now));
      },
    );
  }

  /** Emits a loop that runs for as long as `goesOn`. */
  while(goesOn: () => Term, write: () => void): void {
    const [head, body]: [Block, Block] = [[], []];
    const condition = this.within(head, goesOn);
    this.within(body, write);
    this.emit({ op: 'loop', head, condition, body, rolled: true });
  }

  /** Emits a loop that counts from `first` to before `end`. */
  count(first: Term | number, end: Term | number, step: Term | number, write: (counter: Term) => void): void {
    const start = typeof first === 'number' ? constant('int32', first) : first;
    this.loop(
      start,
      (at) => this.compare('lt', at, end),
      (at) => this.op('add', at, step),
      write,
    );
    const [from, to, by] = [first, end, step].map((each) =>
      typeof each === 'number' ? each : each.kind === 'constant' ? Number(each.value) : NaN,
    );
    const turns = Math.ceil((to! - from!) / by!);
    if (turns >= 0) this.block.push({ ...this.block.pop(), turns } as Statement);
  }

  /** Runs `write` with {@link loose} set so. */
  withLoose<Result>(loose: boolean, write: () => Result): Result {
    const outer = this.loose;
    this.loose = loose;
    const result = write();
    this.loose = outer;
    return result;
  }

  /** Whether a block is still being written, so that its registers can be used at the cursor. */
  isOpen(block: Block): boolean {
    return block === this.block || this.#outer.includes(block);
  }

  /** Runs `write` with the cursor in `block`, then puts the cursor back. */
  within<Result>(block: Block, write: () => Result): Result {
    this.#outer.push(this.block);
    this.block = block;
    const result = write();
    this.block = this.#outer.pop()!;
    return result;
  }
}

function like(model: Term, value: Term | number | bigint): Term {
  return typeof value === 'object' ? value : constant(model.type, value);
}
