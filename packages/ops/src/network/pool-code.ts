// The kernel code of the pools, for any number of axes. A value in it is a number, or a tile of several planes.
import { sizeOf, type DType } from '@opyard/core';
import { overhangs, type PoolAxis } from './pool-axes.js';

/** A window of up to this many pixels is compiled in, so that its loops unroll. */
export const SMALL_WINDOW = 64;

/** How many pixels a window has. */
export const pixelsOf = (axes: readonly PoolAxis[]): number => sizeOf(axes.map(({ window }) => window));

/** How code reaches the planes that it works on. */
export interface Planes {
  /** Names the indices that come before those in a plane. */
  readonly index: string;
  /** Code for an input at a place in those planes, which is zero outside. */
  readonly read: (input: string, place: string) => string;
  readonly zero: (dtype: DType) => string;
}

/** The `code` and `constants` of each pool. `T` is the dtype to compute in. */
export function poolCode(axes: readonly PoolAxis[], T: DType, { index, read, zero }: Planes) {
  const small = pixelsOf(axes) <= SMALL_WINDOW;
  // In `text`, # stands for the number of an axis.
  const spelt = (text: string, k: number) =>
    text
      .replace(/(window|stride|before)#/g, (name, key: keyof PoolAxis) => (small ? String(axes[k]![key]) : name))
      .replaceAll('#', String(k));
  const each = (text: string | ((axis: PoolAxis) => string), separator = ', ') =>
    axes.map((axis, k) => spelt(typeof text === 'string' ? text : text(axis), k)).join(separator);
  const nested = (open: string | ((axis: PoolAxis) => string), body: string) =>
    `${each(open, '\n')}\n${body}\n${'}'.repeat(axes.length)}`;
  const constants = Object.fromEntries(
    axes.flatMap((axis, k) => Object.entries(axis).map(([key, value]) => [key + k, value])),
  );
  const program = (inputs: string, place: string, body: string) => ({
    constants,
    code: `(${inputs}, [${index}, ${each(place)}]) => {\n${body}\n}`,
  });

  // Window w covers the pixels from `from` to before `to`.
  const bounds = each((axis) => {
    const [from, to] = overhangs(axis) ? ['max(first#, 0)', 'min(end#, length#)'] : ['first#', 'end#'];
    return `const first# = w# * stride# - before#, end# = first# + window#, from# = ${from}, to# = ${to};`;
  }, '\n');
  const area = each((axis) => (overhangs(axis) ? '(to# - from#)' : 'window#'), ' * ');
  const placeOf = (inset: string) => axes.reduce((sum, _, k) => `(${sum}) * ${spelt(`window# + ${inset}`, k)}`, '0');
  const eachPixel = small
    ? 'for (let k# = 0; k# < window#; k#++) { const i# = first# + k#;'
    : 'for (let i# = from#; i# < to#; i#++) {';
  // In place of the padding, the nearest pixel is read again: that changes no maximum.
  const nearest = (axis: PoolAxis) => (small && overhangs(axis) ? 'min(max(i#, 0), length# - 1)' : 'i#');
  const eachValue = (body: string) =>
    nested((axis) => `${eachPixel} const p# = ${nearest(axis)};`, `const value = ${read('x', each('p#'))};\n${body}`);
  const corner = `${bounds}\nlet best = ${read('x', each('from#'))};`;

  // Each window w that may cover pixel i, in order, with the pixel's `inset` in it.
  const overWindows = (term: string, before = '') => `
    let sum = ${zero(T)};
    ${nested(
      ({ window, stride }) =>
        `const last# = truncDivide(i# + before#, stride#);
        ${
          small
            ? `for (let k# = ${Math.ceil(window / stride) - 1}; k# >= 0; k#--) { const w# = last# - k#;`
            : `const least# = truncDivide(max(i# + before# - window# + stride#, 0), stride#);
              for (let w# = least#; w# <= min(last#, count# - 1); w#++) {`
        }
        const inset# = i# + before# - w# * stride#;`,
      `${before}
      const covers = ${each(({ window, stride }) => (window % stride ? 'inset# < window#' : 'true'), ' && ')};
      const share = ${T}(${read('dy', each('w#'))});
      sum += ${term};`,
    )}
    return sum;`;

  return {
    maximum: program('x', 'w#', `${corner}\n${eachValue('best = max(best, value);')}\nreturn best;`),
    /** Where in its window the first maximum is, counting along the rows. */
    winner: program(
      'x',
      'w#',
      `${corner}
      let place = ${zero('int32')} + ${placeOf('from# - first#')};
      ${eachValue(`const wins = logicalNot((value <= best) | isNaN(best));
        place = where(wins, ${placeOf('p# - first#')}, place);
        best = where(wins, value, best);`)}
      return place;`,
    ),
    /** Each row is summed apart, to keep rounding small. */
    mean: program(
      'x',
      'w#',
      `${bounds}
      let sum0 = ${zero(T)};
      ${axes.reduceRight(
        (body, _, k) =>
          `${spelt(eachPixel, k)} let sum${k + 1} = ${body ? `${zero(T)};\n${body}` : `${read('x', each('i#'))};`}
          sum${k} += sum${k + 1}; }`,
        '',
      )}
      return sum0 / (${area});`,
    ),
    toWinners: program(
      'dy, winners',
      'i#',
      overWindows(`where(${read('winners', each('w#'))} === (covers ? ${placeOf('inset#')} : -1), share, 0)`),
    ),
    // A window that is not there has a share of zero, and may have no area.
    shares: program(
      'dy',
      'i#',
      overWindows(`where(covers, share / ${axes.some(overhangs) ? `max(abs(${area}), 1)` : `(${area})`}, 0)`, bounds),
    ),
  };
}
