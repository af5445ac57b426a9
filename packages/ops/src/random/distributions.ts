// Each distribution, as kernel code that turns random bits into its values.
import { OpyardError, bytesOf, castScalar, isInteger, kindOf, rangeOf } from '@opyard/core';
import type { DType, DTypeKind, Scalar } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { isDouble, onCircle, positiveUnit, unit } from './floats.js';
import { BLOCK_AT } from './philox.js';

/** The parameters of all distributions. Each has its own defaults. */
export type Parameters = {
  readonly [Name in 'mean' | 'std' | 'alpha' | 'scale' | 'mu' | 'kappa']?: number | undefined;
} & { readonly [Name in 'low' | 'high']?: number | bigint | undefined };

/** How values are made. */
export interface Sampler {
  readonly code: string;
  readonly constants: Readonly<Record<string, Scalar>>;
  /**
   * The code maps `count` consecutive integers of the stream to one value of the dtype `gives`, which may be a complex
   * number that stands for two. Without this it generates a value from its index, drawing as often as it needs.
   */
  readonly draws?: { readonly dtype: 'uint32' | 'uint64'; readonly count: number; readonly gives: DType };
}

/** The greatest value of a float dtype that is less than `bound`. */
function below(bound: number, dtype: DType): number {
  let gap = Math.max(Math.abs(bound) * 2 ** -54, Number.MIN_VALUE);
  while (!(Number(castScalar(bound - gap, dtype)) < bound)) gap *= 2;
  return Number(castScalar(bound - gap, dtype));
}

function uniform(dtype: DType, parameters: Parameters): Sampler {
  const [low, high] = [Number(parameters.low ?? 0), Number(parameters.high ?? 1)];
  const width = high - low;
  const fits = (value: number, within: DType) => Number.isFinite(castScalar(value, within));
  if (!(low <= high) || !fits(low, dtype) || !fits(high, dtype) || !fits(width, workingDType(dtype))) {
    throw new OpyardError('BAD_CONFIG', `'low' and 'high' must be a finite range of ${dtype}, not ${low} to ${high}.`);
  }
  return {
    draws: { dtype: isDouble(dtype) ? 'uint64' : 'uint32', count: 1, gives: dtype },
    constants: { low, width, last: low < high ? below(high, dtype) : high },
    // The inner min changes no value. It keeps a GPU from fusing the multiply with the add, and so rounding otherwise.
    code: `(bits) => min(low + min(${unit('bits', dtype)} * width, width), last)`,
  };
}

/** The Box-Muller transform. It gives two values at a time, or the parts of one complex value. */
function normal(dtype: DType, { mean = 0, std = 1 }: Parameters): Sampler {
  const gives = isDouble(dtype) ? 'complex128' : 'complex64';
  const [first, second] = isDouble(dtype) ? ['a', 'b'] : ['uint32(a)', 'uint32(a >> 32)'];
  const complex = kindOf(dtype) === 'complex';
  return {
    draws: { dtype: 'uint64', count: isDouble(dtype) ? 2 : 1, gives },
    constants: { mean, otherMean: complex ? 0 : mean, std: complex ? std * Math.SQRT1_2 : std },
    code: `(${isDouble(dtype) ? 'a, b' : 'a'}) => {
      ${onCircle(dtype)}
      const radius = std * sqrt(-2 * log(${positiveUnit(first, dtype)}));
      const [x, y] = onCircle(${unit(second, dtype)} - 0.5);
      return complex(mean + radius * x, otherMean + radius * y);
    }`,
  };
}

/**
 * A range that is a power of two takes bits as they are. Any other is multiplied by a fraction with at least 32 more
 * bits than it has, so no value is favoured by more than one part in 2^32, and nothing is ever rejected.
 */
function integers(dtype: DType, parameters: Parameters): Sampler {
  const exact = 2n ** BigInt({ 2: 11, 4: 24, 8: 53 }[bytesOf(dtype)] ?? 0);
  const [least, greatest] = isInteger(dtype) ? rangeOf(dtype) : dtype === 'bool' ? [0n, 1n] : [-exact, exact];
  const [low, high] = [parameters.low ?? 0, parameters.high ?? greatest + 1n].map((bound) => {
    if (typeof bound === 'bigint' || Number.isInteger(bound)) return BigInt(bound);
    throw new OpyardError('BAD_CONFIG', `The bounds of integers are whole numbers, not ${bound}.`);
  }) as [bigint, bigint];
  if (low >= high) throw new OpyardError('BAD_CONFIG', `'low' must be less than 'high', not ${low} and ${high}.`);
  if (low < least || high > greatest + 1n) {
    throw new OpyardError(
      'OUT_OF_RANGE',
      `${low} to ${high - 1n} does not fit ${dtype}: it holds ${least} to ${greatest}.`,
    );
  }
  const range = high - low;
  const small = range <= 2n ** 32n;
  const sampler = (bits: 'uint32' | 'uint64', names: string[], offset: string): Sampler => ({
    draws: { dtype: bits, count: names.length, gives: dtype },
    constants: { low, range, mask: range - 1n },
    code: `(${names.join(', ')}) => {
      const as = (x) => ${isInteger(dtype) && bytesOf(dtype) < 8 ? 'int32' : 'int64'}(x);
      return ${dtype}(as(low) + as(${offset}));
    }`,
  });
  if ((range & (range - 1n)) === 0n) return sampler(small ? 'uint32' : 'uint64', ['a'], 'a & mask');
  if (small) return sampler('uint64', ['a'], 'mulHigh(a, uint64(uint32(range)))');
  const carry = 'uint64(a * range + mulHigh(b, uint64(range)) < a * range)';
  return sampler('uint64', ['a', 'b'], `mulHigh(a, uint64(range)) + ${carry}`);
}

/** Both rejection samplers accept at least 65% of their candidates, so this many all fail once in 10^29. */
const ATTEMPTS = 64;

/** Code that runs `attempt` on four fresh integers a, b, c and d until it has set `value` and is `accepted`. */
function rejecting(dtype: DType, attempt: string): string {
  const draw = isDouble(dtype)
    ? `const pairs = (w) => [uint64(w[0]) | (uint64(w[1]) << 32), uint64(w[2]) | (uint64(w[3]) << 32)];
       const [a, b] = pairs(blockAt(i, 2 * n)), [c, d] = pairs(blockAt(i, 2 * n + 1));`
    : 'const [a, b, c, d] = blockAt(i, n);';
  return `([i]) => {
    ${BLOCK_AT}
    ${onCircle(dtype)}
    let value = ${workingDType(dtype)}(0), accepted = false;
    for (let n = 0; n < ${ATTEMPTS} && !accepted; n++) {
      ${draw}
      ${attempt}
    }
    return value;
  }`;
}

/** Marsaglia and Tsang's method. An alpha below 1 is raised by 1, and the result scaled back by a power of a uniform. */
function gamma(dtype: DType, { alpha = 1, scale = 1 }: Parameters): Sampler {
  const centre = (alpha < 1 ? alpha + 1 : alpha) - 1 / 3;
  const boost = alpha < 1 ? ` * exp(log(${positiveUnit('d', dtype)}) / alpha)` : '';
  return {
    constants: { alpha, scale, centre, slope: 1 / Math.sqrt(9 * centre) },
    // The test is written in t, not in (1 + t)^3, which would lose all its digits for a large alpha.
    code: rejecting(
      dtype,
      `const x = sqrt(-2 * log(${positiveUnit('a', dtype)})) * onCircle(${unit('b', dtype)} - 0.5)[0];
      const t = slope * x;
      accepted = log(${positiveUnit('c', dtype)}) < 0.5 * x * x + centre * (3 * log1p(t) - t * (3 + t * (3 + t)));
      value = scale * (centre * (1 + t) * (1 + t) * (1 + t)${boost});`,
    ),
  };
}

/**
 * Best and Fisher's method, with a wrapped Cauchy envelope of concentration rho. It works in the tangent of half the
 * angle, where the usual cosine would round every small angle of a large kappa to 0.
 */
function vonMises(dtype: DType, { mu = 0, kappa = 1 }: Parameters): Sampler {
  const root = Math.hypot(1, 2 * kappa);
  const kappaOverRho = (1 + root + Math.sqrt(2 * (1 + root))) / 2;
  const belowOne = (1 + 1 / (root + 2 * kappa) + Math.sqrt(2 * (1 + root))) / (2 * kappaOverRho);
  return {
    constants: {
      mu: Math.atan2(Math.sin(mu), Math.cos(mu)),
      kappa,
      narrowing: belowOne / (2 - belowOne),
      atMode: (kappaOverRho * belowOne ** 2) / 2,
    },
    code: rejecting(
      dtype,
      `const [x, y] = onCircle((${unit('a', dtype)} - 0.5) / 2);
      const t = narrowing * y / x;
      const ratio = atMode + 2 * kappa * (t * t / (1 + t * t));
      accepted = log(ratio / (${positiveUnit('b', dtype)})) + 1 >= ratio;
      const angle = mu + 2 * atan(t);
      value = angle > PI ? angle - 2 * PI : angle < -PI ? angle + 2 * PI : angle;`,
    ),
  };
}

interface Distribution {
  readonly takes: readonly (keyof Parameters)[];
  readonly gives: readonly DTypeKind[];
  readonly sampler: (dtype: DType, parameters: Parameters) => Sampler;
}

/** The distributions, by name. */
export const DISTRIBUTIONS: Record<'uniform' | 'normal' | 'integers' | 'gamma' | 'vonMises', Distribution> = {
  uniform: { takes: ['low', 'high'], gives: ['float'], sampler: uniform },
  normal: { takes: ['mean', 'std'], gives: ['float', 'complex'], sampler: normal },
  integers: { takes: ['low', 'high'], gives: ['int', 'uint', 'bool', 'float'], sampler: integers },
  gamma: { takes: ['alpha', 'scale'], gives: ['float'], sampler: gamma },
  vonMises: { takes: ['mu', 'kappa'], gives: ['float'], sampler: vonMises },
};
