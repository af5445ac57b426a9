// Every total is an integer, so atomics give the same bits in any order. Floats are summed in 96-bit fixed point, scaled
// by their region's greatest magnitude, which an earlier dispatch finds: what is dropped is 2^-62 of that.
import { bytesOf, kernel, kindOf, type DType } from '@opyard/core';
import { perThread, threadLaunch } from '@opyard/gpu';
import { Generate, Map } from '../../primitives/functions.js';
import { asVolume } from '../image.js';
import { LabelStatistics } from '../functions.js';
import { keysOf } from '../keys.js';
import { STRAY_LABEL, labelsAsInt32, labelsUpTo } from '../statistics.js';

/** The words of a region's row. LOW is inverted, so that it too starts at zero. SUM has three, and PLACE two an axis. */
const [AREA, LOW, HIGH, SUM, PLACE, COLUMNS] = [0, 1, 2, 3, 6, 12];
/** A thread walks this far down a column, and touches the table only where the region changes. */
const ROWS = 64;
/** At worst, each pixel is a region of its own, and goes to the table by atomics. */
const PIXEL_WORK = 512;
/** How far a float's 24 bits are shifted up when its exponent is its region's greatest. */
const HEADROOM = 39;

/** A shader that folds pixels into `Totals` by `include`, and hands them to `flush`. */
const walk = (definitions: string) => /* wgsl */ `${definitions}
${perThread(`
  let x = thread % uniforms.width;
  let top = (thread / uniforms.width) * ${ROWS};
  var totals: Totals;
  var region = 0u;
  for (var row = top; row < min(top + ${ROWS}, uniforms.rows); row++) {
    let i = row * uniforms.width + x;
    let label = u32(labels[i]);
    if (label == 0) { continue; }
    if (label > uniforms.count) { fail_with(0, vec2u(label, 0)); return; }
    if (label != region) {
      if (region != 0) { flush((region - 1) * ${COLUMNS}, totals, x); }
      region = label;
      totals = begin((region - 1) * ${COLUMNS});
    }
    include(&totals, u32(keys[i]), row);
  }
  if (region != 0) { flush((region - 1) * ${COLUMNS}, totals, x); }`)}`;

/** What to XOR a key with for it to be ordered as an unsigned number. */
const biasOf = (dtype: DType) => (dtype === 'uint32' ? 0 : 2 ** 31);

const EXTREMES = walk(/* wgsl */ `
struct Totals { low: u32, high: u32 }
fn begin(at: u32) -> Totals { return Totals(0, 0); }
fn include(totals: ptr<function, Totals>, key: u32, row: u32) {
  *totals = Totals(max(totals.low, ~key ^ uniforms.bias), max(totals.high, key ^ uniforms.bias));
}
fn flush(at: u32, totals: Totals, x: u32) {
  if (totals.low > atomicLoad(&table[at + ${LOW}])) { atomicMax(&table[at + ${LOW}], totals.low); }
  if (totals.high > atomicLoad(&table[at + ${HIGH}])) { atomicMax(&table[at + ${HIGH}], totals.high); }
}`);

const FIXED = {
  float: /* wgsl */ `
    let magnitude = select(key, ~key, i32(key) < 0);
    let digits = (magnitude & 0x7fffff) | select(0u, 0x800000, magnitude >= 0x800000);
    let shift = ${HEADROOM} + i32(exponent_of(key)) - i32(top);
    var value = vec3u(digits >> u32(clamp(-shift, 0, 31)), 0, 0);
    if (shift >= 32) { value = vec3u(0, digits << u32(shift - 32), 0); }
    else if (shift > 0) { value = vec3u(digits << u32(shift), digits >> u32(32 - shift), 0); }
    return select(value, plus(~value, vec3u(1, 0, 0)), i32(key) < 0);`,
  integer: 'return vec3u(key, vec2u(u32(i32(key & uniforms.bias) >> 31)));',
};

const sumsOf = (fixed: string) =>
  walk(/* wgsl */ `
struct Totals { area: u32, top: u32, sum: vec3u, z: vec3u, y: vec3u }
fn plus(a: vec3u, b: vec3u) -> vec3u {
  let sum = a + b;
  let middle = sum.y + u32(sum.x < a.x);
  return vec3u(sum.x, middle, sum.z + u32(sum.y < a.y || middle < sum.y));
}
fn exponent_of(key: u32) -> u32 { return max(select(key, ~key, i32(key) < 0) >> 23, 1); }
fn fixed(key: u32, top: u32) -> vec3u { ${fixed} }
fn begin(at: u32) -> Totals {
  let low = ~atomicLoad(&table[at + ${LOW}]) ^ uniforms.bias;
  let high = atomicLoad(&table[at + ${HIGH}]) ^ uniforms.bias;
  return Totals(0, max(exponent_of(low), exponent_of(high)), vec3u(), vec3u(), vec3u());
}
fn include(totals: ptr<function, Totals>, key: u32, row: u32) {
  totals.area++;
  totals.sum = plus(totals.sum, fixed(key, totals.top));
  totals.z = plus(totals.z, vec3u(row / uniforms.height, 0, 0));
  totals.y = plus(totals.y, vec3u(row % uniforms.height, 0, 0));
}
/** Adds to a number of several words. Whoever makes a word wrap carries into the next. */
fn add(at: u32, words: u32, value: vec3u) {
  var rest = value;
  for (var i = 0u; i < words; i++) {
    var carry = 0u;
    if (rest.x != 0) { carry = u32(atomicAdd(&table[at + i], rest.x) > ~rest.x); }
    rest = plus(vec3u(rest.yz, 0), vec3u(carry, 0, 0));
  }
}
fn flush(at: u32, totals: Totals, x: u32) {
  atomicAdd(&table[at + ${AREA}], totals.area);
  add(at + ${SUM}, 3, totals.sum);
  add(at + ${PLACE}, 2, totals.z);
  add(at + ${PLACE + 2}, 2, totals.y);
  let high = (x >> 16) * totals.area;
  add(at + ${PLACE + 4}, 2, plus(vec3u((x & 0xffff) * totals.area, 0, 0), vec3u(high << 16, high >> 16, 0)));
}`);

const SUMS = { float: sumsOf(FIXED.float), integer: sumsOf(FIXED.integer) };

const WORDS = 'const word = (column) => input1.at(input2[0], column);';
const PAIR = 'const pair = (column) => uint64(word(column)) | (uint64(word(column + 1)) << 32);';

/** From the table to area, mean, min and max. */
function summaryOf(dtype: DType): string {
  const float = kindOf(dtype) === 'float';
  const scaled = /* js */ `
    const exponent = (x) => int64(max(toBits(abs(float32(x))) >> 23, 1));
    const unit = fromBits((max(exponent(low), exponent(high)) + ${1023 - 150 - HEADROOM}) << 52);
    if (isNaN(high)) return [area, float32(high), high, high];
    if (!isFinite(low) || !isFinite(high)) return [area, float32(low) + float32(high), low, high];`;
  return /* js */ `${WORDS}${PAIR}
    const area = int64(word(${AREA}));
    if (area === 0) return [area, float32(NaN), ${dtype}(0), ${dtype}(0)];
    const [low, high] = [value(~word(${LOW})), value(word(${HIGH}))];
    ${float ? scaled : 'const unit = 1;'}
    const sum = float64(int64(pair(${SUM + 1}))) * 4294967296 + float64(word(${SUM}));
    return [area, float32((sum * unit) / area), low, high];`;
}

/** LabelStatistics for images of up to 32 bits. */
export const statisticsKernel = kernel(LabelStatistics, 'gpu', {
  name: 'wgsl-atomics',
  handles: { wholeOutput: true },
  accepts: ([, image], { count }) =>
    (bytesOf(image.dtype) <= 4 && image.size > 0 && count > 0) || 'it needs pixels of up to 32 bits, and a region',
  calc(inputs, outputs, { config: { count }, dispatch, empty, call, calc }) {
    const { dtype, shape, tensor } = inputs.at(1);
    const { functions, dtype: keyType } = keysOf(dtype);
    const [keys] = call(Map, [tensor], { code: { kernel: 'return keyOf(input1);', functions } });
    const table = empty([count, COLUMNS], 'uint32');
    const [depth, height, width] = asVolume(shape);
    const [rows, bias] = [depth * height, biasOf(dtype)];
    const refuse = (bits: bigint) => {
      const label = BigInt.asIntN(32, bits);
      // -1 also stands for any label that int32 cannot hold.
      const narrowed = inputs.at(0).dtype !== 'int32' && bytesOf(inputs.at(0).dtype) >= 4;
      return label === -1n && narrowed ? STRAY_LABEL : labelsUpTo(count).refuse(label);
    };
    const common = {
      ...threadLaunch(width * Math.ceil(rows / ROWS), Math.min(rows, ROWS) * PIXEL_WORK, {
        width,
        height,
        rows,
        count,
        bias,
      }),
      buffers: { labels: labelsAsInt32(inputs.at(0).tensor, call), keys: keys!, table },
      types: { table: 'atomic<u32>' },
      readOnly: ['labels', 'keys'],
      checks: [refuse],
    };
    dispatch({ ...common, wgsl: EXTREMES });
    dispatch({ ...common, wgsl: SUMS[kindOf(dtype) === 'float' ? 'float' : 'integer'] });

    const value = `function value(word) { return valueOf(${keyType}(word ^ ${bias})); }`;
    const summary = { kernel: summaryOf(dtype), functions: `${functions}\n${value}` };
    calc(Generate, [table], outputs.all.slice(0, 4), { shape: [count], code: summary });
    const centroid = `${WORDS}${PAIR} return float32(pair(first + 2 * input2[1]) / word(${AREA}));`;
    const constants = { first: COLUMNS - 2 * shape.length };
    calc(Generate, [table], [outputs.at(4)], { shape: [count, shape.length], constants, code: { kernel: centroid } });
  },
});
