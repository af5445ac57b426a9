/** Logarithms and the inverse hyperbolic functions. */
export const LOGARITHMS = /* js */ `
// log(1 + f) - f, for 1 + f between sqrt(1/2) and sqrt(2). With s = f / (2 + f), log(1 + f) = 2 atanh(s).
function logRest(f) {
  const s = f / (2 + f), z = s * s;
  return s * (z * polynomial('log', z) - f);
}

// log((1 + f) 2^e)
function logOf(f, e) {
  const [high, low] = parts('ln2', f);
  return e * high + (f + (logRest(f) + e * low));
}

// A logarithm of x, from what it is for a positive finite x.
function withLogLimits(x, usual) {
  let y = usual;
  if (isNotPositiveFinite(x)) y = x === 0 ? -Infinity : x < 0 ? NaN : x;
  return y;
}

function log_float(x) {
  const { m, e } = centredAny(x);
  return withLogLimits(x, logOf(m - 1, e));
}

function log2_float(x) {
  const { m, e } = centredAny(x);
  const f = m - 1;
  return withLogLimits(x, e + (f + logRest(f)) * Math.LOG2E);
}

// The leading products are exact, so that a power of ten gives a whole number.
function log10_float(x) {
  const { m, e } = centredAny(x);
  const [twoHigh, twoLow] = parts('log10of2', x), [high, low] = parts('log10e', x);
  const f = m - 1, head = upperHalf(f);
  const tail = (f - head + logRest(f)) * Math.LOG10E + head * low + e * twoLow;
  return withLogLimits(x, e * twoHigh + (head * high + tail));
}

function log1p_float(x) {
  const sum = 1 + x;
  const { m, e } = centred(sum);
  const lost = e < 64 ? (x - (sum - 1)) * twoTo(-e) : 0;
  return copysign(withLogLimits(sum, logOf(m - 1 + lost, e)), x);
}

// Past this, x^2 + 1 is x^2.
function squareLimit(x) {
  return byWidth(x, 2 ** 13, 2 ** 28);
}

function asinh_float(x) {
  const a = abs(x), large = a > squareLimit(x);
  const y = log1p(large ? a : a + (a * a) / (1 + sqrt(1 + a * a)));
  return timesSign(large ? y + (Math.LN2 - 1 / a) : y, x);
}

function acosh_float(x) {
  const t = x - 1, large = x > squareLimit(x);
  const y = log1p(large ? t : t + sqrt(t * (x + 1)));
  return x < 1 ? NaN : large ? y + Math.LN2 : y;
}

function atanh_float(x) {
  const a = abs(x), twice = a + a;
  const ratio = (a < 0.5 ? twice * a : twice) / (1 - a);
  return a > 1 ? NaN : timesSign(0.5 * log1p(a < 0.5 ? twice + ratio : ratio), x);
}
`;
