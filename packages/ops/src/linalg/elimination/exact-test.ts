// Floats are fractions, so elimination modulo primes, where nothing is rounded, tells a singular matrix from one that is
// only nearly so. This is that test in kernel code, for a device whose results the host cannot see.
import { kindOf, type Tensor } from '@opyard/core';
import { Tiles } from '../../primitives/functions.js';
import { bitsOf } from './float-bits.js';
import { VERDICT } from './verdicts.js';
import { capacityFor, sidesOf, type Work } from './work.js';

/**
 * Two products of residues fit a uint32, and -1 has a square root, which stands for the imaginary unit. A determinant that
 * all four divide counts as zero. About one in 2^62 of the others is such.
 */
const MODULI = [
  { prime: 46337, root: 2601 },
  { prime: 46309, root: 14775 },
  { prime: 46301, root: 19252 },
  { prime: 46273, root: 22896 },
];

/** Few matrices are suspect, so among many small ones a team looks over a block of them. */
const [MANY, BLOCK] = [2 ** 13, 64];

function codeFor({ dtype }: Work): string {
  const { float, integer, fraction, bias } = bitsOf(dtype);
  const isComplex = kindOf(dtype) === 'complex';
  return `(a, verdicts, [first]) => {
    // Of x times a power of two that is the same for all entries.
    const residue = (x, prime) => {
      const bits = ${integer}(toBits(abs(${float}(x)))), exponent = max(1, int32(bits >> ${fraction}));
      let result = uint32((bits - (${integer}(exponent - 1) << ${fraction})) % ${integer}(prime)), power = uint32(2);
      for (let bit = 0; bit <= ${Math.log2(bias + 1)}; bit++) {
        if ((exponent >> bit) & 1) result = result * power % prime;
        power = power * power % prime;
      }
      return toBits(${float}(x)) === toBits(abs(${float}(x))) ? result : prime - result;
    };
    const n = a.shape[1], given = verdicts.tile([first], [B]);
    const hasSuspects = ((given & ${VERDICT.suspect}) !== 0).any();
    let results = given & ${VERDICT.failed};
    for (let within = 0; within < B; within++) {
      if (!hasSuspects) break;
      const z = first + within;
      if (z >= verdicts.size || (verdicts.at(z) & ${VERDICT.failed | VERDICT.suspect}) !== ${VERDICT.suspect}) continue;
      let isSingular = isFinite(a.tile([z, 0, 0], [N, N])).all();
      for (let trial = 0; trial < ${MODULI.length}; trial++) {
        if (!isSingular) break;
        const prime = uint32([${MODULI.map(({ prime }) => prime).join(', ')}][trial]);
        const root = uint32([${MODULI.map(({ root }) => root).join(', ')}][trial]);
        const entry = (x) => ${isComplex ? 'residue(real(x), prime) + root * residue(imag(x), prime)' : 'residue(x, prime)'};
        let rest = build([N, N], (i, j) => entry(a.at(z, i, j)) % prime);
        let column = zeros([N], 'uint32'), row = zeros([N], 'uint32');
        for (let k = 0; k < n; k++) {
          column = build([N], (i) => rest.at(i, k));
          const chosen = column.argMax(), pivot = column.at(chosen);
          isSingular = pivot === 0;
          if (isSingular) break;
          // The pivot's own row becomes zeros, and so is not chosen again.
          row = build([N], (j) => rest.at(chosen, j));
          rest = (rest * pivot + (prime - column).reshape([N, 1]) * row) % prime;
        }
      }
      results = where((arange(B) === within) & isSingular, ${VERDICT.failed}, results);
    }
    return results;
  }`;
}

/** The verdicts on square matrices, in which each that is suspect has either failed or been cleared. */
export function testExactly(work: Work, a: Tensor, verdicts: Tensor): Tensor {
  const [count, size] = sidesOf(a);
  if (size > work.testable) return verdicts;
  const B = count >= MANY && size <= work.unrolled ? BLOCK : 1;
  const config = { code: codeFor(work), shape: [count], tile: [B], sizes: { N: capacityFor(size), B } };
  return work.call(Tiles, [a, verdicts], config)[0]!;
}
