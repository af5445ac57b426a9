import { bytesOf, storageArrayOf, type Machine, type Register, type Term } from '@opyard/core';
import { exprOf, i32, i64, op, v128, type Arg, type Expr } from '../wasm/expressions.js';
import type { ValueType } from '../wasm/signatures.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import type { Hints, Value } from './hints.js';
import { extract, isWide, type Lanes } from './lanes.js';
import { isWord } from './scalars.js';

/** Where the values of routines are kept. Each use of a routine takes the locals of the one before. */
export class Registers {
  readonly #locals = new Map<Register, Map<number | string, Local>>();
  readonly #hints = new Map<Register, Hints>();
  /** For the routine that is being emitted: how many groups of lanes it runs on, and what differs between lanes. */
  groups = 1;
  varying: ReadonlySet<Term> = new Set();

  constructor(private readonly fn: FunctionBuilder) {}

  get(term: Term): Value {
    const { type } = term;
    if (term.kind === 'constant') return this.constant(type, term.value);
    if (term.kind === 'parameter') {
      const name = `parameter${term.index}`;
      const splat = this.fn.word(name, isWide(type) ? 'v128.load64_splat' : 'v128.load32_splat');
      const word = () => (type === 'bool' ? op('i32.and', this.fn.word(name), 1) : this.fn.word(name));
      return this.#uniform(type, isWide(type) ? [splat, splat] : [splat], isWord(type) ? word() : undefined);
    }
    if (this.varying.has(term)) {
      const groups = Array.from({ length: this.groups }, (_, group) => this.#vectors(term, group));
      return { type, groups, ...this.#hints.get(term) };
    }
    if (!isWord(type)) return this.#uniform(type, this.#vectors(term, 0));
    const word = this.#local(term, 'word', 'i32');
    return this.#uniform(type, [op('i32x4.splat', type === 'bool' ? op('i32.sub', 0, word) : word)], word);
  }

  constant(type: Machine, value: number | bigint | boolean): Value {
    const cell = type === 'bool' ? 'int32' : type;
    const number = type === 'bool' ? -Number(value) : cell.endsWith('int64') ? BigInt(value) : Number(value);
    const splat = this.fn.hoist(`constant ${cell} ${Object.is(number, -0) ? '-0' : number}`, () =>
      v128(new (storageArrayOf(cell))(16 / bytesOf(cell)).fill(number as never)),
    );
    const scalar = typeof number === 'bigint' ? i64(number) : isWord(type) ? i32(Number(value)) : undefined;
    return this.#uniform(type, isWide(type) ? [splat, splat] : [splat], scalar);
  }

  /** Sets one group of a register that differs between lanes. */
  setGroup(register: Register, group: number, lanes: Lanes): void {
    this.#vectors(register, group).forEach((local, i) => this.fn.set(local, lanes[i]!));
  }

  /** Sets a word that is the same in all lanes. */
  setWord(register: Register, word: Expr): void {
    this.fn.set(this.#local(register, 'word', 'i32'), word);
  }

  /** Sets a register from the lanes of each group; or of the first, if it is the same in all lanes. */
  set(register: Register, lanesOf: (group: number) => Lanes, hints: Hints = {}): void {
    if (this.varying.has(register)) {
      for (let group = 0; group < this.groups; group++) this.setGroup(register, group, lanesOf(group));
      this.#hints.set(register, this.#kept(register, hints));
    } else if (isWord(register.type)) {
      const word = extract(register.type, lanesOf(0), 0);
      this.setWord(register, register.type === 'bool' ? op('i32.and', word, 1) : word);
    } else this.setGroup(register, 0, lanesOf(0));
  }

  copy(register: Register, value: Value, hints?: Hints): void {
    if (!this.varying.has(register) && isWord(register.type)) this.setWord(register, value.scalar!);
    else this.set(register, (group) => value.groups[group]!, hints);
  }

  #kept(register: Register, { ramp, all }: Hints): Hints {
    const keep = (name: string, value: Arg) => {
      const local = this.#local(register, name, 'i32');
      this.fn.set(local, exprOf(value));
      return local;
    };
    if (all) return { all: keep('all', all) };
    if (!ramp) return {};
    return {
      ramp: {
        first: keep('word', ramp.first),
        step: keep('step', ramp.step),
        valid: ramp.valid && keep('valid', ramp.valid),
      },
    };
  }

  #uniform(type: Machine, lanes: Lanes, scalar = extract(type, lanes, 0)): Value {
    return { type, scalar, groups: Array<Lanes>(this.groups).fill(lanes) };
  }

  #vectors(register: Register, group: number): Local[] {
    const low = this.#local(register, 2 * group, 'v128');
    return isWide(register.type) ? [low, this.#local(register, 2 * group + 1, 'v128')] : [low];
  }

  #local(register: Register, name: number | string, type: ValueType): Local {
    let locals = this.#locals.get(register);
    if (!locals) this.#locals.set(register, (locals = new Map()));
    if (!locals.has(name)) locals.set(name, this.fn.local(type));
    return locals.get(name)!;
  }
}
