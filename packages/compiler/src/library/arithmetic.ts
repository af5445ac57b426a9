/** Signs, classes and the three kinds of division, for integers and floats. */
export const ARITHMETIC = /* js */ `
function sign_int(x) {
  return x > 0 ? castLike(x, 1) : x < 0 ? castLike(x, -1) : x;
}

function sign_float(x) {
  return x > 0 ? castLike(x, 1) : x < 0 ? castLike(x, -1) : abs(x);
}

function isNaN_float(x) {
  return x !== x;
}

function isFinite_float(x) {
  return abs(x) < Infinity;
}

function roundHalfUp_float(x) {
  const above = ceil(x);
  return above - 0.5 > x ? above - 1 : above;
}

// A GPU's division may be off in the last place, but floor(i / n) must be right where n divides i.
function divideWhole_float(x, y) {
  const quotient = x / y, whole = round(quotient);
  return whole * y === x ? whole : quotient;
}

function floorDivide_int(x, y) {
  const quotient = truncDivide(x, y);
  return y !== 0 && quotient * y !== x && x < 0 !== y < 0 ? quotient - 1 : quotient;
}

function remainder_int(x, y) {
  const rest = x % y;
  return rest !== 0 && rest < 0 !== y < 0 ? rest + y : rest;
}

// What is left of |x| / |y|, for |x| >= |y|, in units of y's last place. It is exact: long division of the digits,
// as many bits at a time as their integer has to spare.
function restDigits(x, y) {
  const a = unpacked(x), b = unpacked(y), step = byWidth(x, 8, 11);
  let rest = a.digits;
  for (let left = a.exponent - b.exponent; left >= 0; left -= step) {
    rest = (rest << castLike(rest, min(left, step))) % b.digits;
  }
  return rest;
}

function inLastPlaces(digits, y) {
  return castLike(y, digits) * 2 ** -fractionBits(y) * fromBits(castLike(digits, unpacked(y).exponent) << fractionBits(y));
}

function hasRest(x, y) {
  return isFinite(x) & (abs(y) > 0);
}

function fmodFrom(rest, x, y) {
  return !hasRest(x, y) ? NaN : abs(x) < abs(y) ? x : timesSign(inLastPlaces(rest, y), x);
}

function fmod_float(x, y) {
  return fmodFrom(restDigits(x, y), x, y);
}

// Whether the quotient is negative and not whole. The digits decide, as a GPU may take a tiny rest for zero.
function roundsDown(rest, x, y) {
  return (rest !== 0) & (isNegative(x) !== isNegative(y));
}

function remainder_float(x, y) {
  const rest = restDigits(x, y), wraps = roundsDown(rest, x, y);
  const magnitude = inLastPlaces(wraps ? unpacked(y).digits - rest : rest, y);
  return !hasRest(x, y) ? NaN : copysign(abs(x) < abs(y) ? (wraps ? x + y : x) : magnitude, y);
}

// x less its remainder is a multiple of y, so their quotient is whole but for rounding.
function floorDivide_float(x, y) {
  const rest = restDigits(x, y);
  const ratio = (y === 0 ? x : x - fmodFrom(rest, x, y)) / y;
  const quotient = roundsDown(rest, x, y) ? ratio - 1 : ratio;
  const below = floor(quotient), whole = quotient - below > 0.5 ? below + 1 : below;
  return whole === 0 ? timesSign(copysign(whole, x), y) : whole;
}

function pow_int(x, y) {
  if (y < 0) return abs(x) !== 1 ? castLike(x, 0) : y & 1 ? x : castLike(x, 1);
  let result = castLike(x, 1), base = x;
  for (let bits = y; bits > 0; bits >>= 1) {
    if (bits & 1) result *= base;
    base *= base;
  }
  return result;
}
`;
