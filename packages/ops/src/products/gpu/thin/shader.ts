// A few rows `a` times weights `b`. A thread keeps the sums of some columns for all rows, over every so manyth step of
// the terms. Then the threads that share those columns add up their sums in workgroup memory.
import { listed, times } from '@opyard/gpu';
import type { Stored } from '../../thin.js';
import { CONVERSIONS, numberIn, type Format } from './weights.js';

/** The buffers of a product of codes, beside `a` and `b`. */
export const TABLES = ['scales', 'zeros'];

/** How a product is dealt out. A workgroup has `slots` sets of `columns` columns, and `lanes` threads for each set. */
export interface Division {
  readonly rows: number;
  readonly columns: number;
  readonly slots: number;
  readonly lanes: number;
}

/** With a division, all that the shader's text depends on. */
export interface ThinProduct {
  readonly format: Format;
  /** Whether an element holds weights of one sum, or one weight of each of a thread's columns. */
  readonly isAlong: boolean;
  /** For codes: the dtypes of their scales, and of their zeros if they have those. */
  readonly tables?: readonly Stored[];
  readonly add: boolean;
}

const columnAt = (j: number) => `min(first + ${j}u, uniforms.n - 1u)`;

/** What a thread loads of the weights for one step, as names and expressions. */
function loadsOf({ isAlong, tables = [] }: ThinProduct, columns: number, step: string): [string, string][] {
  const each = (count: number, name: string, load: (i: number) => string) =>
    Array.from({ length: count }, (_, i): [string, string] => [name + i, load(i)]);
  if (!isAlong)
    return each(
      4,
      'element',
      (k) => `b[uniforms.b_offset + ${columnAt(0)} / ${columns}u + (4u * ${step} + ${k}u) * uniforms.b_stride]`,
    );
  return [
    ...each(columns, 'element', (j) => `b[uniforms.b_offset + ${columnAt(j)} * uniforms.b_stride + ${step}]`),
    ...tables.flatMap((dtype, i) => {
      const name = TABLES[i]!;
      const at = (j: number) =>
        `uniforms.${name}_offset + ${columnAt(j)} * uniforms.blocks + ${step} / uniforms.block_steps`;
      return each(columns, name, (j) => numberIn(name, dtype, at(j)));
    }),
  ];
}

/** Statements that convert what was loaded, and hand `use` the weights of each column in fours. */
function eachColumn(
  { format, isAlong, tables }: ThinProduct,
  columns: number,
  use: (j: number, fours: string[]) => string,
) {
  const firsts = ([0, 4] as const).slice(0, format.count / 4);
  if (!isAlong) {
    return `${times(4, (k) => times(firsts.length, (q) => `let weights${k}_${q} = ${format.four(`element${k}`, firsts[q]!)};`))}
      ${times(columns, (j) => use(j, [`vec4(${listed(4, (k) => `weights${k}_${j >> 2}[${j & 3}]`)})`]))}`;
  }
  const less = (four: string, j: number) =>
    tables?.[1] ? `bitcast<vec4f>(bitcast<vec4u>(${four}) ^ vec4(uniforms.nought)) - zeros${j}` : four;
  return times(columns, (j) =>
    use(
      j,
      firsts.map((first) => less(format.four(`element${j}`, first), j)),
    ),
  );
}

/** The shader. Rows and columns past the edge repeat the last one, and are never stored. */
export function thinShader(product: ThinProduct, { rows, columns, slots, lanes }: Division): string {
  const { format, isAlong, tables, add } = product;
  const [threads, depth] = [slots * lanes, isAlong ? format.count / 4 : 1];
  const share = threads / columns;
  // Codes take so long to convert that it pays to have the next step's on their way meanwhile.
  const ahead = (step: string, keyword: string) =>
    loadsOf(product, columns, `min(${step}, uniforms.steps - 1u)`).map(([name, load]) =>
      tables ? `${keyword} next_${name} = ${load};` : '',
    );
  const loads = loadsOf(product, columns, 'step').map(
    ([name, load]) => `let ${name} = ${tables ? `next_${name}` : load};`,
  );
  const multiply = (j: number, fours: string[]) => `{
    ${times(depth, (q) => `let w${q} = ${fours[q]};`)}
    ${times(rows, (i) => {
      const sum = `sum${i}_${j}`;
      const total = fours.reduce((before, _, q) => `plus_products(${before}, x${i}_${q}, w${q})`, tables ? '0.0' : sum);
      return `${sum} = ${tables ? `fma(${total}, scales${j}, ${sum})` : total};`;
    })}
  }`;
  return `${CONVERSIONS}
    fn plus_products(sum: f32, x: vec4f, w: vec4f) -> f32 { return fma(x.w, w.w, fma(x.z, w.z, fma(x.y, w.y, fma(x.x, w.x, sum)))); }
    var<workgroup> sums: array<f32, ${columns * threads}>;
    var<workgroup> totals: array<f32, ${rows * threads}>;
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let left = group_number(id) * ${slots * columns}u;
      if (left >= uniforms.n) { return; }
      let first = left + thread % ${slots}u * ${columns}u;
      ${times(rows, (i) => times(columns, (j) => `var sum${i}_${j} = 0.0;`))}
      ${ahead(`thread / ${slots}u`, 'var').join('\n')}
      for (var step = thread / ${slots}u; step < uniforms.steps; step += ${lanes}u) {
        ${[...loads, ...ahead(`step + ${lanes}u`, '')].join('\n')}
        ${times(rows, (i) => times(depth, (q) => `let x${i}_${q} = a[uniforms.a_offset + (min(${i}u, uniforms.m - 1u) * uniforms.steps + step) * ${depth}u + ${q}u];`))}
        ${eachColumn(product, columns, multiply)}
      }
      let own = thread / ${share}u * ${threads}u + thread % ${share}u;
      ${times(
        rows,
        (i) => `${times(columns, (j) => `sums[${j * threads}u + thread] = sum${i}_${j};`)}
          workgroupBarrier();
          totals[${i * threads}u + thread] = ${Array.from({ length: columns }, (_, k) => `sums[own + ${k * share}u]`).join(' + ')};
          workgroupBarrier();`,
      )}
      for (var result = thread; result < ${rows * slots * columns}u; result += ${threads}u) {
        let row = result / ${slots * columns}u;
        let within = result % ${slots * columns}u;
        let start = row * ${threads}u + within % ${columns}u * ${share}u + within / ${columns}u;
        var total = 0.0;
        for (var k = 0u; k < ${share}u; k += ${slots}u) { total += totals[start + k]; }
        let address = uniforms.c_offset + row * uniforms.c_row + (left + within) * uniforms.c_column;
        if (row < uniforms.m && left + within < uniforms.n) { c[address] ${add ? '+=' : '='} finish(total, address); }
      }
    }`;
}
