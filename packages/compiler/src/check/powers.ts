import { isWeak } from '../dtype/promotion.js';
import { isHalf, isInexact } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { derived, type Known } from '../tree/known.js';
import { apply, applyPlainly, onHost, type SpecialCase } from './apply.js';
import type { Checker } from './checker.js';
import { convert } from './conversion.js';
import { literalOf, type Numeric } from './values.js';

/** Small whole powers are products. Rounding those in half precision twice would cost too much of its precision. */
function product(checker: Checker, x: Numeric, count: unknown): Numeric | undefined {
  if (x.kind === 'known' || x.type === 'bool') return undefined;
  if (count !== 2 && (isHalf(x.type) || (count !== 3 && count !== 4))) return undefined;
  const square = apply(checker, 'multiply', x, x);
  return count === 2 ? square : apply(checker, 'multiply', square, count === 3 ? x : square);
}

/** No type may depend on the value of a scalar argument, so a negative one is refused when it comes. */
function notNegative(exponent: Known): Known {
  return derived('weakInt', 'notNegative', [exponent], (value) => {
    if (Number(value) >= 0) return value;
    const reason = `A power of an index with the exponent ${value} is no integer. Cast its base, as in float32(i) ** n.`;
    throw new OpyardError('OUT_OF_RANGE', reason);
  });
}

/** An integer to a weak power is an integer, unless the exponent may be negative. */
export const power: SpecialCase = (checker, name, args) => {
  if (name !== 'pow') return undefined;
  const [x, y] = args as [Numeric, Numeric];
  if (y.type !== 'weakInt') return undefined;
  const small = product(checker, x, literalOf(y));
  const isFloat = isWeak(x.type) ? x.type === 'weakFloat' : isInexact(x.type);
  if (small || isFloat || (x.kind === 'known' && literalOf(x) !== undefined && literalOf(y) !== undefined))
    return small;
  if (y.kind === 'known' && y.source === 'argument') {
    return x.kind === 'computed' && x.type === 'weakInt' ? applyPlainly(checker, name, [x, notNegative(y)]) : undefined;
  }

  const site = `${checker.site} ${checker.place.start}`;
  if (!checker.premises.floatPowers?.includes(site)) {
    checker.wholePowers.push({ site, exponent: y.kind === 'known' ? y : y.local });
    return undefined;
  }
  const float = y.kind === 'known' ? derived('weakFloat', 'float', [y], Number) : convert(checker, y, 'weakFloat');
  return onHost(name, [x, float]) ?? applyPlainly(checker, name, [x, float]);
};
