/** The 32-bit integer operations that depend on the sign, or that WGSL spells as a call. */
export const INT32 = /* wgsl */ `
fn int32_div(a: u32, b: u32) -> u32 { return u32(i32(a) / i32(b)); }
fn int32_rem(a: u32, b: u32) -> u32 { return u32(i32(a) % i32(b)); }
fn int32_abs(a: u32) -> u32 { return u32(abs(i32(a))); }
fn int32_min(a: u32, b: u32) -> u32 { return u32(min(i32(a), i32(b))); }
fn int32_max(a: u32, b: u32) -> u32 { return u32(max(i32(a), i32(b))); }
fn int32_shr(a: u32, count: u32) -> u32 { return u32(i32(a) >> count); }
fn int32_lt(a: u32, b: u32) -> bool { return i32(a) < i32(b); }
fn int32_le(a: u32, b: u32) -> bool { return i32(a) <= i32(b); }

fn uint32_add(a: u32, b: u32) -> u32 { return a + b; }
fn uint32_sub(a: u32, b: u32) -> u32 { return a - b; }
fn uint32_mul(a: u32, b: u32) -> u32 { return a * b; }
fn uint32_div(a: u32, b: u32) -> u32 { return a / b; }
fn uint32_rem(a: u32, b: u32) -> u32 { return a % b; }
fn uint32_neg(a: u32) -> u32 { return 0u - a; }
fn uint32_abs(a: u32) -> u32 { return a; }
fn uint32_min(a: u32, b: u32) -> u32 { return min(a, b); }
fn uint32_max(a: u32, b: u32) -> u32 { return max(a, b); }
fn uint32_shl(a: u32, count: u32) -> u32 { return a << count; }
fn uint32_shr(a: u32, count: u32) -> u32 { return a >> count; }
fn uint32_clz(a: u32) -> u32 { return countLeadingZeros(a); }
fn uint32_eq(a: u32, b: u32) -> bool { return a == b; }
fn uint32_lt(a: u32, b: u32) -> bool { return a < b; }
fn uint32_le(a: u32, b: u32) -> bool { return a <= b; }

fn int32_to_int64(a: u32) -> vec2u { return vec2u(a, u32(i32(a) >> 31u)); }
fn uint32_to_int64(a: u32) -> vec2u { return vec2u(a, 0u); }
`;
