import { sizeOf, type AnyFunction, type Tensor } from '@opyard/core';
import { ArgMax, Gelu, LogSoftmax, Relu, Sigmoid, Softmax, Tanh } from '@opyard/ops';
import type { Call, Operators, Recordable } from '../run/operator.js';
import { beside } from './arithmetic.js';

/** Kernel code, with the default of each attribute that it has as a constant. */
export type Formula = readonly [code: string, defaults?: Readonly<Record<string, number>>];

/** The activations that are a line of kernel code. */
export const FORMULAS = {
  Celu: ['(x) => x > 0 ? x : alpha * expm1(x / alpha)', { alpha: 1 }],
  Elu: ['(x) => x > 0 ? x : alpha * expm1(x)', { alpha: 1 }],
  HardSigmoid: ['(x) => clip(alpha * x + beta, 0, 1)', { alpha: 0.2, beta: 0.5 }],
  HardSwish: ['(x) => x * clip(x / 6 + 0.5, 0, 1)'],
  LeakyRelu: ['(x) => x < 0 ? alpha * x : x', { alpha: 0.01 }],
  Mish: ['(x) => x * tanh(max(x, 0) + log1p(exp(-abs(x))))'],
  Selu: ['(x) => gamma * (x > 0 ? x : alpha * expm1(x))', { alpha: 1.6732632423543772, gamma: 1.0507009873554805 }],
  Shrink: ['(x) => x < -lambd ? x + bias : x > lambd ? x - bias : 0', { bias: 0, lambd: 0.5 }],
  Softplus: ['(x) => max(x, 0) + log1p(exp(-abs(x)))'],
  Softsign: ['(x) => x / (1 + abs(x))'],
  Swish: ['(x) => x / (1 + exp(-alpha * x))', { alpha: 1 }],
  ThresholdedRelu: ['(x) => x > alpha ? x : 0', { alpha: 1 }],
} as const satisfies Record<string, Formula>;

/** The operator for a formula. */
export const fromFormula =
  ([code, defaults = {}]: Formula): Recordable =>
  (call) => {
    const constants = Object.entries(defaults).map(([name, otherwise]) => [name, call.float(name, otherwise)] as const);
    return call.map(code, [call.tensor(0)], Object.fromEntries(constants));
  };

/** Before opset 13, these took all the axes from `axis` on as one. */
const alongAxis =
  (apply: (call: Call, x: Tensor, axis: number) => Tensor): Recordable =>
  (call) => {
    const x = call.tensor(0);
    const axis = call.axis('axis', x.shape.length, call.opset < 13 ? 1 : -1);
    if (call.opset >= 13) return apply(call, x, axis);
    return apply(call, x.reshape([...x.shape.slice(0, axis), sizeOf(x.shape.slice(axis))]), axis).reshape(x.shape);
  };

const plain = (fn: AnyFunction) => (call: Call) => call.one(fn, [call.tensor(0)]);

/** The activations of networks. */
export const ACTIVATIONS: Operators = {
  ...Object.fromEntries(Object.entries(FORMULAS).map(([type, formula]) => [type, fromFormula(formula)])),
  Relu: plain(Relu),
  Sigmoid: plain(Sigmoid),
  Tanh: plain(Tanh),
  Gelu: (call) => call.one(Gelu, [call.tensor(0)], { approximate: call.string('approximate', 'none') }),
  PRelu: (call) => call.map('(x, slope) => x < 0 ? slope * x : x', [call.tensor(0), beside(call, 1)]),
  Softmax: alongAxis((call, x, axis) => call.one(Softmax, [x], { axis })),
  LogSoftmax: alongAxis((call, x, axis) => call.one(LogSoftmax, [x], { axis })),
  Hardmax: alongAxis((call, x, axis) => {
    if (x.size === 0) return x;
    const best = call.one(ArgMax, [x], { axis, keepDims: true });
    return call.generate(
      '(best, index) => best.atClamped(...index) === index[axis]',
      [best],
      x.shape,
      { axis },
      x.dtype,
    );
  }),
};
