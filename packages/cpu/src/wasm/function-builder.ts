import { OpyardError, suggestion } from '@opyard/core';
import {
  accessAt,
  add,
  codeOf,
  encode,
  exprOf,
  less,
  load,
  op,
  type Arg,
  type Bytes,
  type Expr,
} from './expressions.js';
import { encodeModule } from './module.js';
import { CONTROL, leb128, type Instruction } from './opcodes.js';
import { badWasm, type ValueType } from './signatures.js';

/** A local variable. As an expression it is its current value. */
export interface Local extends Expr {
  readonly index: number;
}

/** Engines refuse a function with more locals. */
const MAX_LOCALS = 50_000;

/**
 * Builds the one function of a kernel's module: `run(arguments, from, to, scratch)`, which does the tasks numbered
 * from `from` to before `to`. `arguments` points to the call's words, and `scratch` to the thread's own memory.
 */
export class FunctionBuilder {
  readonly #types: ValueType[] = [];
  readonly arguments = this.local('i32');
  readonly from = this.local('i32');
  readonly to = this.local('i32');
  readonly scratch = this.local('i32');
  readonly #prologue: Bytes[] = [];
  readonly #body: Bytes[] = [];
  readonly #hoisted = new Map<string, Local>();
  readonly #words: ReadonlyMap<string, number>;

  /** `names` are those of the 32-bit words that the call passes, in order. */
  constructor(names: readonly string[]) {
    this.#words = new Map(names.map((name, i) => [name, i] as const).reverse());
  }

  local(type: ValueType): Local {
    const index = this.#types.push(type) - 1;
    if (index >= MAX_LOCALS)
      throw new OpyardError('LIMIT', `The code needs more than ${MAX_LOCALS} WebAssembly locals.`);
    return { type, index, code: [CONTROL.localGet, leb128(index)] };
  }

  set(local: Local, value: Arg): void {
    if (local.index === undefined) throw badWasm('only a local can be set. Make one with fn.let.');
    this.#body.push(codeOf(value, local.type, "a local's new value"), CONTROL.localSet, leb128(local.index));
  }

  /** A new local that starts with a value. */
  let(value: Arg): Local {
    const local = this.local(exprOf(value).type);
    this.set(local, value);
    return local;
  }

  increment(local: Local, by: Arg): void {
    this.set(local, add(local, by));
  }

  /** A value that is computed once, when the function starts. */
  hoist(key: string, make: () => Expr): Local {
    let local = this.#hoisted.get(key);
    if (!local) {
      const value = make();
      this.#hoisted.set(key, (local = this.local(value.type)));
      this.#prologue.push(value.code, CONTROL.localSet, leb128(local.index));
    }
    return local;
  }

  /** One of the call's words, by name; or with another load, whatever starts at that word. */
  word(name: string, instruction: Instruction = 'i32.load'): Local {
    const index = this.#words.get(name);
    if (index === undefined)
      throw badWasm(`the kernel has no word named '${name}'.${suggestion(name, [...this.#words.keys()])}`);
    return this.hoist(`${instruction} ${name}`, () => load(instruction, this.arguments, 4 * index));
  }

  /** A store to `address + offset`. `store_lane` also takes the lane. */
  store(name: Instruction, address: Arg, value: Arg, offset = 0, lane?: number): void {
    this.#body.push(encode('store', name, [address, value], accessAt(offset), lane).code);
  }

  /** Sets a range of memory to zero. It is a call into the engine, so it pays only for long ones. */
  zero(address: Arg, bytes: Arg): void {
    this.#body.push(
      [address, 0, bytes].map((arg) => codeOf(arg, 'i32', 'an address or a length')),
      CONTROL.memoryFill,
    );
  }

  if(condition: Expr, yes: () => void, no?: () => void): void {
    this.#body.push(codeOf(condition, 'i32', 'a condition'), CONTROL.if, CONTROL.noResult);
    yes();
    if (no) this.#body.push(CONTROL.else);
    no?.();
    this.#body.push(CONTROL.end);
  }

  /** Repeats `body` until the condition that it returns is false. It runs at least once. */
  repeat(body: () => Expr): void {
    this.#body.push(CONTROL.loop, CONTROL.noResult);
    const again = body();
    this.#body.push(codeOf(again, 'i32', 'a condition'), CONTROL.brIf, 0, CONTROL.end);
  }

  /** Repeats `body` until it leaves, which it may do only outside of any branch or loop of its own. */
  loop(body: (leaveUnless: (condition: Expr) => void) => void): void {
    this.#body.push(CONTROL.block, CONTROL.noResult, CONTROL.loop, CONTROL.noResult);
    body((condition) => this.#body.push(op('i32.eqz', condition).code, CONTROL.brIf, 1));
    this.#body.push(CONTROL.br, 0, CONTROL.end, CONTROL.end);
  }

  while(condition: Expr, body: () => void): void {
    this.if(condition, () => this.repeat(() => (body(), condition)));
  }

  /** Counts from `from` to before `to`, unsigned. */
  for(from: Arg, to: Arg, step: Arg, body: (counter: Local) => void): void {
    const counter = this.let(from);
    this.while(less(counter, typeof to === 'number' ? to : this.let(to)), () => {
      body(counter);
      this.increment(counter, step);
    });
  }

  /** Splits a task's number into an index along each axis of a grid, outermost first. */
  unravel(task: Expr, grid: readonly Arg[]): Local[] {
    const rest = this.let(task);
    const inner = grid
      .slice(1)
      .toReversed()
      .map((length) => {
        const index = this.let(op('i32.rem_u', rest, length));
        this.set(rest, op('i32.div_u', rest, length));
        return index;
      });
    return [rest, ...inner.reverse()];
  }

  /** The module: it imports a memory as `env.memory`, and exports `run`. */
  finish(shared = false): Uint8Array<ArrayBuffer> {
    const [parameters, locals] = [this.#types.slice(0, 4), this.#types.slice(4)];
    return encodeModule({ parameters, locals, body: [this.#prologue, this.#body], shared });
  }
}
