/** Powers and roots of floats. */
export const POWERS = /* js */ `
// log2(x) as high + low, with about ten bits more than a float has: pow multiplies its error by the result's exponent.
// With s = (m - 1) / (m + 1), 1.5 log(m) = 3 s + s^3 + ..., and both of those terms are carried in two parts.
function log2Parts(x) {
  const { m, e } = centredAny(x);
  const f = m - 1, inverse = 1 / (m + 1);
  const s = f * inverse, sHigh = upperHalf(s), fHigh = upperHalf(f);
  const sLow = (f - (sHigh + sHigh) - sHigh * fHigh - sHigh * (f - fHigh)) * inverse;
  const square = sHigh * sHigh, squareHigh = upperHalf(square), z = s * s;
  const linear = 3 * sHigh, cubic = sHigh * squareHigh;
  const rest = 3 * sLow * (1 + s * sHigh) + sHigh * (square - squareHigh) + s * z * z * polynomial('pow', z);
  const sumHigh = upperHalf(linear + cubic), sumLow = linear - sumHigh + cubic + rest;

  const [cHigh, cLow] = parts('twoThirdsLog2e', x);
  const head = sumHigh * cHigh, tail = sumLow * (cHigh + cLow) + sumHigh * cLow;
  const high = upperHalf(e + head + tail);
  return { high, low: head - (high - e) + tail };
}

// 2^(high + low). The error before the last rounding is so small that a result which a float holds comes out exactly.
function exp2OfParts(high, low) {
  const [lnHigh, lnLow] = parts('ln2', high);
  const k = round(abs(high) > 4096 ? high : high + low), fraction = high - k;
  const wHigh = upperHalf(fraction + low), wLow = fraction - wHigh + low;
  const head = wHigh * lnHigh, tail = wHigh * lnLow + wLow * Math.LN2;
  const sum = 1 + head;
  return scaled(sum + (head - (sum - 1) + (tail + expRest(head + tail))), k);
}

function pow_float(x, y) {
  if (y === 2) return x * x;
  const a = abs(x), yHigh = upperHalf(y);
  const { high, low } = log2Parts(a);
  let result = exp2OfParts(yHigh * high, (y - yHigh) * high + y * low);
  if (isNotPositiveFinite(x) | !isFinite(y)) {
    if (isNotPositiveFinite(a) | !isFinite(y)) {
      const limit = a > 1 === y > 0 ? castLike(x, Infinity) : 0;
      result = (y === 0) | (x === 1) ? 1 : isNaN(x) | isNaN(y) ? NaN : a === 1 ? 1 : limit;
    }
    const whole = floor(y) === y, odd = whole & (floor(0.5 * y) !== 0.5 * y);
    result = odd ? timesSign(result, x) : !whole & (x < 0) & isFinite(x) ? NaN : result;
  }
  return result;
}

function cbrt_float(x) {
  const { high, low } = log2Parts(abs(x));
  const third = upperHalf(high * (1 / 3));
  const root = exp2OfParts(third, (high - 3 * third + low) * (1 / 3));
  return isNotPositiveFinite(abs(x)) ? x : timesSign(root, x);
}

function rsqrt_float(x) {
  return 1 / sqrt(x);
}

// A GPU takes many steps to round a root and a quotient well, so this has neither. Halving the bits gives a guess
// with x guess^2 from 3/4 to 27/32. A line brings it within 7e-4, and a step of the third order does the rest.
function rsqrt_float32(x) {
  const guess = fromBits(0x5f200000 - (toBits(x) >> 1));
  const near = guess * (1.6819139 - 0.703952 * (x * guess * guess));
  const miss = 1 - x * near * near;
  let y = near + near * miss * (0.5 + 0.375 * miss);
  if (toBits(x) - 0x00800000 >= 0x7f000000) y = rsqrt_float(x);
  return y;
}

// A power of two that keeps the square of a number of this magnitude well inside the range, and its inverse.
function squareScale(magnitude) {
  const limit = byWidth(magnitude, 2 ** 40, 2 ** 400), step = byWidth(magnitude, 2 ** 90, 2 ** 700);
  const one = castLike(magnitude, 1), large = magnitude > limit, small = magnitude < 1 / limit;
  return { scale: large ? 1 / step : small ? step : one, undo: large ? step : small ? 1 / step : one };
}

function hypot_float(x, y) {
  const { scale, undo } = squareScale(abs(x) + abs(y));
  const a = x * scale, b = y * scale;
  const length = sqrt(a * a + b * b) * undo;
  return (abs(x) === Infinity) | (abs(y) === Infinity) ? Infinity : length;
}
`;
