// Choosing between two values.
import type { Pass } from './compilation.js';
import { assemble, assignAll, flatten, variablesFor } from './conversion.js';
import { statementsOf, type Block, type Term } from './ir.js';
import { NOTHING, join, typeOf, type Value } from './values.js';

/** Branches up to this long are both computed, and one result is selected, which beats a jump on either device. */
const MAX_SPECULATED = 24;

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

/** One of two values that have both been computed. */
export function choose(pass: Pass, condition: Term, yes: Value, no: Value): Value {
  const type = join(typeOf(yes), typeOf(no));
  const others = flatten(pass, no, type);
  const terms = flatten(pass, yes, type).map((term, i) => pass.builder.select(condition, term, others[i]!));
  const chosen = assemble(pass, type, terms);
  // An index is exact as an integer, but not as a float32.
  const exact = [yes, no].every((side) => isExact(side) && (side.kind === 'known' || typeOf(side) === type));
  return exact && chosen.kind === 'computed' ? { ...chosen, exact } : chosen;
}

/** The value of one of two expressions, of which only the chosen one has any effect. */
export function branch(pass: Pass, condition: Term, yes: () => Value, no: () => Value): Value {
  if (condition.kind === 'constant') return condition.value ? yes() : no();
  const b = pass.builder;
  const blocks: [Block, Block] = [[], []];
  const values = [b.within(blocks[0], yes), b.within(blocks[1], no)] as const;
  const statements = statementsOf(blocks.flat());
  const pure = statements.every(({ op }) => op === 'compute' || op === 'read');
  const valueless = values.includes(NOTHING);
  if (pure && !valueless && statements.length <= MAX_SPECULATED) {
    b.block.push(...statements);
    return choose(pass, condition, ...values);
  }
  const either = { op: 'if', condition, yes: blocks[0], no: blocks[1] } as const;
  if (valueless) {
    b.emit(either);
    return NOTHING;
  }
  const type = join(typeOf(values[0]), typeOf(values[1]));
  const results = variablesFor(pass, type);
  blocks.forEach((block, side) => b.within(block, () => assignAll(pass, results, values[side]!, type)));
  b.emit(either);
  return assemble(pass, type, results);
}
