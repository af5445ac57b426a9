// Small matrices, in one Vectorize. Its code is written out for their size, so each entry stays in a register, and a
// thread or a SIMD lane takes a whole matrix.
import type { DType } from '@opyard/core';
import { productsIn } from './determinant.js';
import { judgeIn, unless } from './verdicts.js';
import { isSingle, sizeIn } from './work.js';

const range = (length: number) => [...Array(length).keys()];

/** Kernel code that is being written, in which each value is a constant of its own. */
class Listing {
  readonly #lines: string[] = [];

  constructor(
    readonly size: number,
    readonly dtype: DType,
    private readonly result: DType,
  ) {}

  /** The name of a new value. */
  let(expression: string): string {
    const name = `v${this.#lines.length}`;
    this.#lines.push(`const ${name} = ${expression};`);
    return name;
  }

  /** An entry of an input. */
  read(input: string, ...index: number[]): string {
    return this.let(`${this.dtype}(${input}.at(${index.join(', ')}))`);
  }

  /** The whole code. It gives a result and a verdict. */
  finish(parameters: string, result: string, verdict: string): string {
    const lines = [sizeIn(this.dtype), judgeIn(this.dtype), productsIn(this.dtype), ...this.#lines];
    return `(${parameters}) => {\n${lines.join('\n')}\nreturn [${this.result}(${result}), ${verdict}];\n}`;
  }
}

const vector = (values: string[]) => `build([${values.length}], (i) => [${values.join(', ')}][i])`;
const matrix = (rows: string[][]) =>
  `build([${rows.length}, ${rows.length}], (i, j) => [${rows.flat().join(', ')}][${rows.length} * i + j])`;

/** Makes `a` upper triangular, with more columns beside it. Gives those rows, the tests that swapped two, and the verdict. */
function eliminate(code: Listing, beside: (row: number) => string[]) {
  const n = code.size;
  const rows = range(n).map((i) => [...range(n).map((j) => code.read('a', i, j)), ...beside(i)]);
  const swaps: string[] = [];
  for (let k = 0; k < n; k++) {
    for (let i = k + 1; i < n; i++) {
      const [top, other] = [rows[k]!, rows[i]!];
      const swap = code.let(`size(${other[k]}) > size(${top[k]})`);
      const either = (yes: string[], no: string[]) =>
        no.map((kept, j) => (j < k ? kept : code.let(`where(${swap}, ${yes[j]}, ${kept})`)));
      [rows[k], rows[i]] = [either(other, top), either(top, other)];
      swaps.push(swap);
    }
    const top = rows[k]!;
    const divisor = code.let(`where(${top[k]} === 0, 1, ${top[k]})`);
    for (let i = k + 1; i < n; i++) {
      const multiple = code.let(`${rows[i]![k]} / ${divisor}`);
      rows[i] = rows[i]!.map((entry, j) => (j > k ? code.let(`${entry} - ${multiple} * ${top[j]}`) : entry));
    }
  }
  const columnOf = (k: number) => range(k + 1).map((i) => `size(${rows[i]![k]})`);
  const verdicts = range(n).map((k) => `judge(size(${rows[k]![k]}), ${columnOf(k).join(' + ')})`);
  return { rows, swaps, verdict: verdicts.join(' | ') };
}

/** The solution for one of the columns beside a triangle. */
function substituteBack(code: Listing, rows: string[][], side: number): string[] {
  const x: string[] = [];
  for (let i = code.size - 1; i >= 0; i--) {
    const row = rows[i]!;
    const terms = x.map((known, j) => `${row[i + 1 + j]} * ${known}`);
    x.unshift(code.let(`(${[row[code.size + side], ...terms].join(' - ')}) / ${row[i]}`));
  }
  return x;
}

function solve(code: Listing): string {
  const { rows, verdict } = eliminate(code, (i) => [code.read('b', i)]);
  return code.finish('a, b', vector(substituteBack(code, rows, 0)), verdict);
}

function inverse(code: Listing): string {
  const all = range(code.size);
  const { rows, verdict } = eliminate(code, (i) => all.map((j) => `${code.dtype}(${Number(i === j)})`));
  const columns = all.map((j) => substituteBack(code, rows, j));
  return code.finish('a', matrix(all.map((i) => columns.map((column) => column[i]!))), verdict);
}

function determinant(code: Listing): string {
  const { rows, swaps, verdict } = eliminate(code, () => []);
  const sign = code.let(`${code.dtype}((${['false', ...swaps].join(' !== ')}) ? -1 : 1)`);
  const pivots = rows.map((row, k) => row[k]!);
  // Within this range, no product of some of the pivots leaves that of the dtype.
  const bits = Math.floor((isSingle(code.dtype) ? 120 : 1000) / code.size);
  const isPlain = pivots.map((pivot) => `(size(${pivot}) < 2 ** ${bits - 1}) & (size(${pivot}) > 2 ** ${1 - bits})`);
  const apart = pivots.reduce((product, pivot) => `times(${product}, split(${pivot}))`, `split(${sign})`);
  return code.finish('a', `${isPlain.join(' & ')} ? ${[sign, ...pivots].join(' * ')} : joined(${apart})`, verdict);
}

/** The upper factor, from the upper triangle. */
function cholesky(code: Listing): string {
  const all = range(code.size);
  const rows: string[][] = [];
  const roots = all.map((k) => {
    const rest = (j: number) => [code.read('a', k, j), ...rows.map((row) => `conj(${row[k]}) * ${row[j]}`)].join(' - ');
    const root = code.let(`sqrt(real(${rest(k)}))`);
    rows.push(all.map((j) => code.let(j > k ? `(${rest(j)}) / ${root}` : `${code.dtype}(${j === k ? root : 0})`)));
    return root;
  });
  const isDefinite = roots.map((root) => `(${root} > 0) & (${root} < Infinity)`).join(' & ');
  return code.finish('a', matrix(rows), unless(isDefinite));
}

const ROUTINES = {
  solve: { write: solve, signature: '(n,n),(n)->(n),()' },
  inverse: { write: inverse, signature: '(n,n)->(n,n),()' },
  determinant: { write: determinant, signature: '(n,n)->(),()' },
  cholesky: { write: cholesky, signature: '(n,n)->(n,n),()' },
};

/** There are a few hundred at most. */
const written = new Map<string, { signature: string; code: string }>();

/** The config of a Vectorize that computes in `dtype`, and gives a result of the dtype `result` and a verdict. */
export function unrolled(name: keyof typeof ROUTINES, size: number, dtype: DType, result: DType) {
  const key = `${name} ${size} ${dtype} ${result}`;
  const { write, signature } = ROUTINES[name];
  if (!written.has(key)) written.set(key, { signature, code: write(new Listing(size, dtype, result)) });
  return written.get(key)!;
}
