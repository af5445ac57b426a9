import { seeded } from '../support/random.js';

/** The layout of each float dtype. `least` is the exponent of the smallest normal number. */
export const FORMATS = {
  float16: { array: Float32Array, fraction: 10, least: -14 },
  float32: { array: Float32Array, fraction: 23, least: -126 },
  float64: { array: Float64Array, fraction: 52, least: -1022 },
};

/** Where results overflow or underflow, where algorithms change course, and the worst cases of range reduction. */
const EDGES = [0, 0.5, 1, 2, 3, 9, 1000, 1e6, 1e-10, 87.2, 88.7, 89.4, 103, 708.2, 709.7, 710.4, 744, 252.89821];
const EXTREMES = [
  1.2e-38,
  1e-40,
  1e-310,
  3.4028234e38,
  Number.MAX_VALUE,
  16367173 * 2 ** 72,
  6381956970095103 * 2 ** 797,
];
const SPECIAL = [...[...EDGES, ...EXTREMES, Infinity].flatMap((x) => [x, -x]), NaN];

/** Arguments for a function: every combination of special values, then `count` drawn from the whole range. */
export function samples(name, arity, dtype, count) {
  const { array, fraction, least } = FORMATS[dtype];
  const random = seeded(1);
  const fine = () => random() + random() * 2 ** -32;
  const between = (low, high) => low + fine() * (high - low);
  const draws = [
    () => 2 ** between(least - fraction, 2 - least),
    () => 2 ** between(-12, 24),
    () => between(0, 1),
    () => between(0, 7),
    () => between(0, -0.75 * least),
    () => 1 + between(-1, 1) * 2 ** between(-fraction, 0),
    () => (Math.PI / 2) * Math.round(2 ** between(0, 24)),
  ];
  const draw = () => random.pick([1, -1]) * random.pick(draws)();
  const pair = () => {
    if (name !== 'pow' || random() < 0.2) return [draw(), draw()];
    // Most pairs would overflow, so the exponent is chosen for a result inside the range.
    const base = draw();
    const exponent = between(least, -least) / Math.log2(Math.abs(base));
    return [base, base < 0 ? Math.round(exponent) : exponent];
  };
  const rows = SPECIAL.flatMap((x) => (arity === 1 ? [[x]] : SPECIAL.map((y) => [x, y])));
  for (let i = 0; i < count; i++) rows.push(arity === 1 ? [draw()] : pair());
  return Array.from({ length: arity }, (_, i) => array.from(rows, (row) => row[i]));
}
