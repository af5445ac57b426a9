import { load, op, shuffle, splat, type Expr, type FunctionBuilder } from '@opyard/cpu';
import type { Arithmetic, Complex } from '../butterfly.js';

/** Complex arithmetic on vectors whose lanes belong to different lines. */
export class ComplexLanes implements Arithmetic<Expr> {
  readonly count: number;
  readonly #shape: 'f32x4' | 'f64x2';

  constructor(
    private readonly fn: FunctionBuilder,
    /** Of one real number. */
    readonly bytes: number,
  ) {
    this.count = 16 / bytes;
    this.#shape = bytes === 4 ? 'f32x4' : 'f64x2';
  }

  constant = (value: number) => splat(this.fn, value, this.bytes);
  add = (a: Expr, b: Expr) => this.fn.let(op(`${this.#shape}.add`, a, b));
  sub = (a: Expr, b: Expr) => this.fn.let(op(`${this.#shape}.sub`, a, b));
  mul = (a: Expr, b: Expr) => this.fn.let(op(`${this.#shape}.mul`, a, b));

  /** 1 / count in every lane. */
  reciprocal(count: Expr): Expr {
    const wide = op(this.bytes === 4 ? 'f32x4.convert_i32x4_u' : 'f64x2.convert_low_i32x4_u', op('i32x4.splat', count));
    return this.fn.let(op(`${this.#shape}.div`, this.constant(1), wide));
  }

  /** A point of a tile. */
  get(address: Expr, offset: number): Complex<Expr> {
    return [this.fn.let(load('v128.load', address, offset)), this.fn.let(load('v128.load', address, offset + 16))];
  }

  set(address: Expr, offset: number, point: Complex<Expr>): void {
    point.forEach((part, i) => this.fn.store('v128.store', address, part, offset + 16 * i));
  }

  /** One complex number in every lane. */
  splat(address: Expr, offset: number): Complex<Expr> {
    const part = (at: number) =>
      this.fn.let(load(this.bytes === 4 ? 'v128.load32_splat' : 'v128.load64_splat', address, at));
    return [part(offset), part(offset + this.bytes)];
  }

  /** A complex number from each address, or from one address all of them in a row. */
  gather(addresses: readonly Expr[], offset = 0): Complex<Expr> {
    const half = (i: number) => {
      if (addresses.length === 1) return load('v128.load', addresses[0]!, offset + 16 * i);
      if (this.bytes === 8) return load('v128.load', addresses[i]!, offset);
      return this.#packed(addresses.slice(2 * i, 2 * i + 2), offset, 64);
    };
    const [low, high] = [this.fn.let(half(0)), this.fn.let(half(1))];
    const part = (i: number) => this.fn.let(shuffle(low, high, [i, i + 2, i + 4, i + 6].slice(0, this.count)));
    return [part(0), part(1)];
  }

  /** As `gather`, for real numbers. */
  gatherReal(addresses: readonly Expr[], offset: number): Complex<Expr> {
    const real =
      addresses.length === 1
        ? load('v128.load', addresses[0]!, offset)
        : this.#packed(addresses, offset, this.bytes === 4 ? 32 : 64);
    return [this.fn.let(real), this.constant(0)];
  }

  /** The opposite of `gather`. */
  scatter(addresses: readonly Expr[], offset: number, [re, im]: Complex<Expr>): void {
    const { fn } = this;
    for (const i of [0, 1]) {
      const half = fn.let(shuffle(re, im, this.bytes === 4 ? [2 * i, 2 * i + 4, 2 * i + 1, 2 * i + 5] : [i, i + 2]));
      if (addresses.length === 1) fn.store('v128.store', addresses[0]!, half, offset + 16 * i);
      else if (this.bytes === 8) fn.store('v128.store', addresses[i]!, half, offset);
      else for (const lane of [0, 1]) fn.store('v128.store64_lane', addresses[2 * i + lane]!, half, offset, lane);
    }
  }

  #packed([first, ...others]: readonly Expr[], offset: number, bits: 32 | 64): Expr {
    return others.reduce(
      (vector, address, i) => load(`v128.load${bits}_lane`, address, offset, [vector, i + 1]),
      load(`v128.load${bits}_zero`, first!, offset),
    );
  }
}
