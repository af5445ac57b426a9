/**
 * IEEE 754 double precision in integer arithmetic, as vec2u(low, high): correctly rounded, with subnormals.
 * `Parts` stands for `digits * 2^(exponent - 1085)`, so digits whose top bit is bit 62 have the stored exponent.
 */
export const FLOAT64 = /* wgsl */ `
struct Parts { exponent: i32, digits: vec2u }

fn is_special(a: vec2u) -> bool { return (a.y & 0x7ff00000u) == 0x7ff00000u; }
fn is_nan(a: vec2u) -> bool { return (magnitude(a.y) | u32(a.x != 0u)) > 0x7ff00000u; }
fn is_nothing(a: vec2u) -> bool { return is_zero(float64_abs(a)); }
fn quiet_nan() -> vec2u { return vec2u(0u, 0x7ff80000u); }
fn with_sign(high: u32, sign: u32) -> vec2u { return vec2u(0u, high | (sign & 0x80000000u)); }

// The lowest bit of the result records whether any set bit was shifted out.
fn shift_right_sticky(a: vec2u, count: u32) -> vec2u {
  let kept = shift_right(a, min(count, 63u));
  return kept | vec2u(u32(any(shift_left(kept, min(count, 63u)) != a)), 0u);
}

fn unpack(a: vec2u) -> Parts {
  let exponent = (a.y >> 20u) & 0x7ffu;
  let digits = vec2u(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, exponent == 0u));
  return Parts(i32(max(exponent, 1u)), shift_left(digits, 10u));
}

fn normalized(a: Parts) -> Parts {
  let spare = leading_zeros(a.digits) - 1u;
  return Parts(a.exponent - i32(spare), shift_left(a.digits, spare));
}

// Rounds to nearest, ties to even. The digits are below 2^63.
fn pack(sign: u32, value: Parts) -> vec2u {
  var parts = normalized(value);
  if (parts.exponent < 1) { parts = Parts(1, shift_right_sticky(parts.digits, u32(1 - parts.exponent))); }
  let rounded = shift_right(uint64_add(parts.digits, vec2u(0x1ffu + ((parts.digits.x >> 10u) & 1u), 0u)), 10u);
  let finite = rounded + vec2u(0u, u32(parts.exponent - 1) << 20u);
  let bits = select(select(finite, vec2u(0u, 0x7ff00000u), parts.exponent > 0x7fe), vec2u(), is_zero(value.digits));
  return bits | with_sign(0u, sign);
}

fn float64_add(a: vec2u, b: vec2u) -> vec2u {
  let swap = uint64_lt(float64_abs(a), float64_abs(b));
  let large = select(a, b, swap);
  let small = select(b, a, swap);
  let opposed = i32(a.y ^ b.y) < 0;
  let x = unpack(large);
  let y = unpack(small);
  // Both are halved, which loses no bit and leaves room for the carry.
  let aligned = shift_right_sticky(y.digits, u32(x.exponent - y.exponent) + 1u);
  let digits = uint64_add(shift_right(x.digits, 1u), negate_if(aligned, a.y ^ b.y));
  let sum = pack(select(large.y, a.y & b.y, is_zero(digits)), Parts(x.exponent + 1, digits));
  return select(sum, select(large, quiet_nan(), is_special(small) & opposed), is_special(large));
}

fn float64_sub(a: vec2u, b: vec2u) -> vec2u { return float64_add(a, float64_neg(b)); }

fn float64_mul(a: vec2u, b: vec2u) -> vec2u {
  let x = normalized(unpack(a));
  let y = normalized(unpack(b));
  let low = multiply_wide(x.digits.x, y.digits.x);
  let crossed = uint64_add(multiply_wide(x.digits.x, y.digits.y), multiply_wide(x.digits.y, y.digits.x));
  let middle = uint64_add(crossed, vec2u(low.y, 0u));
  let high = uint64_add(multiply_wide(x.digits.y, y.digits.y), vec2u(middle.y, 0u));
  let digits = high | vec2u(u32((low.x | middle.x) != 0u), 0u);
  let product = pack(a.y ^ b.y, Parts(x.exponent + y.exponent - 1021, digits));
  let invalid = is_nan(a) | is_nan(b) | is_nothing(a) | is_nothing(b);
  return select(product, select(with_sign(0x7ff00000u, a.y ^ b.y), quiet_nan(), invalid), is_special(a) | is_special(b));
}

fn float64_div(a: vec2u, b: vec2u) -> vec2u {
  if (is_special(a) | is_special(b) | is_nothing(b)) {
    let invalid = is_nan(a) | is_nan(b) | all(float64_abs(a) == float64_abs(b));
    return select(with_sign(select(0x7ff00000u, 0u, is_special(b)), a.y ^ b.y), quiet_nan(), invalid);
  }
  let x = normalized(unpack(a));
  let y = normalized(unpack(b));
  let divisor = shift_right(y.digits, 10u);
  let inverse = 16384.0 / roughly(divisor);
  var rest = shift_right(x.digits, 10u);
  var digits = vec2u();
  // Long division, 14 bits a step. An estimate is the true digit or one less, so the rest stays below two divisors,
  // and is right even though the terms that give it wrap.
  for (var step = 0u; step < 4u + uniforms.zero; step++) {
    let digit = vec2u(u32(max(roughly(rest) * inverse - 0.125, 0.0)), 0u);
    rest = uint64_sub(shift_left(rest, 14u), uint64_mul(divisor, digit));
    digits = uint64_add(shift_left(digits, 14u), digit);
  }
  let short = uint64_le(divisor, rest);
  let inexact = !is_zero(rest) & any(rest != divisor);
  digits = shift_left(uint64_add(digits, vec2u(u32(short), 0u)), 1u) | vec2u(u32(inexact), 0u);
  return pack(a.y ^ b.y, Parts(x.exponent - y.exponent + 1028, digits));
}

fn roughly(a: vec2u) -> f32 { return f32(a.y) * 4294967296.0 + f32(a.x); }

fn float64_sqrt(a: vec2u) -> vec2u {
  if (is_nothing(a) | (a.y >= 0x7ff00000u)) { return select(quiet_nan(), a, is_nothing(a) | (i32(a.y) > 0)); }
  let x = normalized(unpack(a));
  let power = x.exponent - 1023;
  var pending = shift_left(x.digits, u32(power & 1));
  var root = vec2u();
  var rest = vec2u();
  // A bit of the root a step, from two bits of the radicand.
  for (var step = 0u; step < 56u + uniforms.zero; step++) {
    rest = shift_left(rest, 2u) | vec2u(pending.y >> 30u, 0u);
    pending = shift_left(pending, 2u);
    let trial = shift_left(root, 2u) | vec2u(1u, 0u);
    let fits = uint64_le(trial, rest);
    rest = select(rest, uint64_sub(rest, trial), fits);
    root = shift_left(root, 1u) | vec2u(u32(fits), 0u);
  }
  return pack(0u, Parts((power >> 1u) + 1030, root | vec2u(u32(!is_zero(rest)), 0u)));
}

fn float64_neg(a: vec2u) -> vec2u { return a ^ vec2u(0u, 0x80000000u); }
fn float64_abs(a: vec2u) -> vec2u { return vec2u(a.x, magnitude(a.y)); }
fn float64_max(a: vec2u, b: vec2u) -> vec2u {
  let high = uint64_max(a, b);
  return select(uint64_min(a, b), high, int64_lt(vec2u(0u, 0xfff00000u), high));
}
fn float64_min(a: vec2u, b: vec2u) -> vec2u { return float64_neg(float64_max(float64_neg(a), float64_neg(b))); }

fn rank64(a: vec2u) -> vec2u { return negate_if(float64_abs(a), a.y); }
fn float64_eq(a: vec2u, b: vec2u) -> bool { return (all(a == b) & !is_nan(a)) | is_nothing(a | b); }
fn float64_lt(a: vec2u, b: vec2u) -> bool { return int64_lt(rank64(a), rank64(b)) & !is_nan(a) & !is_nan(b); }
fn float64_le(a: vec2u, b: vec2u) -> bool { return int64_le(rank64(a), rank64(b)) & !is_nan(a) & !is_nan(b); }

// The bits below the point, for a magnitude of at least 1.
fn fraction_mask(a: vec2u) -> vec2u {
  return shift_right(vec2u(0xffffffffu, 0xfffffu), min((magnitude(a.y) >> 20u) - 1023u, 63u));
}

// Adds the bias and drops the fraction. A magnitude below 1 becomes 1 or 0 instead.
fn whole(a: vec2u, bias: vec2u, up: bool) -> vec2u {
  let small = with_sign(select(0u, 0x3ff00000u, up), a.y);
  return select(uint64_add(a, bias) & ~fraction_mask(a), small, magnitude(a.y) < 0x3ff00000u);
}
fn float64_trunc(a: vec2u) -> vec2u { return whole(a, vec2u(), false); }
fn float64_floor(a: vec2u) -> vec2u {
  let down = (i32(a.y) < 0) & !is_nothing(a);
  return whole(a, select(vec2u(), fraction_mask(a), down), down);
}
fn float64_ceil(a: vec2u) -> vec2u { return float64_neg(float64_floor(float64_neg(a))); }
fn float64_nearest(a: vec2u) -> vec2u {
  let mask = fraction_mask(a);
  let odd = !is_zero(a & uint64_add(mask, vec2u(1u, 0u))) & !is_zero(mask);
  let bias = uint64_add(shift_right(mask, 1u), vec2u(u32(odd), 0u));
  return whole(a, bias, uint64_lt(vec2u(0u, 0x3fe00000u), float64_abs(a)));
}

fn float32_to_float64(a: u32) -> vec2u {
  let exponent = magnitude(a) >> 23u;
  let spare = select(0u, countLeadingZeros(magnitude(a)) - 8u, exponent == 0u);
  let bits = magnitude(a) << spare;
  let rebias = select(select(896u - spare, 1792u, exponent == 255u), 0u, bits == 0u);
  return vec2u(bits << 29u, (bits >> 3u) + (rebias << 20u)) | with_sign(0u, a);
}

fn float64_to_float32(a: vec2u) -> u32 {
  let x = unpack(a);
  let exponent = max(x.exponent - 896, 1);
  let digits = shift_right_sticky(x.digits, u32(exponent - (x.exponent - 896)) + 32u).x;
  let finite = (u32(exponent - 1) << 23u) + ((digits + 0x3fu + ((digits >> 7u) & 1u)) >> 7u);
  return select(select(finite, 0x7f800000u, exponent > 254), 0x7fc00000u, is_nan(a)) | (a.y & 0x80000000u);
}

fn float64_to_uint64(a: vec2u) -> vec2u {
  let x = unpack(a);
  let value = select(shift_right(shift_left(x.digits, 1u), u32(1086 - x.exponent)), ~vec2u(), x.exponent > 1086);
  return select(value, vec2u(), (i32(a.y) < 0x3ff00000) | is_nan(a));
}
fn float64_to_int64(a: vec2u) -> vec2u {
  let limit = uint64_add(vec2u(0xffffffffu, 0x7fffffffu), vec2u(a.y >> 31u, 0u));
  return negate_if(uint64_min(float64_to_uint64(float64_abs(a)), limit), a.y);
}
fn float64_to_uint32(a: vec2u) -> u32 { return uint64_min(float64_to_uint64(a), vec2u(0xffffffffu, 0u)).x; }
fn float64_to_int32(a: vec2u) -> u32 {
  return negate_if(vec2u(min(float64_to_uint32(float64_abs(a)), 0x7fffffffu + (a.y >> 31u)), 0u), a.y).x;
}

fn uint64_to_float64(a: vec2u) -> vec2u {
  let excess = a.y >> 31u;
  return pack(0u, Parts(1085 + i32(excess), shift_right_sticky(a, excess)));
}
fn int64_to_float64(a: vec2u) -> vec2u { return uint64_to_float64(int64_abs(a)) | with_sign(0u, a.y); }
`;
