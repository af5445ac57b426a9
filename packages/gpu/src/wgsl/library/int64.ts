/** 64-bit integers as vec2u(low, high). A shift in WGSL takes its count modulo 32. */
export const INT64 = /* wgsl */ `
fn is_zero(a: vec2u) -> bool { return (a.x | a.y) == 0u; }

fn shift_left(a: vec2u, count: u32) -> vec2u {
  let low = a.x << count;
  let high = (a.y << count) | ((a.x >> 1u) >> (31u - count));
  return select(vec2u(low, high), vec2u(0u, low), count >= 32u);
}

fn shift_right(a: vec2u, count: u32) -> vec2u {
  let high = a.y >> count;
  let low = (a.x >> count) | ((a.y << 1u) << (31u - count));
  return select(vec2u(low, high), vec2u(high, 0u), count >= 32u);
}

fn leading_zeros(a: vec2u) -> u32 {
  return countLeadingZeros(select(a.y, a.x, a.y == 0u)) + select(0u, 32u, a.y == 0u);
}

fn multiply_wide(a: u32, b: u32) -> vec2u {
  let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
  return vec2u(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

fn divide_wide(a: vec2u, b: vec2u) -> vec4u {
  if ((a.y | b.y) == 0u) { return vec4u(a.x / b.x, 0u, a.x % b.x, 0u); }
  var quotient = vec2u();
  var rest = a;
  for (var place = i32(leading_zeros(b)) - i32(leading_zeros(a)); place >= 0; place--) {
    let part = shift_left(b, u32(place));
    let fits = uint64_le(part, rest);
    rest = select(rest, uint64_sub(rest, part), fits);
    quotient = shift_left(quotient, 1u) | vec2u(u32(fits), 0u);
  }
  return vec4u(quotient, rest);
}

fn negate_if(a: vec2u, high: u32) -> vec2u { return select(a, uint64_neg(a), i32(high) < 0); }

fn uint64_add(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}
fn uint64_sub(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn uint64_mul(a: vec2u, b: vec2u) -> vec2u { return multiply_wide(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x); }
fn uint64_div(a: vec2u, b: vec2u) -> vec2u { return divide_wide(a, b).xy; }
fn uint64_rem(a: vec2u, b: vec2u) -> vec2u { return divide_wide(a, b).zw; }
fn uint64_neg(a: vec2u) -> vec2u { return uint64_sub(vec2u(), a); }
fn uint64_abs(a: vec2u) -> vec2u { return a; }
fn uint64_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, uint64_lt(b, a)); }
fn uint64_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, uint64_lt(a, b)); }
fn uint64_shl(a: vec2u, count: vec2u) -> vec2u { return shift_left(a, count.x); }
fn uint64_shr(a: vec2u, count: vec2u) -> vec2u { return shift_right(a, count.x); }
fn uint64_clz(a: vec2u) -> vec2u { return vec2u(leading_zeros(a), 0u); }
fn uint64_eq(a: vec2u, b: vec2u) -> bool { return all(a == b); }
fn uint64_lt(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn uint64_le(a: vec2u, b: vec2u) -> bool { return !uint64_lt(b, a); }

fn int64_div(a: vec2u, b: vec2u) -> vec2u { return negate_if(uint64_div(int64_abs(a), int64_abs(b)), a.y ^ b.y); }
fn int64_rem(a: vec2u, b: vec2u) -> vec2u { return negate_if(uint64_rem(int64_abs(a), int64_abs(b)), a.y); }
fn int64_abs(a: vec2u) -> vec2u { return negate_if(a, a.y); }
fn int64_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, int64_lt(b, a)); }
fn int64_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, int64_lt(a, b)); }
fn int64_shr(a: vec2u, count: vec2u) -> vec2u {
  let sign = vec2u(u32(i32(a.y) >> 31u));
  return shift_right(a ^ sign, count.x) ^ sign;
}
fn int64_lt(a: vec2u, b: vec2u) -> bool { return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y); }
fn int64_le(a: vec2u, b: vec2u) -> bool { return !int64_lt(b, a); }

fn int64_to_int32(a: vec2u) -> u32 { return a.x; }
`;
