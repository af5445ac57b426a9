/** The exponentials and the hyperbolic functions. */
export const EXPONENTIAL = /* js */ `
// e^r - 1 - r, for |r| up to ln(2) / 2.
function expRest(r) {
  return r * r * polynomial('exp', r);
}

// e^x = 2^k (1 + head + tail), where head is exact.
function expParts(x) {
  const [high, low] = parts('ln2', x);
  const k = round(x * Math.LOG2E);
  const head = x - k * high, rest = k * low;
  const r = head - rest;
  return { k, r, head, tail: expRest(r) - rest };
}

// Below this in magnitude, 2^k is a normal number.
function expLimit(x) {
  return byWidth(x, 87, 708);
}

// e^x = m 2^k
function expSplit(x) {
  const { k, r } = expParts(x);
  return { k, m: 1 + (r + expRest(r)) };
}

// e^x = m 2^k. The sum t rounds x / ln(2) to k, and has k + offset in its lowest bits.
function expRounded(x, offset) {
  const [high, low] = parts('ln2', x), shift = 3 * 2 ** (fractionBits(x) - 1) + offset;
  const t = fusable(x, Math.LOG2E) + shift, k = t - shift;
  const r = fusable(k, -low) + (fusable(k, -high) + x);
  return { k, m: 1 + (fusable(fusable(r, r), polynomial('exp', r)) + r), exponent: toBits(t) << fractionBits(x) };
}

function exp_float(x) {
  const { k, m, exponent } = expRounded(x, bias(x));
  let y = m * fromBits(exponent);
  if (toBits(abs(x)) > toBits(castLike(x, expLimit(x)))) y = scaled(m, k);
  return y;
}

// For a GPU, which takes a subnormal float32 for zero anyway, and is slowed by a branch.
function expFlushed_float32(x) {
  const { m, exponent } = expRounded(x, 0);
  const bits = toBits(x), least = toBits(float32(-87.33654)), greatest = int32(toBits(float32(88.72283)));
  const y = where(int32(bits) > greatest, max(bits, 0x7f800000), toBits(m) + exponent);
  return fromBits(where(bits > least, where(bits > 0xff800000, bits, 0), y));
}

// 2^x = m 2^k
function exp2Split(x) {
  const k = round(x), r = (x - k) * Math.LN2;
  return { k, m: 1 + (r + expRest(r)) };
}

function exp2_float(x) {
  const { k, m } = exp2Split(x);
  let y = m * twoTo(k);
  if (abs(x) > bias(x) - 2) y = scaled(m, k);
  return y;
}

function expm1Of({ k, head, tail }) {
  const scale = twoTo(k);
  return scale - 1 + scale * head + scale * tail;
}

function expm1_float(x) {
  const reduced = expParts(x);
  let y = expm1Of(reduced);
  if (abs(x) > expLimit(x)) y = x < 0 ? -1 : scaled(1 + (reduced.head + reduced.tail), reduced.k);
  return copysign(y, x);
}

function sinh_float(x) {
  const reduced = expParts(abs(x));
  const grown = expm1Of(reduced);
  let y = 0.5 * (grown + grown / (grown + 1));
  if (abs(x) > expLimit(x)) y = scaled(1 + (reduced.head + reduced.tail), reduced.k - 1);
  return timesSign(y, x);
}

function cosh_float(x) {
  const { k, m } = expSplit(abs(x));
  const half = m * twoTo(k - 1);
  let y = max(half + 0.25 / half, 1);
  if (abs(x) > expLimit(x)) y = scaled(m, k - 1);
  return y;
}

// An error in the reduced argument fades as k grows, and float32 holds ln(2) unusually well, so there one part is enough.
function tanh_float(x) {
  const twice = abs(x) + abs(x);
  const k = round(twice * Math.LOG2E);
  const r = twice - k * Math.LN2, scale = twoTo(k);
  const grown = byWidth(x, scale - 1 + scale * (r + expRest(r)), expm1Of(expParts(twice)));
  return timesSign(twice > byWidth(x, 18, 38) ? 1 : grown / (grown + 2), x);
}
`;
