/**
 * float32 as its bits. WGSL lets a driver assume that there are no NaNs, infinities or signed zeros, and reorder
 * arithmetic. So tests and comparisons work on the bits, and each result passes through an XOR with `uniforms.zero`,
 * which no compiler can see through.
 */
export const FLOAT32 = /* wgsl */ `
fn as_float(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn opaque(value: f32) -> u32 { return bitcast<u32>(value) ^ uniforms.zero; }
fn magnitude(bits: u32) -> u32 { return bits & 0x7fffffffu; }
fn signed_like(value: f32, model: u32) -> u32 { return opaque(value) | (model & 0x80000000u); }
fn rank(bits: u32) -> i32 { return select(i32(bits), -i32(magnitude(bits)), i32(bits) < 0); }
fn ordered(a: u32, b: u32) -> bool { return max(magnitude(a), magnitude(b)) <= 0x7f800000u; }

// Hardware with a true fused multiply-add divides and takes roots to within 2 ULP only, and one step on the exact
// residual rounds them right. Adapters without one run on processors, whose results are right as they are.
fn refined(estimate: u32, residual: f32, slope: f32) -> u32 {
  let probe = bitcast<f32>(0x3f800800u ^ uniforms.zero);
  let fuses = opaque(fma(probe, probe, -1.00048828125)) != 0u;
  let better = opaque(fma(residual, slope, bitcast<f32>(estimate)));
  return select(estimate, better, fuses & (magnitude(estimate) != 0u) & (magnitude(better) < 0x7f800000u));
}

fn float32_add(a: u32, b: u32) -> u32 { return opaque(bitcast<f32>(a) + bitcast<f32>(b)); }
fn float32_sub(a: u32, b: u32) -> u32 { return float32_add(a, float32_neg(b)); }
fn float32_mul(a: u32, b: u32) -> u32 { return opaque(bitcast<f32>(a) * bitcast<f32>(b)); }
fn float32_div(a: u32, b: u32) -> u32 {
  // A GPU multiplies by the reciprocal, and that of a divisor past 2^126 is flushed to zero.
  let huge = magnitude(b) > 0x7e000000u;
  let x = bitcast<f32>(select(a, opaque(bitcast<f32>(a) * 0.25), huge));
  let y = bitcast<f32>(select(b, opaque(bitcast<f32>(b) * 0.25), huge) ^ uniforms.zero);
  let quotient = opaque(x / y);
  return refined(quotient, bitcast<f32>(opaque(fma(-bitcast<f32>(quotient), y, x))), bitcast<f32>(opaque(1.0 / y)));
}
fn float32_sqrt(a: u32) -> u32 {
  let root = opaque(sqrt(bitcast<f32>(a)));
  let residual = bitcast<f32>(opaque(fma(-bitcast<f32>(root), bitcast<f32>(root), bitcast<f32>(a))));
  let found = refined(root, residual, bitcast<f32>(opaque(0.5 / bitcast<f32>(root))));
  return select(select(found, 0x7fc00000u, a > 0x7f800000u), a, (magnitude(a) == 0u) | (a == 0x7f800000u));
}
fn float32_neg(a: u32) -> u32 { return a ^ (0x80000000u ^ uniforms.zero); }
fn float32_abs(a: u32) -> u32 { return magnitude(a); }
fn float32_max(a: u32, b: u32) -> u32 {
  // As unsigned numbers, negative floats lie above positive ones, and each sign's NaNs above its infinity.
  let high = max(a, b);
  return select(min(a, b), high, i32(high) > -0x800000);
}
fn float32_min(a: u32, b: u32) -> u32 { return float32_max(a ^ 0x80000000u, b ^ 0x80000000u) ^ 0x80000000u; }
fn float32_floor(a: u32) -> u32 { return select(signed_like(floor(bitcast<f32>(a)), a), 0xbf800000u, a - 0x80000001u < 0x7fffffu); }
fn float32_ceil(a: u32) -> u32 { return select(signed_like(ceil(bitcast<f32>(a)), a), 0x3f800000u, a - 1u < 0x7fffffu); }
fn float32_trunc(a: u32) -> u32 { return signed_like(trunc(bitcast<f32>(a)), a); }
fn float32_nearest(a: u32) -> u32 { return signed_like(round(bitcast<f32>(a)), a); }
fn float32_eq(a: u32, b: u32) -> bool { return ((a == b) & (magnitude(a) <= 0x7f800000u)) | (magnitude(a | b) == 0u); }
fn float32_lt(a: u32, b: u32) -> bool { return (rank(a) < rank(b)) & ordered(a, b); }
fn float32_le(a: u32, b: u32) -> bool { return (rank(a) <= rank(b)) & ordered(a, b); }

fn float32_to_int32(a: u32) -> u32 {
  let limit = select(0x7fffffffu + (a >> 31u), 0u, magnitude(a) > 0x7f800000u);
  return select(limit, u32(i32(bitcast<f32>(a))), magnitude(a) < 0x4f000000u);
}
fn float32_to_uint32(a: u32) -> u32 {
  return select(select(0u, 0xffffffffu, a <= 0x7f800000u), u32(bitcast<f32>(a)), a < 0x4f800000u);
}
fn int32_to_float32(a: u32) -> u32 { return opaque(f32(i32(a))); }
fn uint32_to_float32(a: u32) -> u32 {
  // Halved, with the lost bit kept as a sticky one: not every adapter rounds a large unsigned number only once.
  let large = i32(a) < 0;
  return int32_to_float32(select(a, (a >> 1u) | (a & 1u), large)) + select(0u, 0x800000u, large);
}
fn uint64_to_float32(a: vec2u) -> u32 {
  let excess = 33u - min(leading_zeros(a), 33u);
  return int32_to_float32(shift_right_sticky(a, excess).x) + (excess << 23u);
}
fn int64_to_float32(a: vec2u) -> u32 { return uint64_to_float32(int64_abs(a)) | (a.y & 0x80000000u); }
`;
