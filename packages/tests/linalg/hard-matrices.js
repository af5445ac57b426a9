// Matrices on which decompositions go wrong, and plain loops that measure by how much.
import { seeded } from '../support/random.js';

const random = seeded(5);
const noise = () => random() * 2 - 1;

/** A matrix as `{ rows, columns, data }`, row after row. */
export function matrix(rows, columns, entry) {
  const data = new Float64Array(rows * columns).map((_, at) => entry(Math.floor(at / columns), at % columns));
  return { rows, columns, data };
}

export const transposed = ({ rows, columns, data }) => matrix(columns, rows, (i, j) => data[j * columns + i]);

export function product(a, b) {
  const { data } = transposed(b);
  const inner = a.columns;
  return matrix(a.rows, b.columns, (i, j) => {
    let sum = 0;
    for (let k = 0; k < inner; k++) sum += a.data[i * inner + k] * data[j * inner + k];
    return sum;
  });
}

/** The greatest magnitude of an entry, or NaN. */
export const greatest = ({ data }) => data.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

export const distance = (a, b) => greatest({ data: a.data.map((value, at) => value - b.data[at]) });

export const identity = (size) => matrix(size, size, (i, j) => Number(i === j));

/** max |qᵀq - I|. */
export const skew = (q) => distance(product(transposed(q), q), identity(q.columns));

const lowRank = (rank, entry) => (m, n) => product(matrix(m, rank, entry), matrix(rank, n, entry));
const each = (entry) => (m, n, range) => matrix(m, n, (i, j) => entry(i, j, Math.max(m, n), range));

/** Each kind makes an m by n matrix, whose entries stay between about 10^-range and 10^range. */
export const KINDS = {
  random: each(noise),
  zero: each(() => 0),
  ones: each(() => 1),
  constant: each(() => -0.1),
  checkerboard: each((i, j) => (i + j) % 2),
  'diagonal blocks': each((i, j) => Number(i >> 4 === j >> 4)),
  'blocks of far apart sizes': each((i, j, _, range) => (i % 3 === j % 3 ? 10 ** (range * ((i % 3) - 1)) : 0)),
  'rank 1': lowRank(1, noise),
  'rank 3, of small integers': lowRank(3, () => random.int(-2, 2)),
  'graded rows': each((i, _, size, range) => noise() * 10 ** ((-range * i) / size)),
  'graded columns': each((_, j, size, range) => noise() * 10 ** (range * ((2 * j) / size - 1))),
  'graded downwards': each((i, j, size, range) => noise() * 10 ** (range * (1 - (i + j) / size))),
  'graded upwards': each((i, j, size, range) => noise() * 10 ** (range * ((i + j) / size - 1))),
  'a graded band': each((i, j, size, range) => (Math.abs(i - j) < 2 ? 10 ** (range * ((i + j) / size - 1)) : 0)),
  'a band with no diagonal': each((i, j, _, range) => (Math.abs(i - j) === 1 ? 10 ** (range * noise()) : 0)),
  'entries of any size': each((_, __, ___, range) => noise() * 10 ** (range * noise())),
  huge: each((_, __, ___, range) => 10 ** range),
  tiny: each((i, j, _, range) => ((i * j) % 3) * 10 ** -range),
  Hilbert: each((i, j) => 1 / (i + j + 1)),
  Wilkinson: each((i, j, size) => (i === j ? Math.abs(i - (size - 1) / 2) : Number(Math.abs(i - j) === 1))),
};
