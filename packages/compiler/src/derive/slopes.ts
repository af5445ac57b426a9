// The derivative of each operation, in kernel code. `g` is the gradient of the result `r`, and `x` and `y` the operands.

const DIGAMMA = `(() => {
  const z = where(x < 0.5, 1 - x, x), w = z + 6, s = 1 / (w * w);
  const rest = s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s * (1 / 132 - s * (691 / 32760 - s / 12))))));
  const psi = log(w) - 0.5 / w - rest - 1 / z - 1 / (z + 1) - 1 / (z + 2) - 1 / (z + 3) - 1 / (z + 4) - 1 / (z + 5);
  return where(x < 0.5, psi - PI / tan(PI * (x - round(x))), psi);
})()`;

/** Operands that tie share the gradient equally. The extreme itself is not used, since it is slow on a CPU. */
const share = (wins: string) => `where(${wins}, g, where(x === y, 0.5 * g, 0))`;

/** For each operation, the gradient of each operand. An operation with none is a step function. */
export const SLOPES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    add: ['g', 'g'],
    subtract: ['g', '-g'],
    multiply: ['g * y', 'g * x'],
    divide: ['g / y', '-(g / y) * r'],
    fmod: ['g', '-g * round((x - r) / y)'],
    remainder: ['g', '-g * round((x - r) / y)'],
    pow: ['where(y === 0, 0, g * y * pow(x, y - 1))', 'where((x === 0) & (y >= 0), 0, g * r * log(x))'],
    negative: ['-g'],
    abs: ['g * sign(x)'],
    copysign: ['g * sign(x) * sign(r)'],
    min: [share('x < y'), share('y < x')],
    max: [share('x > y'), share('y > x')],
    real: ['g'],
    conj: ['g'],
    sqrt: ['0.5 * g / r'],
    rsqrt: ['-0.5 * g * r * r * r'],
    cbrt: ['g / (3 * r * r)'],
    // What divides by an exponential that has overflowed, as a sigmoid does, sends it a zero.
    exp: ['g * where(g === 0, 0, r)'],
    exp2: ['g * where(g === 0, 0, r) * Math.LN2'],
    expm1: ['g * exp(x)'],
    log: ['g / x'],
    log1p: ['g / (1 + x)'],
    log2: ['g * Math.LOG2E / x'],
    log10: ['g * Math.LOG10E / x'],
    sin: ['g * cos(x)'],
    cos: ['-g * sin(x)'],
    tan: ['g * (1 + r * r)'],
    asin: ['g * rsqrt((1 - x) * (1 + x))'],
    acos: ['-g * rsqrt((1 - x) * (1 + x))'],
    atan: ['g / (1 + x * x)'],
    sinh: ['g * cosh(x)'],
    cosh: ['g * sinh(x)'],
    tanh: ['g * ((1 - r) * (1 + r))'],
    asinh: ['g / hypot(x, 1)'],
    acosh: ['g * rsqrt(x - 1) * rsqrt(x + 1)'],
    atanh: ['g / ((1 - x) * (1 + x))'],
    erf: ['g * (2 / sqrt(PI)) * exp(-x * x)'],
    erfc: ['g * (-2 / sqrt(PI)) * exp(-x * x)'],
    lgamma: [`g * ${DIGAMMA}`],
    atan2: ['g * (y / hypot(x, y)) / hypot(x, y)', '-g * (x / hypot(x, y)) / hypot(x, y)'],
    hypot: ['where(r === 0, 0, g * (x / r))', 'where(r === 0, 0, g * (y / r))'],
    ...Object.fromEntries(
      ['sign', 'floor', 'ceil', 'trunc', 'round', 'roundHalfUp', 'floorDivide', 'imag'].map((name) => [name, []]),
    ),
  }),
);

/** The gradients above that are zero wherever `g` is, whatever the operands. */
export const LINEAR = new Set(['add', 'subtract', 'negative', 'min', 'max', 'real', 'conj']);
