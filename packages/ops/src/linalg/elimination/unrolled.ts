// Small matrices, in one Vectorize. Its code is written out for their size, so each entry stays in a register, and a
// thread or a SIMD lane takes a whole matrix.
import type { DType } from '@opyard/core';
import { byCofactors } from './cofactors.js';
import { productsIn } from './determinant.js';
import { Listing, range } from './listing.js';
import { judgeAll, judgeIn, unless } from './verdicts.js';
import { isSingle, remembered, sizeIn } from './work.js';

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
  const columns = range(n).map((k) => range(k + 1).map((i) => code.let(`size(${rows[i]![k]})`)));
  const [pivots, sums] = [columns.map((sizes) => sizes.at(-1)!), columns.map((sizes) => code.let(sizes.join(' + ')))];
  return { rows, swaps, verdict: judgeAll(code.dtype, pivots, sums) };
}

/** The solution for one of the columns beside a triangle. */
function substituteBack(code: Listing, rows: string[][], side: number, overPivot: (i: number) => string): string[] {
  const x: string[] = [];
  for (let i = code.size - 1; i >= 0; i--) {
    const row = rows[i]!;
    const terms = x.map((known, j) => `${row[i + 1 + j]} * ${known}`);
    x.unshift(code.let(`(${[row[code.size + side], ...terms].join(' - ')}) ${overPivot(i)}`));
  }
  return x;
}

/** The entries of a result, row after row, and a verdict. */
type Answer = readonly [entries: string[], verdict: string];

function solve(code: Listing): Answer {
  const { rows, verdict } = eliminate(code, (i) => [code.read('b', i)]);
  return [substituteBack(code, rows, 0, (i) => `/ ${rows[i]![i]}`), verdict];
}

function inverse(code: Listing): Answer {
  const all = range(code.size);
  const { rows, verdict } = eliminate(code, (i) => all.map((j) => `${code.dtype}(${Number(i === j)})`));
  const reciprocals = rows.map((row, i) => code.let(`1 / ${row[i]}`));
  const columns = all.map((j) => substituteBack(code, rows, j, (i) => `* ${reciprocals[i]}`));
  return [all.flatMap((i) => columns.map((column) => column[i]!)), verdict];
}

function determinant(code: Listing): Answer {
  const { rows, swaps, verdict } = eliminate(code, () => []);
  const sign = code.let(`${code.dtype}((${['false', ...swaps].join(' !== ')}) ? -1 : 1)`);
  const pivots = rows.map((row, k) => row[k]!);
  // Within this range, no product of some of the pivots leaves that of the dtype.
  const bits = Math.floor((isSingle(code.dtype) ? 120 : 1000) / code.size) - 1;
  const isPlain = pivots.map((pivot) => `(size(${pivot}) < 2 ** ${bits}) & (size(${pivot}) > 2 ** ${-bits})`);
  const apart = pivots.reduce((product, pivot) => `times(${product}, split(${pivot}))`, `split(${sign})`);
  return [[`${isPlain.join(' & ')} ? ${[sign, ...pivots].join(' * ')} : joined(${apart})`], verdict];
}

/** The upper factor, from the upper triangle. */
function cholesky(code: Listing): Answer {
  const all = range(code.size);
  const rows: string[][] = [];
  const roots = all.map((k) => {
    const rest = (j: number) => [code.read('a', k, j), ...rows.map((row) => `conj(${row[k]}) * ${row[j]}`)].join(' - ');
    const root = code.let(`sqrt(real(${rest(k)}))`);
    rows.push(all.map((j) => code.let(j > k ? `(${rest(j)}) / ${root}` : `${code.dtype}(${j === k ? root : 0})`)));
    return root;
  });
  return [rows.flat(), unless(roots.map((root) => `(${root} > 0) & (${root} < Infinity)`).join(' & '))];
}

/** Kernel code that ends with the tile of a result, from the array `y` of its entries. */
const RESULTS = {
  '()': () => 'const result = y[0];',
  '(n)': () => 'const result = build([n], (i) => y[i]);',
  '(n,n)': (size: number) =>
    size <= 4
      ? `const result = build([n, n], (i, j) => y[${size} * i + j]);`
      : // A team would share a tile this large, and each of its threads do all the work. A loop with `set` keeps it to one.
        `const result = full([n, n], y[0]);
        for (let j = 1; j < ${size}; j++) result.set(0, j, y.slice(0, ${size})[j]);
        ${range(size * size)
          .slice(size)
          .map((at) => `result.set(${Math.floor(at / size)}, ${at % size}, y[${at}]);`)
          .join(' ')}`,
};

const ROUTINES = {
  solve: { write: solve, takes: '(n,n),(n)', gives: '(n)' },
  inverse: { write: inverse, takes: '(n,n)', gives: '(n,n)' },
  determinant: { write: determinant, takes: '(n,n)', gives: '()' },
  cholesky: { write: cholesky, takes: '(n,n)', gives: '(n,n)' },
} as const;

/** The config of a Vectorize that computes in `dtype`, and gives a result of the dtype `result` and a verdict. */
export const unrolled = remembered((name: keyof typeof ROUTINES, size: number, dtype: DType, result: DType) => {
  const { write, takes, gives } = ROUTINES[name];
  const [careful, quick] = [new Listing(size, dtype), new Listing(size, dtype)];
  const answer = (entries: string[]) => `[${entries.map((entry) => `${result}(${entry})`).join(', ')}]`;
  const [entries, verdict] = write(careful);
  const hasDigitsToSpare = dtype === 'float64' && result === 'float32';
  const shortcut = hasDigitsToSpare && size <= 4 && name !== 'cholesky' && byCofactors(quick, name);
  const code = `(${name === 'solve' ? 'a, b' : 'a'}) => {
    ${sizeIn(dtype)} ${judgeIn(dtype)} ${productsIn(dtype)}
    const eliminated = () => { ${careful.text} return [${answer(entries)}, ${verdict}]; };
    ${quick.text}
    const [y, verdict] = ${shortcut ? `${shortcut.isSafe} ? [${answer(shortcut.entries)}, 0] : ` : ''}eliminated();
    ${RESULTS[gives](size)}
    return [result, verdict];
  }`;
  return { signature: `${takes}->${gives},()`, code };
});
