/** The error functions, and the logarithm of the gamma function. */
export const SPECIAL = /* js */ `
// This has no branch, division or exponential, so that it keeps up with a GPU's memory. The fourth root of erfc is
// 1 - v / 64 for a polynomial v, which is squared twice without the 1 that would swallow a small argument: erfc's
// square root is 1 - w / 32. Both are 16 times too large, since a GPU may drop a rest that is subnormal.
function erf_float32(x) {
  const a = min(abs(x), 4), z = a * a, head = 16 * a;
  const rest = head * (0.12837917 + a * (polynomial('erfRootEven', z) + a * polynomial('erfRootOdd', z)));
  const v = head + rest, w = head + (rest + v * v * (-1 / 128));
  return (w + w * w * (-1 / 64)) * timesSign(float32(1 / 16), x);
}

function erf_float64(x) {
  const a = abs(x);
  let y = a * (1 + polynomial('erf', a * a));
  if (a > 1) {
    const { k, m } = expSplit(polynomial('erfc', a - 1));
    y = a > 6 ? 1 : 1 - m * twoTo(k);
  }
  return timesSign(y, x);
}

// erfc(a) = e^(-a^2) (1 + rest) / (1 + 2 a), where rest stays between 0 and 0.3. An error in the exponent is as large
// a relative one in the result, so most of the square is kept apart, and exact.
function erfc_float(x) {
  const a = min(abs(x), byWidth(x, 10.25, 28)), u = a / (a + 4), aHigh = upperHalf(a);
  const head = -(aHigh * aHigh), tail = (aHigh - a) * (a + aHigh);
  const [high, low] = parts('ln2', x);
  const k = round((head + tail) * Math.LOG2E), r = head - k * high + (tail - k * low);
  const grown = r + expRest(r), rest = u * polynomial('erfcRest', u - 0.5);
  const y = scaled((1 + (grown + (rest + grown * rest))) / (a + 0.5), k - 1);
  return x < 0 ? 2 - y : y;
}

// From 1 to 3 it is a polynomial times its zeros, and beyond that Stirling's series. Below 1, gamma(a) is
// gamma(1 + a) / a, and for a negative x, |gamma(x)| is pi / |sin(pi x) gamma(1 - x)|.
function lgamma_float(x) {
  const a = abs(x), small = a < 1;
  const { m, e } = centredAny(a), [high, low] = parts('ln2', x);
  const f = m - 1, logTail = logRest(f) + e * low, logA = e * high + (f + logTail);
  const pastOne = small ? a : a - 1, pastTwo = small ? a - 1 : a - 2;
  let usual = pastOne * pastTwo * polynomial('lgamma', pastTwo);
  if (a > 3) {
    const inverse = 1 / a, series = inverse * polynomial('stirling', inverse * inverse);
    usual = (a - 0.5) * (e * high - 1 + f + logTail) + (0.4189385332046728 + series);
  }
  // At 1 the product is -0.
  let y = usual - (small ? logA : -0);
  if (x <= 0) {
    const gap = abs(a - round(a)), z = gap * gap;
    y = gap > 0 ? -(log(gap) + (z * polynomial('logSinc', z) + (small ? usual : usual + logA))) : Infinity;
  }
  return y;
}
`;
