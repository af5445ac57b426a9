import { defineDifferentiable } from './define.js';

export const transcendental = defineDifferentiable(['x'], {
  Exp: { doc: 'e to the power x.', code: '(x) => exp(x)', example: { inputs: [[2]], outputs: [[7.3890561]] } },
  Expm1: {
    doc: 'exp(x) - 1, accurate near 0.',
    code: '(x) => expm1(x)',
    example: { inputs: [[0.5]], outputs: [[0.64872127]] },
  },
  Log: { doc: 'The natural logarithm.', code: '(x) => log(x)', example: { inputs: [[3]], outputs: [[1.0986123]] } },
  Log1p: {
    doc: 'log(1 + x), accurate near 0.',
    code: '(x) => log1p(x)',
    example: { inputs: [[0.5]], outputs: [[0.40546511]] },
  },
  Log2: { doc: 'The logarithm to base 2.', code: '(x) => log2(x)', example: { inputs: [[8]], outputs: [[3]] } },
  Sin: { doc: 'The sine of x radians.', code: '(x) => sin(x)', example: { inputs: [[1]], outputs: [[0.84147098]] } },
  Cos: { doc: 'The cosine of x radians.', code: '(x) => cos(x)', example: { inputs: [[1]], outputs: [[0.54030231]] } },
  Tan: { doc: 'The tangent of x radians.', code: '(x) => tan(x)', example: { inputs: [[1]], outputs: [[1.5574077]] } },
  Asin: {
    doc: 'The inverse sine, from -pi/2 to pi/2.',
    code: '(x) => asin(x)',
    example: { inputs: [[0.75]], outputs: [[0.84806208]] },
  },
  Acos: {
    doc: 'The inverse cosine, from 0 to pi.',
    code: '(x) => acos(x)',
    example: { inputs: [[0.75]], outputs: [[0.72273425]] },
  },
  Atan: {
    doc: 'The inverse tangent, from -pi/2 to pi/2.',
    code: '(x) => atan(x)',
    example: { inputs: [[2]], outputs: [[1.1071487]] },
  },
  Sinh: { doc: 'The hyperbolic sine.', code: '(x) => sinh(x)', example: { inputs: [[1]], outputs: [[1.1752012]] } },
  Cosh: { doc: 'The hyperbolic cosine.', code: '(x) => cosh(x)', example: { inputs: [[1]], outputs: [[1.5430806]] } },
  Tanh: { doc: 'The hyperbolic tangent.', code: '(x) => tanh(x)', example: { inputs: [[1]], outputs: [[0.76159416]] } },
  Erf: {
    doc: 'The error function, of a real x.',
    code: '(x) => erf(x)',
    example: { inputs: [[1]], outputs: [[0.84270079]] },
  },
});

export const { Exp, Expm1, Log, Log1p, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Erf } =
  transcendental.functions;
