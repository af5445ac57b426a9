// The tiled product c = a b, over operands that say for themselves where their elements are. MatMul gives it strided
// matrices, and Conv the patches of its images, which are never written out.
import { listed, times } from '@opyard/gpu';
import { finishResults, type Finish } from './epilogue.js';
import { resumWithoutGaps } from './gaps.js';
import { threadsOf, type Tiling } from './tiling.js';

/**
 * One factor, `a` or `b`. A line is a row of a or a column of b, and a term is a place in the sum. Its WGSL defines
 * `<name>_line(index, batch)`, `<name>_term(first, within)` and, from what those return, `<name>_at(line, term)`.
 * `first` is a multiple of the tiling's depth, and the same for a whole workgroup, which makes work on it nearly free.
 */
export interface Factor {
  readonly wgsl: string;
  /** Which neighbours are nearest in memory. */
  readonly dense: 'lines' | 'terms';
  /** True if `_at` gives a vector of four such neighbours. */
  readonly vector: boolean;
  /** For a `b` with gaps, which `b_at` gives as zeros: its function of a line and a term that is false in a gap. */
  readonly exists?: string;
}

/** The result. Its WGSL defines `c_column(index, batch)`, which gives the address of a column's first row. */
export interface Result {
  readonly wgsl: string;
  /** True if `c` is an array of vectors of four columns. */
  readonly vector: boolean;
  readonly add: boolean;
}

/** With a tiling, all that the shader's text depends on. */
export interface Product {
  readonly element: 'f32' | 'u32';
  readonly a: Factor;
  readonly b: Factor;
  readonly c: Result;
  readonly finish?: Finish;
}

/** The statements that move one factor's tile: before the loop, from memory to registers, and from those to `<name>_tile`. */
function tileMoves(name: 'a' | 'b', { element, ...product }: Product, tiling: Tiling, spread: boolean) {
  const { dense, vector } = product[name];
  const [lines, origin, limit] = name === 'a' ? [tiling.rows, 'top', 'm'] : [tiling.columns, 'left', 'n'];
  const [threads, quads] = [threadsOf(tiling), lines / 4];
  // A thread fetches pieces of four lines by one term, or by four terms if it must turn vectors of terms.
  const terms = vector && dense === 'terms' ? 4 : 1;
  const steps = tiling.depth / terms;
  const pieces = Math.ceil((quads * steps) / threads);
  const minor = dense === 'lines' ? quads : steps;
  const [quad, term] = dense === 'lines' ? ['%', '/'] : ['/', '%'];
  const quadOf = (piece: number) =>
    `(thread ${quad} ${minor}u + ${dense === 'lines' ? 0 : (piece * threads) / minor}u)`;
  const termOf = (piece: number) =>
    `(thread ${term} ${minor}u + ${dense === 'lines' ? (piece * threads) / minor : 0}u) * ${terms}u`;
  const busy = quads * steps < threads ? `thread < ${quads * steps}u` : 'true';
  const lanes = vector && dense === 'lines' ? 1 : 4;
  const line = (piece: number, lane: number) => `${name}_line${dense === 'lines' ? 0 : piece}_${lane}`;
  const held = (piece: number, k: number) => `${name}_held${piece}_${k}`;

  // A line past the edge reads the last one instead: its results are never stored.
  const before = `var<workgroup> ${name}_tile: array<vec4<${element}>, ${tiling.depth * (quads + 1)}>;`;
  const setUp = `${times(dense === 'lines' ? 1 : pieces, (piece) =>
    times(lanes, (lane) => {
      const index = spread ? `${quadOf(piece)} + ${lane * quads}u` : `${quadOf(piece)} * 4u + ${lane}u`;
      return `let ${line(piece, lane)} = ${name}_line(min(${origin} + ${index}, uniforms.${limit} - ${5 - lanes}u), batch);`;
    }),
  )}
    ${times(pieces, (piece) => times(terms, (k) => `var ${held(piece, k)}: vec4<${element}>;`))}`;
  const fetch = (first: string) =>
    times(pieces, (piece) => {
      const at = (lane: number) => `${name}_at(${line(piece, lane)}, term)`;
      return `${times(terms, (k) => `${held(piece, k)} = vec4<${element}>();`)}
        if (${busy} && ${first} + ${termOf(piece)} < end) {
          let term = ${name}_term(${first}, ${termOf(piece)});
          ${terms === 1 ? `${held(piece, 0)} = vec4(${listed(lanes, at)});` : times(4, (lane) => `${held(piece, lane)} = ${at(lane)};`)}
        }`;
    });
  const stash = `if (${busy}) {
    ${times(pieces, (piece) =>
      times(terms, (k) => {
        const value = terms === 1 ? held(piece, 0) : `vec4(${listed(4, (lane) => `${held(piece, lane)}[${k}]`)})`;
        return `${name}_tile[(${termOf(piece)} + ${k}u) * ${quads + 1}u + ${quadOf(piece)}] = ${value};`;
      }),
    )}
  }`;
  return { before, setUp, fetch, stash };
}

/** The number of a thread's column `j`. */
function columnOf(j: number, { columns, threadColumns }: Tiling, spread: boolean): string {
  const quad = `(x + ${((j >> 2) * columns) / threadColumns}u)`;
  return `left + ${spread ? `${quad} + ${((j & 3) * columns) / 4}u` : `${quad} * 4u + ${j & 3}u`}`;
}

function storeResults({ c }: Product, tiling: Tiling, spread: boolean): string {
  const down = tiling.rows / tiling.threadRows;
  const lanes = c.vector ? 1 : 4;
  const storeColumn = (j: number, lane: number) => `{
    let column = ${columnOf(4 * j + lane, tiling, spread)};
    if (column < uniforms.n) {
      let address = c_column(column, batch) + part * uniforms.c_part;
      ${times(tiling.threadRows, (i) => {
        const row = `top + y * 4u + ${(i >> 2) * 4 * down + (i & 3)}u`;
        const place = `c[(address + (${row}) * uniforms.c_row) / ${5 - lanes}u]`;
        return `if (${row} < uniforms.m) { ${place} ${c.add ? '+=' : '='} sum${i}_${j}${c.vector ? '' : `[${lane}]`}; }`;
      })}
    }
  }`;
  return times(tiling.threadColumns / 4, (j) => times(lanes, (lane) => storeColumn(j, lane)));
}

/** The shader. While a tile is multiplied out of workgroup memory, the next is on its way to the registers. */
export function productShader(product: Product, tiling: Tiling): string {
  const { element, a, b, c, finish } = product;
  const { rows, columns, depth, threadRows, threadColumns } = tiling;
  const [down, across] = [rows / threadRows, columns / threadColumns];
  // With no vector to keep whole, a thread's four columns lie apart, so that neighbouring threads touch neighbours.
  const spread = !c.vector && !(b.vector && b.dense === 'lines');
  const moves = [tileMoves('a', product, tiling, false), tileMoves('b', product, tiling, spread)];
  const eachSum = (line: (sum: string, i: number, j: number) => string) =>
    times(threadRows, (i) => times(threadColumns / 4, (j) => line(`sum${i}_${j}`, i, j)));
  const multiplyAdd = (sum: string, i: number, j: number) => {
    const left = `a${i >> 2}[${i & 3}]`;
    return element === 'f32' ? `${sum} = fma(vec4(${left}), b${j}, ${sum});` : `${sum} += ${left} * b${j};`;
  };
  const multiplyTerm = (k: number) => `{
    ${times(threadRows / 4, (i) => `let a${i} = a_tile[${k * (rows / 4 + 1) + i * down}u + y];`)}
    ${times(threadColumns / 4, (j) => `let b${j} = b_tile[${k * (columns / 4 + 1) + j * across}u + x];`)}
    ${eachSum(multiplyAdd)}
  }`;
  return `${[a.wgsl, b.wgsl, c.wgsl, finish?.wgsl ?? '', ...moves.map(({ before }) => before)].join('\n')}
    @compute @workgroup_size(${down * across})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let group = group_number(id);
      let tile = group % (uniforms.tiles_down * uniforms.tiles_across);
      let layer = group / (uniforms.tiles_down * uniforms.tiles_across);
      let batch = layer / uniforms.parts;
      let part = layer % uniforms.parts;
      if (batch >= uniforms.batches) { return; }
      // Tiles go down bands of eight, so that those in flight share their operands in the cache.
      let band = tile / (8u * uniforms.tiles_across) * 8u;
      let in_band = tile - band * uniforms.tiles_across;
      let band_height = min(8u, uniforms.tiles_down - band);
      let top = (band + in_band % band_height) * ${rows}u;
      let left = in_band / band_height * ${columns}u;
      // A warp is 4 x 8 threads: it reads 4 vectors of a and 8 of b at a time.
      let y = thread / 8u % ${down}u;
      let x = thread / ${8 * down}u * 8u + thread % 8u;
      let begin = part * uniforms.terms;
      let end = min(uniforms.k, begin + uniforms.terms);
      ${moves.map(({ setUp }) => setUp).join('\n')}
      ${eachSum((sum) => `var ${sum}: vec4<${element}>;`)}
      ${moves.map(({ fetch }) => fetch('begin')).join('\n')}
      for (var first = begin; first < end; first += ${depth}u) {
        ${moves.map(({ stash }) => stash).join('\n')}
        workgroupBarrier();
        ${moves.map(({ fetch }) => fetch(`first + ${depth}u`)).join('\n')}
        ${times(depth, multiplyTerm)}
        workgroupBarrier();
      }
      ${storeResults(product, tiling, spread)}
      ${b.exists ? resumWithoutGaps(product, tiling) : ''}
      ${finish ? finishResults(finish, tiling, c.vector, (j) => columnOf(j, tiling, spread)) : ''}
    }`;
}
