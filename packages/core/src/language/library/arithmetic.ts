/** Signs, classes and the three kinds of division, for integers and floats. */
export const ARITHMETIC = /* js */ `
function sign_int(x) {
  return x > 0 ? castLike(x, 1) : x < 0 ? castLike(x, -1) : x;
}

function sign_float(x) {
  return x > 0 ? castLike(x, 1) : x < 0 ? castLike(x, -1) : abs(x);
}

function copysign_float(x, y) {
  const sign = toBits(castLike(x, -0));
  return fromBits((toBits(x) & ~sign) | (toBits(y) & sign));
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

function floorDivide_int(x, y) {
  const quotient = truncDivide(x, y);
  return y !== 0 && quotient * y !== x && x < 0 !== y < 0 ? quotient - 1 : quotient;
}

function remainder_int(x, y) {
  const rest = x % y;
  return rest !== 0 && rest < 0 !== y < 0 ? rest + y : rest;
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
