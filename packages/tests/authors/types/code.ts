// Kernel code as real functions. Compiled and never run: each expected error is a mistake that must not compile.
import { createRuntime, defineFunction, kernel, z } from 'opyard';
import type { BufferArg, BufferArgs, CallTarget, Code, CodeContext, InputTensor, Tile } from 'opyard';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Wanted>(proof: Same<Actual, Wanted>): void };

const rt = await createRuntime();
const x = rt.tensor([1, 2]);

// `this` has the library and the call's constants, in whichever order they are written.
rt.call('Map', [x, x], {
  code(a: number, b: number) {
    const { exp, max, isNaN, beta, upper } = this;
    typeOf([a, b, exp(a), max(a, 0, b), beta] as const).is<readonly [number, number, number, number, number]>(true);
    typeOf([upper, isNaN(a)] as const).is<readonly [boolean, boolean]>(true);
    this.print('a is', a);
    this.check(a > 0, 'a must be positive', a, b);
    // @ts-expect-error No such constant.
    this.print(this.betta);
    // @ts-expect-error Too many arguments.
    return exp(a, b);
  },
  constants: { beta: 2, upper: true },
});
// @ts-expect-error A misspelt key.
rt.call('Map', [x], { code: '(x) => x', constant: {} });
rt.call('Map', [x], { code: (element) => element * 2n });
// @ts-expect-error A constant is a scalar.
rt.call('Map', [x], { code: '(x) => x', constants: { a: 'one' } });
// @ts-expect-error Only primitives take constants.
rt.call('Sum', [x], { constants: {} });

rt.call('Generate', [x, 2], {
  shape: [2],
  strict: true,
  code(input, scale, [i]) {
    typeOf(input).is<InputTensor>(true);
    // @ts-expect-error No such method.
    input.att(i);
    // @ts-expect-error An element is a number.
    this.print(input.at(i).nonsense);
    return (input.at(i) * scale) / input.shape[0];
  },
});

rt.call('Reduce', [x], {
  load: (value, index) => ({ value, index }),
  code: (a, b) => (b.value > a.value ? b : a),
  // @ts-expect-error What is combined has the fields that `load` gives.
  store: (best) => best.position,
});

rt.call('Vectorize', [x, 0.5], {
  signature: '(n), () -> (k),()',
  sizes: { k: 1 },
  code(row, rate) {
    typeOf([row, rate, this.n, this.k] as const).is<readonly [Tile, number, number, number]>(true);
    typeOf([row.sum(), row.sum({ axis: 0 }), row.any()] as const).is<readonly [number, Tile, boolean]>(true);
    typeOf([this.exp(row), this.subtract(1, row), row.add(1).exp()] as const).is<readonly [Tile, Tile, Tile]>(true);
    typeOf(this.where(row.less(0), 0, 1)).is<Tile>(true);
    row.set(0, rate);
    this.print('row', row, { rate, at: [1, 2] });
    // @ts-expect-error The signature has no such length.
    this.zeros([this.m]);
    // @ts-expect-error A misspelt option.
    row.sum({ axsi: 0 });
    return [row.topK(this.k)[0], this.build([this.n, 2], (i, j) => i * j).max()];
  },
});

// Code apart from its call says what it needs.
function scaled(this: CodeContext<{ factor: number }>, row: Tile) {
  return row.multiply(this.rsqrt(this.factor));
}
rt.call('Vectorize', [x], { signature: '(n)->(n)', code: scaled, constants: { factor: 2 } });

// Code that compiled before it had types still does.
declare const anyCode: Code;
rt.call('Map', [x], { code: anyCode });
rt.call('Map', [x], { code: (a: bigint) => a * 2n });
rt.call('Map', [x, x], { code: (...xs) => Math.max(...xs) });
rt.call('Generate', [x, x].slice(1), { shape: [2], code: (a, [i]) => a.at(i) });
rt.call('Generate', [], { shape: [2], code: ([i]) => i * 2 });
rt.call('Reduce', [x], { code: (a, b) => (b.best > a.best ? b : a), load: (best) => ({ best }), store: (r) => r.best });
rt.call<'Sum'>('Sum', [x]);

const Affine = defineFunction({
  name: 'Affine',
  inputs: ['x', 'w', 'bias?'],
  outputs: ['y'],
  config: z.object({ eps: z.number().default(0) }),
  infer: ([input]) => [input],
});
const asBefore = (args: BufferArgs) => args.size;

kernel(Affine, 'any', {
  calc(inputs, outputs, { calc, call, config }) {
    const [[input, w, bias], [y]] = [inputs, outputs];
    typeOf([input, w, bias, y] as const).is<readonly [BufferArg, BufferArg, BufferArg | null, BufferArg]>(true);
    typeOf(inputs.at(asBefore(inputs))).is<BufferArg>(true);
    typeOf(y.array('cpu', 'float32')).is<Float32Array>(true);
    // @ts-expect-error They are no array.
    inputs.map(String);
    call('Add', inputs);
    calc('Tiles', inputs, outputs, {
      shape: y.shape,
      tile: [8],
      constants: config,
      code(a, _w, _bias, [i]) {
        // @ts-expect-error The config has no such key.
        this.print(this.epsilon);
        return a.tile([i], [8]).add(this.eps);
      },
    });
    calc('Map', [input], [y], { code: '(x) => x', dtype: String(y.dtype) });
  },
});

typeOf(await x.read('float32')).is<Float32Array>(true);
typeOf(await x.cast('int64').read('int64')).is<BigInt64Array>(true);

// A Function that passes its target on, or has keys of these names, is typed as it was.
const Own = defineFunction({
  name: 'Own',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ code: z.code(), signature: z.number() }),
  infer: ([input]) => [input],
});
rt.call(Own, [x], { code: (a) => a.anything, signature: 1 });
export const either = (name: 'Sum' | 'Max' | 'Map') => rt.call(name, [x]);
export const named = (name: string, config: object) => rt.call(name, [x], config);
export const passed = (...args: Parameters<typeof rt.call>) => rt.call(...args);
export const chosen = (name: 'Reduce' | 'Scan') => rt.call(name, [x], { code: (a, b) => a + b, axis: 0 });
export const loose = (target: CallTarget, config: object) => rt.call(target, [x], config);
