// Runs a routine of the IR on four lanes at once. Lanes that take different branches all run both, under a mask.
import {
  bytesOf,
  storageArrayOf,
  type Block,
  type Cell,
  type Machine,
  type Register,
  type Routine,
  type Term,
} from '@opyard/core';
import { add, i32, i64, mul, op, v128, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { gather, loadDense } from './cells.js';
import { blend, compute, extract, isWide, type Input, type Lanes } from './lanes.js';

/** The lanes that are running; undefined for all. */
type Mask = Local | undefined;

/** The numbers 0 to 3, one in each lane. */
export const laneNumbers = (fn: FunctionBuilder): Expr =>
  fn.hoist('lane numbers', () => v128(Int32Array.of(0, 1, 2, 3)));

/** Emits the routines of one kernel. It expects the words `failure`, `parameter<n>` and `lookup<n>`. */
export class RoutineEmitter {
  readonly #locals = new Map<Register, readonly Local[]>();
  /** The registers whose lanes are all equal. */
  readonly #uniform = new Set<Register>();
  /** The mask that each variable was declared under. Under that same mask, an assignment needs no blending. */
  readonly #declared = new Map<Register, Mask>();

  constructor(
    readonly fn: FunctionBuilder,
    private readonly lookups: ReadonlyMap<number, Cell> = new Map(),
  ) {}

  /** Emits a routine in place, and returns its results in locals of their own. */
  call(routine: Routine, args: readonly Lanes[]): Local[][] {
    routine.inputs.forEach((register, i) => this.#set(register, args[i]!));
    this.#block(routine.body, undefined);
    return routine.outputs.map((term) => this.#input(term).lanes.map((each) => this.fn.let(each)));
  }

  #block(block: Block, mask: Mask): void {
    const { fn } = this;
    const within = (condition: Expr) => (mask ? op('v128.and', mask, condition) : condition);
    for (const statement of block) {
      switch (statement.op) {
        case 'compute': {
          const args = statement.args.map((term) => this.#input(term));
          if (args.every(({ scalar }) => scalar)) this.#uniform.add(statement.to);
          this.#set(statement.to, compute(fn, statement.opcode, statement.to.type, args));
          break;
        }
        case 'read':
          this.#read(statement.to, statement.input, this.#vector(statement.index));
          break;
        case 'declare':
          this.#declared.set(statement.to, mask);
          this.#set(statement.to, this.#constant(statement.to.type, 0).lanes);
          break;
        case 'assign': {
          const { to, from } = statement;
          const { lanes } = this.#input(from);
          this.#set(to, mask && mask !== this.#declared.get(to) ? blend(mask, lanes, this.#localsOf(to)) : lanes);
          break;
        }
        case 'if': {
          const condition = fn.let(this.#vector(statement.condition));
          this.#under(within(condition), statement.yes);
          this.#under(within(op('v128.not', condition)), statement.no);
          break;
        }
        case 'loop': {
          const running = fn.let(mask ?? this.#constant('bool', true).lanes[0]!);
          fn.repeat(() => {
            this.#block(statement.head, running);
            fn.set(running, op('v128.and', running, this.#vector(statement.condition)));
            const any = fn.let(op('v128.any_true', running));
            fn.if(any, () => this.#block(statement.body, running));
            return any;
          });
          break;
        }
        case 'check':
          fn.if(op('v128.any_true', within(op('v128.not', this.#vector(statement.condition)))), () =>
            fn.store('i32.store', fn.arguments, statement.message + 1, FAILURE_OFFSET),
          );
      }
    }
  }

  #under(mask: Expr, block: Block): void {
    if (block.length === 0) return;
    const running = this.fn.let(mask);
    this.fn.if(op('v128.any_true', running), () => this.#block(block, running));
  }

  /** Neighbouring lanes mostly read neighbouring cells, and then one load serves all four. */
  #read(to: Register, input: number, indices: Expr): void {
    const { fn } = this;
    const cell = this.lookups.get(input)!;
    const index = (lane: number) => extract('int32', [indices], lane);
    const address = (lane: number) => add(fn.word(`lookup${input}`), mul(index(lane), bytesOf(cell)));
    const consecutive = op('i32x4.eq', indices, op('i32x4.add', op('i32x4.splat', index(0)), laneNumbers(fn)));
    fn.if(
      op('i32x4.all_true', consecutive),
      () => this.#set(to, loadDense(fn, cell, address(0))),
      () => this.#set(to, gather(fn, cell, [0, 1, 2, 3].map(address))),
    );
  }

  #localsOf(register: Register): readonly Local[] {
    if (!this.#locals.has(register)) {
      this.#locals.set(
        register,
        Array.from({ length: isWide(register.type) ? 2 : 1 }, () => this.fn.local('v128')),
      );
    }
    return this.#locals.get(register)!;
  }

  #set(register: Register, value: Lanes): void {
    this.#localsOf(register).forEach((local, i) => this.fn.set(local, value[i]!));
  }

  #vector(term: Term): Expr {
    return this.#input(term).lanes[0]!;
  }

  #input(term: Term): Input {
    const { type } = term;
    if (term.kind === 'constant') return this.#constant(type, term.value);
    if (term.kind === 'register') {
      const lanes = this.#localsOf(term);
      return { type, lanes, scalar: this.#uniform.has(term) ? extract(type, lanes, 0) : undefined };
    }
    const splat = this.fn.word(`parameter${term.index}`, isWide(type) ? 'v128.load64_splat' : 'v128.load32_splat');
    const lanes = isWide(type) ? [splat, splat] : [splat];
    return { type, lanes, scalar: extract(type, lanes, 0) };
  }

  #constant(type: Machine, value: number | bigint | boolean): Input {
    const cell = type === 'bool' ? 'int32' : type;
    const number = type === 'bool' ? -Number(value) : cell.endsWith('int64') ? BigInt(value) : Number(value);
    const filled = new (storageArrayOf(cell))(16 / bytesOf(cell)).fill(number as never);
    const splat = this.fn.hoist(`constant ${new Int32Array(filled.buffer).join()}`, () => v128(filled));
    const lanes = isWide(type) ? [splat, splat] : [splat];
    if (cell.startsWith('float')) return { type, lanes, scalar: extract(type, lanes, 0) };
    return { type, lanes, scalar: typeof number === 'bigint' ? i64(number) : i32(number) };
  }
}

/** `failure` is the first word: a failed check leaves its message's number there, plus one. */
const FAILURE_OFFSET = 0;
