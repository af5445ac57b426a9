import type { Result } from './messages.js';

/** Whether each element is two of `values`. */
export const isComplex = ({ dtype }: Pick<Result, 'dtype'>) => dtype.startsWith('complex');

/** From an element's position to the real number that is drawn for it: a complex one's magnitude. */
export function levelsOf(result: Pick<Result, 'dtype' | 'values'>): (at: number) => number {
  const { values } = result;
  if (isComplex(result)) return (at) => Math.hypot(Number(values[2 * at]), Number(values[2 * at + 1]));
  return (at) => Number(values[at]);
}
