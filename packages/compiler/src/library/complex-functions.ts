/** The elementary functions of a complex number, with the branch cuts of C99. */
export const COMPLEX_FUNCTIONS = /* js */ `
function timesI(z) {
  return complex(-imag(z), real(z));
}

function overI(z) {
  return complex(imag(z), -real(z));
}

function abs_complex(z) {
  return hypot(real(z), imag(z));
}

function sign_complex(z) {
  const x = real(z), y = imag(z), { scale } = squareScale(abs(x) + abs(y));
  const a = x * scale, b = y * scale, length = sqrt(a * a + b * b);
  if (abs(x) === Infinity) return abs(y) === Infinity ? complex(x * 0, y * 0) : complex(sign(x), 0);
  if (abs(y) === Infinity) return complex(0, sign(y));
  return length === 0 ? complex(length, length) : complex(a / length, b / length);
}

function sqrt_complex(z) {
  const x = real(z), y = imag(z), { scale } = squareScale(abs(x) + abs(y));
  const a = abs(x) * scale, b = y * scale, root = byWidth(x, 2 ** 45, 2 ** 350);
  const undo = scale < 1 ? castLike(x, root) : scale > 1 ? 1 / root : 1;
  const major = sqrt(0.5 * (a + (a === Infinity ? a : sqrt(a * a + b * b)))) * undo;
  const minor = major === 0 ? 0 : abs(y) / (major + major);
  if (abs(y) === Infinity) return complex(abs(y), y);
  return x < 0 ? complex(minor, copysign(major, y)) : complex(major, copysign(minor, y));
}

function rsqrt_complex(z) {
  const root = sqrt(z), infinite = abs(real(root)) === Infinity || abs(imag(root)) === Infinity;
  if (root === 0) return complex(castLike(real(z), Infinity), -imag(root));
  return infinite ? complex(0, copysign(0, -imag(root))) : 1 / root;
}

// factor m 2^k, which may be finite though m 2^k is not. A zero factor stays zero.
function timesGrowth(factor, m, k) {
  const half = floor(0.5 * k), inRange = abs(k) <= 2 * bias(k) - 4;
  const first = inRange ? m * twoTo(half) : k < 0 ? 0 : abs(k) * Infinity;
  const product = factor * first * (inRange ? twoTo(k - half) : 1);
  return factor === 0 ? factor : product;
}

// m 2^k (cos(angle) + i sin(angle)), where m 2^k is a power whose exponent is x.
function fromPolar(x, { k, m }, angle) {
  const { sine, cosine } = sinCos(angle);
  const w = complex(timesGrowth(cosine, m, k), timesGrowth(sine, m, k));
  if (isFinite(angle) | (abs(x) !== Infinity)) return w;
  return x < 0 ? castLike(w, 0) : complex(x, NaN);
}

function exp_complex(z) {
  return fromPolar(real(z), expSplit(real(z)), imag(z));
}

function exp2_complex(z) {
  return fromPolar(real(z), exp2Split(real(z)), imag(z) * Math.LN2);
}

function expm1_complex(z) {
  const x = real(z), { k, m } = expSplit(x), { sine, cosine } = sinCos(imag(z));
  const fall = cosine > 0 ? (sine * sine) / (1 + cosine) : 1 - cosine;
  return complex(x > 40 ? timesGrowth(cosine, m, k) : expm1(x) * cosine - fall, timesGrowth(sine, m, k));
}

// cosh(x) and |sinh(x)|, both over 2^k.
function hyperbolicParts(x) {
  const reduced = expParts(abs(x)), grown = expm1Of(reduced), large = abs(x) > 20;
  const m = 1 + (reduced.head + reduced.tail), inverse = 1 / (grown + 1);
  const even = large ? m : 0.5 * (grown + 1 + inverse), odd = large ? m : 0.5 * (grown + grown * inverse);
  return { even, odd, k: large ? reduced.k - 1 : 0 };
}

function sinh_complex(z) {
  const x = real(z), { even, odd, k } = hyperbolicParts(x), { sine, cosine } = sinCos(imag(z));
  const re = isNaN(cosine) & ((x === 0) | !isFinite(x)) ? (x === 0 ? x : abs(x)) : timesSign(timesGrowth(cosine, odd, k), x);
  return complex(re, timesGrowth(sine, even, k));
}

function cosh_complex(z) {
  const x = real(z), { even, odd, k } = hyperbolicParts(x), { sine, cosine } = sinCos(imag(z));
  const re = isNaN(cosine) & !isFinite(x) ? abs(x) : timesGrowth(cosine, even, k);
  return complex(re, isNaN(sine) & (x === 0) ? x : timesSign(timesGrowth(sine, odd, k), x));
}

function tanh_complex(z) {
  const x = real(z), { even, odd, k } = hyperbolicParts(x), { sine, cosine } = sinCos(imag(z));
  const divisor = odd * odd + (k > 0 ? 0 : cosine * cosine);
  const re = (k > 0) & (isFinite(imag(z)) | !isFinite(x)) ? 1 : x === 0 ? x : isNaN(sine) ? NaN : (even * odd) / divisor;
  const im = timesGrowth(sine * cosine, 1 / divisor, -2 * k);
  return complex(copysign(re, x), (sine === 0) | (abs(x) === Infinity) ? copysign(0, isNaN(sine) ? imag(z) : sine * cosine) : im);
}

function sin_complex(z) {
  return overI(sinh(timesI(z)));
}

function cos_complex(z) {
  return cosh(timesI(z));
}

function tan_complex(z) {
  return overI(tanh(timesI(z)));
}

// log(x + iy). Near the unit circle the real part comes from excess = x^2 + y^2 - 1, which the caller knows better.
function logWithExcess(x, y, excess) {
  const { scale } = squareScale(abs(x) + abs(y)), a = x * scale, b = y * scale;
  const square = (abs(x) === Infinity) | (abs(y) === Infinity) ? Infinity : a * a + b * b;
  const { m, e } = centred(square), step = byWidth(x, 180, 1400);
  const exponent = scale < 1 ? e + step : scale > 1 ? e - step : e;
  return complex(0.5 * withLogLimits(square, logOf(exponent === 0 ? excess : m - 1, exponent)), atan2(y, x));
}

function log_complex(z) {
  const x = real(z), y = imag(z), large = max(abs(x), abs(y)), small = min(abs(x), abs(y));
  return logWithExcess(x, y, (large - 1) * (large + 1) + small * small);
}

function log1p_complex(z) {
  const x = real(z), y = imag(z);
  return logWithExcess(1 + x, y, x * (2 + x) + y * y);
}

function log2_complex(z) {
  const w = log(z);
  return complex(real(w) * Math.LOG2E, imag(w) * Math.LOG2E);
}

function log10_complex(z) {
  const w = log(z);
  return complex(real(w) * Math.LOG10E, imag(w) * Math.LOG10E);
}

// As in NumPy, small whole powers are products.
function pow_complex(z, w) {
  const n = real(w);
  if (w === 0) return castLike(z, 1);
  if (z === 0) return n > 0 ? castLike(z, 0) : complex(castLike(n, NaN), NaN);
  if ((imag(w) !== 0) | (floor(n) !== n) | (abs(n) >= 100)) return exp(w * log(z));
  let result = z, base = z;
  for (let bits = int32(abs(n)) - 1; bits > 0; bits >>= 1) {
    if (bits & 1) result *= base;
    base *= base;
  }
  return n < 0 ? 1 / result : result;
}

// Kahan's formulas for asin and acos, from sqrt(1 - z) and sqrt(1 + z), in which nothing cancels.
function inverseSineParts(z) {
  const x = real(z), y = imag(z), far = (abs(x) > squareLimit(x)) | (abs(y) > squareLimit(x));
  const below = sqrt(complex(1 - x, -y)), above = sqrt(complex(1 + x, y));
  const height = asinh(far ? hypot(0.5 * x, 0.5 * y) : real(below) * imag(above) - imag(below) * real(above));
  return { far, below, above, height: copysign(far ? height + Math.LN2 : height, y) };
}

function asin_complex(z) {
  const { far, below, above, height } = inverseSineParts(z), x = real(z);
  const run = far ? abs(imag(z)) : real(below) * real(above) - imag(below) * imag(above);
  return complex(x === 0 ? x : atan2(x, run), height);
}

function acos_complex(z) {
  const { far, below, above, height } = inverseSineParts(z);
  const angle = atan2(far ? abs(imag(z)) : real(below), far ? real(z) : real(above));
  return complex(real(z) === 0 ? PI / 2 : far ? angle : 2 * angle, -height);
}

function asinh_complex(z) {
  return overI(asin(timesI(z)));
}

function acosh_complex(z) {
  const w = acos(z);
  return complex(abs(imag(w)), copysign(real(w), imag(z)));
}

function atanh_complex(z) {
  const x = real(z), y = imag(z), a = abs(x), limit = byWidth(x, 2 ** 30, 2 ** 250);
  if ((a > limit) | (abs(y) > limit)) {
    const length = hypot(0.25 * x, 0.25 * y);
    return complex(length === Infinity ? copysign(0, x) : 0.0625 * x / length / length, isNaN(y) | (isNaN(x) & isFinite(y)) ? NaN : copysign(PI / 2, y));
  }
  // Beside a pole y^2 would underflow, so there the root of the ratio takes its place.
  const pole = (a === 1) & (abs(y) < 1 / limit);
  const re = log1p(pole ? 2 / abs(y) : (4 * a) / ((1 - a) * (1 - a) + y * y)) * (pole ? castLike(x, 0.5) : 0.25);
  return complex(x === 0 ? x : copysign(re, x), 0.5 * atan2(2 * y, (1 - a) * (1 + a) - y * y));
}

function atan_complex(z) {
  return overI(atanh(timesI(z)));
}
`;
