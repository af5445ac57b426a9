// Choosing between two values.
import type { Steps } from '../tree/tree.js';
import type { Checker } from './checker.js';
import { assemble, assignAll, flatten, getAll, localOf, localsFor, variablesFor } from './conversion.js';
import { NOTHING, join, leavesOf, literalOf, typeOf, type Numeric, type Value, type ValueType } from './values.js';

/** Whether 32 bits hold a weak value exactly. */
function isExact(value: Value): boolean {
  if (value.kind !== 'known') return value.kind === 'computed' && value.exact === true;
  const number = Number(value.literal);
  return (
    value.literal !== undefined &&
    Object.is(Math.fround(number), number) &&
    (Math.abs(number) < 2 ** 24 || !Number.isFinite(number))
  );
}

/** An index is exact as an integer, but not as a float32. */
function withExactness(chosen: Value, sides: readonly Value[]): Value {
  if (chosen.kind !== 'computed') return chosen;
  const exact = sides.every(
    (side) => isExact(side) && (side.kind === 'known' || (side as Numeric).type === chosen.type),
  );
  return { ...chosen, exact };
}

/** One of two values that have both been computed, by a bool. */
export function choose(checker: Checker, condition: Numeric, yes: Value, no: Value): Value {
  // Numbers broadcast, as in any operation.
  const own = (value: Value): ValueType =>
    value.kind === 'computed' ? { ...typeOf(value), shape: [] } : typeOf(value);
  const type = join(checker, own(yes), own(no));
  const test = localOf(checker, condition);
  const [others, firsts] = [flatten(checker, no, type), flatten(checker, yes, type)];
  const locals = leavesOf(type).map(
    (each, i) =>
      checker.compute(each.type, (to) => ({ op: 'select', to, condition: test, yes: firsts[i]!, no: others[i]! }))
        .local,
  );
  return withExactness(assemble(type, locals), [yes, no]);
}

/** {@link choose}, for numbers. */
export const select = choose as (checker: Checker, condition: Numeric, yes: Numeric, no: Numeric) => Numeric;

/** The value of one of two expressions, of which only the chosen one has any effect. */
export function branch(checker: Checker, test: Numeric, yes: () => Value, no: () => Value): Value {
  if (literalOf(test) !== undefined) return literalOf(test) ? yes() : no();
  const condition = localOf(checker, test);
  const bodies: [Steps, Steps] = [[], []];
  const values = [checker.within(bodies[0], yes), checker.within(bodies[1], no)] as const;
  if (values.includes(NOTHING)) {
    checker.branch(condition, ...bodies);
    return NOTHING;
  }
  const type = join(checker, typeOf(values[0]), typeOf(values[1]));
  if (leavesOf(type).some(({ shape }) => shape.length > 0)) {
    const variables = variablesFor(checker, type);
    bodies.forEach((body, side) => checker.within(body, () => assignAll(checker, variables, values[side]!, type)));
    checker.branch(condition, ...bodies);
    return getAll(checker, variables, type);
  }
  const [first, second] = bodies.map((body, side) => {
    return { body, outputs: checker.within(body, () => flatten(checker, values[side]!, type)) };
  });
  const results = localsFor(checker, type);
  checker.emit({ op: 'if', condition, yes: first!, no: second!, results });
  return withExactness(assemble(type, results), values);
}
