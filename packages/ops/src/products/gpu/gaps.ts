// A gap in a factor, such as the padding of an image, is multiplied as a zero, and that makes NaN of an infinity.
// To leave gaps out in the main loop would slow every product. So a thread that finds a NaN sums that result again.
import { listed } from '@opyard/gpu';
import type { Product } from './shader.js';
import type { Tiling } from './tiling.js';

/** On the bits, since WGSL may assume that there is no NaN. */
const isNaN = (value: string) => `((bitcast<u32>(${value}) & 0x7fffffffu) > 0x7f800000u)`;

/** The end of the shader of a float32 product that assigns its results. Neither `b` nor `c` may be vectors. */
export function resumWithoutGaps(
  { a, b }: Product,
  { rows, columns, depth, threadRows, threadColumns }: Tiling,
): string {
  const [down, across] = [rows / threadRows, columns / threadColumns];
  const sums = listed((threadRows * threadColumns) / 4, (k) => `sum${k % threadRows}_${Math.floor(k / threadRows)}`);
  const elementOfA = !a.vector
    ? 'a_at(a_line(row, batch), a_term(first, within))'
    : a.dense === 'lines'
      ? 'a_at(a_line(row & ~3u, batch), a_term(first, within))[row & 3u]'
      : 'a_at(a_line(row, batch), a_term(first, within & ~3u))[within & 3u]';
  return /* wgsl */ `
    let total = ${sums.replaceAll(',', ' +')};
    if ${isNaN('total.x + total.y + total.z + total.w')} {
    for (var result = 0u; result < ${threadRows * threadColumns}u; result++) {
      let i = result / ${threadColumns}u;
      let j = result % ${threadColumns}u;
      let row = top + y * 4u + i / 4u * ${4 * down}u + i % 4u;
      let column = left + x + j / 4u * ${across}u + j % 4u * ${columns / 4}u;
      if (row >= uniforms.m || column >= uniforms.n) { continue; }
      let address = c_column(column, batch) + part * uniforms.c_part + row * uniforms.c_row;
      if (!${isNaN('c[address]')}) { continue; }
      let line = b_line(column, batch);
      var sum = 0.0;
      var k = begin;
      for (; k < end && !${isNaN('sum')}; k++) {
        let within = k % ${depth}u;
        let first = k - within;
        let term = b_term(first, within);
        if (${b.exists}(line, term)) { sum = fma(${elementOfA}, b_at(line, term), sum); }
      }
      // Stopped early, by a true NaN or by an adapter that bounds its loops, the result stays NaN.
      if (k == end) { c[address] = sum; }
    }
    }`;
}
