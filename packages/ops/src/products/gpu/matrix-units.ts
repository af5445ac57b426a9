// float16 products on the adapter's matrix units, through WebGPU's experimental subgroup matrices.
import { BoundedCache, sizeOf, type BufferArg, type Tensor } from '@opyard/core';
import { indented, times, wordUniforms, type GpuTraits, type MatrixUnits } from '@opyard/gpu';
import type { Context } from './product.js';

/** A workgroup is `down` x `across` subgroups, each of which holds some rows by `columns` matrices, `depth` of them deep. */
const UNITS_TILE = { down: 2, across: 2, columns: 4, depth: 2 };

/** Matrix units do at least this many multiply-adds in the time of one operation. */
export const UNITS_SPEED = 2;

/** The subgroups of a workgroup, in every shader for the units. */
export const SUBGROUPS = UNITS_TILE.down * UNITS_TILE.across;

/** What those shaders start with. */
export const ENABLE_UNITS = `enable f16;
    enable subgroups;
    enable chromium_experimental_subgroup_matrix;
    diagnostic(off, chromium.subgroup_matrix_uniformity);`;

/** The adapter's matrix units, if the user has opted in and a workgroup can hold enough subgroups. */
export const unitsOf = ({ matrixUnits: units, limits }: GpuTraits): MatrixUnits | undefined =>
  units && SUBGROUPS * units.lanes <= limits.maxComputeInvocationsPerWorkgroup ? units : undefined;

/** The least multiple of `grain` that holds `length`. */
export const roundedUp = (length: number, grain: number): number => grain * Math.ceil(length / grain);

/** A product's sizes, padded to whole tiles. A tile has half as many rows where that is all there are. */
export function tiledSizes({ side }: MatrixUnits, m: number, n: number, k: number) {
  const { down, across, columns, depth } = UNITS_TILE;
  const rows = m <= 2 * down * side ? 2 : 4;
  const tile = { m: down * rows * side, n: across * columns * side, k: depth * side };
  return { tile, m: roundedUp(m, tile.m), n: roundedUp(n, tile.n), k: roundedUp(k, tile.k) };
}

/** The eights of halves that a tile takes in workgroup memory. Its rows are padded to spread them over the banks. */
const eightsOf = (height: number, width: number) => height * (width / 8 + 1);

/**
 * The matrix units, if a workgroup's threads can each move a whole number of eights of the least tile of a product, and
 * its memory holds the largest.
 */
export function unitsForProducts(gpu: GpuTraits): MatrixUnits | undefined {
  const units = unitsOf(gpu);
  if (!units) return undefined;
  const least = tiledSizes(units, 1, 1, 1).tile;
  const { m, n, k } = tiledSizes(units, Infinity, 1, 1).tile;
  const bytes = 16 * (eightsOf(m, k) + Math.max(eightsOf(n, k), eightsOf(k, n)));
  const isDealtEvenly = (least.m * least.k) % (8 * SUBGROUPS * units.lanes) === 0;
  return isDealtEvenly && bytes <= gpu.limits.maxComputeWorkgroupStorageSize ? units : undefined;
}

type Tile = ReturnType<typeof tiledSizes>['tile'];

/** Where the second factor's elements are. A thread fetches them in eights, as often as the tile needs. */
export interface Columns {
  readonly wgsl: string;
  /** Whether eight halves are the terms of one column. Otherwise they are eight columns at one term. */
  readonly isAlong: boolean;
  /** An expression for what is worth keeping about a column. */
  readonly start: (column: string) => string;
  /** An expression for the eight halves from one term of such a column on. */
  readonly at: (start: string, term: string) => string;
}

const MATRIX: Columns = {
  wgsl: '',
  isAlong: false,
  start: (column) => `batch * uniforms.b_batch + ${column}`,
  at: (start, term) => `b[(${start} + ${term} * uniforms.n) / 8u]`,
};

/** Moves a tile of `height` rows of `width` halves, eight at a time. */
function tileMoves(
  name: string,
  height: number,
  width: number,
  threads: number,
  start: (row: string, column: string) => string,
  at: (start: string, first: string, row: string, column: string) => string,
) {
  const perRow = width / 8;
  const count = (height * perRow) / threads;
  const row = (i: number) => `(thread / ${perRow}u + ${(i * threads) / perRow}u)`;
  const column = `thread % ${perRow}u * 8u`;
  return {
    declaration: `var<workgroup> ${name}_tile: array<vec4u, ${eightsOf(height, width)}>;`,
    held: times(count, (i) => `var ${name}_held${i}: vec4u;\nlet ${name}_start${i} = ${start(row(i), column)};`),
    fetch: (first: string) =>
      times(count, (i) => `${name}_held${i} = ${at(`${name}_start${i}`, first, row(i), column)};`),
    stash: times(count, (i) => `${name}_tile[${row(i)} * ${perRow + 1}u + thread % ${perRow}u] = ${name}_held${i};`),
  };
}

/** The product c = a b of whole tiles. `a` and `c` are row-major stacks. */
export function unitsShader({ side, lanes }: MatrixUnits, { m, n, k }: Tile, b: Columns): string {
  const { down, across, columns, depth } = UNITS_TILE;
  const [rows, threads] = [m / down / side, SUBGROUPS * lanes];
  const moves = [
    tileMoves(
      'a',
      m,
      k,
      threads,
      (row, column) => `batch * uniforms.a_batch + (top + ${row}) * uniforms.k + ${column}`,
      (start, first) => `a[(${start} + ${first}) / 8u]`,
    ),
    b.isAlong
      ? tileMoves(
          'b',
          n,
          k,
          threads,
          (row) => b.start(`left + ${row}`),
          (start, first, _, column) => b.at(start, `(${first} + ${column})`),
        )
      : tileMoves(
          'b',
          k,
          n,
          threads,
          (_, column) => b.start(`left + ${column}`),
          (start, first, row) => b.at(start, `(${first} + ${row})`),
        ),
  ];
  const load = (name: string, role: string, row: string, column: string, width: number, order = 'row_major') =>
    `subgroupMatrixLoad<subgroup_matrix_${role}<f16, ${side}, ${side}>, ${order}>(&${name}_tile, ${row} * ${width / 8 + 1}u + ${column} / 8u, ${width / 8 + 1}u)`;
  const loadB = (term: string, column: string) =>
    b.isAlong ? load('b', 'right', column, term, k, 'col_major') : load('b', 'right', term, column, n);
  const eachSum = (line: (sum: string, i: number, j: number) => string) =>
    times(rows, (i) => times(columns, (j) => line(`sum${i}_${j}`, i, j)));
  return `${ENABLE_UNITS}
    ${b.wgsl}
    ${moves.map(({ declaration }) => declaration).join('\n')}
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) subgroup: u32) {
      let group = group_number(id);
      let band = group / (uniforms.n / ${n}u);
      let batch = band / (uniforms.m / ${m}u);
      if (batch >= uniforms.batches) { return; }
      let top = band % (uniforms.m / ${m}u) * ${m}u;
      let left = group % (uniforms.n / ${n}u) * ${n}u;
      let row = subgroup / ${across}u % ${down}u * ${rows * side}u;
      let column = subgroup % ${across}u * ${columns * side}u;
      ${eachSum((sum) => `var ${sum} = subgroup_matrix_result<f32, ${side}, ${side}>();`)}
      ${moves.map(({ held, fetch }) => `${held}\n${fetch('0u')}`).join('\n')}
      for (var first = 0u; first < uniforms.k; first += ${k}u) {
        ${moves.map(({ stash }) => stash).join('\n')}
        workgroupBarrier();
        let next = min(first + ${k}u, uniforms.k - ${k}u);
        ${moves.map(({ fetch }) => fetch('next')).join('\n')}
        ${times(
          depth,
          (step) => `{
          ${times(rows, (i) => `let a${i} = ${load('a', 'left', `(row + ${i * side}u)`, `${step * side}u`, k)};`)}
          ${times(columns, (j) => `let b${j} = ${loadB(`${step * side}u`, `(column + ${j * side}u)`)};`)}
          ${eachSum((sum, i, j) => `${sum} = subgroupMatrixMultiplyAccumulate(a${i}, b${j}, ${sum});`)}
        }`,
        )}
        workgroupBarrier();
      }
      let corner = (batch * uniforms.m + top + row) * uniforms.n + left + column;
      ${eachSum((sum, i, j) => `subgroupMatrixStore<row_major>(&c, corner + ${i * side}u * uniforms.n + ${j * side}u, ${sum}, uniforms.n);`)}
    }`;
}

const shaders = new BoundedCache<string, string>(16);
const corner = (x: Tensor, [rows, columns]: readonly number[]) =>
  x.slice(...x.shape.slice(2).map(() => null), [0, rows!], [0, columns!]);

/** A stack as row-major matrices of whole tiles, and the distance between them. One that only repeats stays one matrix, if it may. */
export function padded(
  { empty, calc }: Pick<Context, 'empty' | 'calc'>,
  stack: Tensor,
  rows: number,
  columns: number,
  mayShare = true,
): [Tensor, number] {
  const repeats = mayShare && stack.strides.slice(0, -2).every((stride) => stride === 0);
  const x = repeats ? stack.slice(...stack.shape.slice(2).map(() => 0)) : stack;
  const distance = repeats ? 0 : rows * columns;
  if (x.layout.contiguous && x.offset === 0 && x.shape.at(-2) === rows && x.shape.at(-1) === columns)
    return [x, distance];
  const copy = empty([...x.shape.slice(0, -2), rows, columns], x.dtype);
  calc('Copy', [x], [corner(copy, x.shape.slice(-2))]);
  return [copy, distance];
}

/**
 * Multiplies stacks of float16 matrices into `y`, summing in float32. Returns false, having done nothing, if the user
 * has not opted in, the adapter has no matrix units, or a padded stack would be past the binding limit.
 */
export function multiplyOnUnits(context: Context, left: Tensor, right: Tensor, y: BufferArg): boolean {
  const { gpu, empty, dispatch, calc } = context;
  const units = unitsForProducts(gpu);
  if (!units) return false;
  const { tile, m, n, k } = tiledSizes(units, y.shape.at(-2)!, y.shape.at(-1)!, left.shape.at(-1)!);
  const batch = y.shape.slice(0, -2);
  if (sizeOf(batch) * Math.max(4 * m * n, 2 * m * k, 2 * k * n) > gpu.limits.maxStorageBufferBindingSize) return false;

  const [[a, a_batch], [b, b_batch]] = [padded(context, left, m, k), padded(context, right, k, n)];
  const c = empty([...batch, m, n], 'float32');
  const workgroups = { count: c.size / tile.m / tile.n, work: (c.size * k) / UNITS_SPEED };
  dispatch({
    wgsl: shaders.get(JSON.stringify([units, tile]), () => indented(unitsShader(units, tile, MATRIX))),
    buffers: { a, b, c },
    types: { a: 'vec4u', b: 'vec4u' },
    readOnly: ['a', 'b'],
    overwrites: ['c'],
    uniforms: wordUniforms({ m, n, k, a_batch, b_batch, batches: sizeOf(batch) }),
    workgroups,
  });
  calc('Cast', [corner(c, y.shape.slice(-2))], [y], { dtype: y.dtype });
  return true;
}
