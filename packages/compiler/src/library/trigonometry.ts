/** The circular functions and their inverses. */
export const TRIGONOMETRY = /* js */ `
// a = quadrant pi/2 + r + tail, for a >= 0, with |r| up to pi/4. Only the last two bits of quadrant count.
function quarterTurns(a) {
  const [first, second, third, fourth] = parts('halfPi', a);
  const k = round(a * (2 / PI));
  const exact = a - k * first - k * second, near = exact - k * third, r = near - k * fourth;
  let reduced = { quadrant: lowBits(k, 0), r, tail: exact - near - k * third + (near - r - k * fourth) };
  if ((a > byWidth(a, 6400, 6.5e6)) & isFinite(a)) reduced = manyQuarterTurns(a);
  return reduced;
}

// Payne and Hanek's reduction. The bits of 1 / (2 pi) that would only add whole turns are skipped,
// and the next ones are multiplied with a's digits, in integers, from the lowest word up.
function manyQuarterTurns(a) {
  const { exponent, digits } = unpacked(a);
  const offset = exponent + (32 - bias(a) - fractionBits(a)), shift = uint32(offset & 31);
  const count = byWidth(a, 3, 6);
  const lowDigits = uint64(uint32(digits)), highDigits = uint64(digits) >> 32;
  let upper = uint64(0), lower = uint64(0), carry = uint64(0), later = uint32(0);
  for (let j = int32(count); j >= 0; j--) {
    const word = turnWord((offset >> 5) + j, byWidth(a, 8, 39));
    const window = j < count ? uint64((word << shift) | (later >> (32 - shift))) : 0;
    const product = lowDigits * window + (carry & 0xffffffff);
    carry = (carry >> 32) + (product >> 32) + highDigits * window;
    lower = (lower >> 32) | (upper << 32);
    upper = (upper >> 32) | (product << 32);
    later = word;
  }

  // The signed fraction of a quarter turn, in units of 2^-64.
  const fraction = int64((upper << 2) | (lower >> 62)), high = upperHalf(castLike(a, fraction));
  const low = castLike(a, fraction - int64(high)) + castLike(a, lower << 2) * 2 ** -64;
  const [piHigh, piLow] = parts('quarterPi', a);
  const head = high * (piHigh * 2 ** -63), tail = high * (piLow * 2 ** -63) + low * (PI * 2 ** -65);
  const r = head + tail;
  return { quadrant: castLike(digits, (upper + (1 << 61)) >> 62), r, tail: head - r + tail };
}

// The sine of a reduced angle that is this many quarter turns on.
function sineOf({ quadrant, r }, turns) {
  const z = r * r, turned = quadrant + turns;
  const sine = r + r * z * polynomial('sin', z), cosine = 1 + z * (z * polynomial('cos', z) - 0.5);
  return fromBits(toBits(turned & 1 ? cosine : sine) ^ ((turned & 2) << byWidth(r, 30, 62)));
}

function sin_float(x) {
  return timesSign(sineOf(quarterTurns(abs(x)), 0), x);
}

function cos_float(x) {
  return sineOf(quarterTurns(abs(x)), 1);
}

function sinCos(x) {
  const reduced = quarterTurns(abs(x));
  return { sine: timesSign(sineOf(reduced, 0), x), cosine: sineOf(reduced, 1) };
}

function tan_float(x) {
  const { quadrant, r, tail } = quarterTurns(abs(x));
  const z = r * r;
  const tangent = r + (r * z * polynomial('tan', z) + tail * (1 + z));
  return timesSign(quadrant & 1 ? -1 / tangent : tangent, x);
}

// eighths pi/4 + head + tail
function fromEighths(eighths, head, tail) {
  const [high, low] = parts('quarterPi', head);
  return eighths * high + head + (eighths * low + tail);
}

// asin(|x|) is head + tail, or where far, pi/2 less that.
function asinParts(x) {
  const a = abs(x), far = a > 0.5;
  const z = far ? 0.5 - 0.5 * a : a * a, head = far ? 2 * sqrt(z) : a;
  return { far, head, tail: head * z * polynomial('asin', z) };
}

function asin_float(x) {
  const { far, head, tail } = asinParts(x);
  return timesSign(far ? fromEighths(castLike(x, 2), -head, -tail) : head + tail, x);
}

function acos_float(x) {
  const { far, head, tail } = asinParts(x);
  const eighths = far ? (x < 0 ? castLike(x, 4) : 0) : 2, sign = far ? x : -x;
  return fromEighths(eighths, timesSign(head, sign), timesSign(tail, sign));
}

// The angle of (run, rise), both at least 0 and not both 0 or infinite; or, if mirrored, that of (-run, rise).
function angleOf(rise, run, mirrored) {
  const steep = rise > run;
  const small = steep ? run : rise, large = steep ? rise : run;
  const diagonal = small + small > large;
  const t = (diagonal ? small - large : small) / (diagonal ? small + large : large), z = t * t;
  const near = castLike(t, diagonal), eighths = steep ? 2 - near : near;
  const head = steep !== mirrored ? -t : t;
  return fromEighths(mirrored ? 4 - eighths : eighths, head, head * z * polynomial('atan', z));
}

function atan_float(x) {
  return timesSign(angleOf(abs(x), castLike(x, 1), false), x);
}

function atan2_float(y, x) {
  let rise = abs(y), run = abs(x);
  const size = rise + run, large = byWidth(x, 2 ** 120, 2 ** 1020);
  if ((size > large) | (size < byWidth(x, 2 ** -60, 2 ** -1020))) {
    if ((rise === Infinity) | (run === Infinity)) [rise, run] = [castLike(x, rise === Infinity), castLike(x, run === Infinity)];
    else if (size > large) [rise, run] = [rise * 0.0625, run * 0.0625];
    else [rise, run] = [magnified(rise), (rise === 0) & (run === 0) ? 1 : magnified(run)];
  }
  return timesSign(angleOf(rise, run, isNegative(x)), y);
}

// A small x times 2^(bias + fractionBits - 1). A subnormal goes through its bits.
function magnified(x) {
  const bits = toBits(x), normal = bits >= 1 << fractionBits(x);
  return normal ? fromBits(bits + ((bias(x) + fractionBits(x) - 1) << fractionBits(x))) : castLike(x, bits);
}
`;
