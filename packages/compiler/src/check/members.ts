// Fields of records, items of arrays, and elements of tensors.
import { isWeak } from '../dtype/promotion.js';
import { isInexact } from '../dtype/table.js';
import { suggestion } from '../errors.js';
import { derived, known, literal } from '../tree/known.js';
import type { Local } from '../tree/tree.js';
import { apply } from './apply.js';
import { choose } from './branches.js';
import type { Checker } from './checker.js';
import { assemble, convert } from './conversion.js';
import { memberOfThis } from './this.js';
import { checkInside } from './reports.js';
import { filled, windowOf } from './tiles/making.js';
import { elementwiseMethod, tileMembers, tileMethod, transposed } from './tiles/methods.js';
import { describe, itemsOf, leavesOf, list, mistake, numeric, partIn, shapeOf, typeOf } from './values.js';
import type { Computed, Numeric, Value } from './values.js';
import { integerOf } from './wholes.js';

/** `owner.name` */
export function property(checker: Checker, owner: Value, name: string): Value {
  if (owner.kind === 'context') return memberOfThis(owner, name);
  if (name === 'T' && owner.kind === 'computed' && shapeOf(owner).length > 0) return transposed(checker, owner);
  const members = membersOf(owner);
  const member = members.get(name);
  if (member) return partIn(owner, member);
  const names = [...members.keys(), ...(owner.kind === 'tensor' ? ['at', 'atClamped'] : [])];
  const hint = suggestion(name, names) || (names.length ? ` It has: ${names.slice(0, 20).join(', ')}.` : '');
  throw mistake(`This is ${describe(owner)}, which has no '${name}'.${hint}`);
}

function membersOf(owner: Value): ReadonlyMap<string, Value> {
  if (owner.kind === 'group') return owner.list ? new Map([['length', literal(owner.fields.size)]]) : owner.fields;
  if (owner.kind === 'computed') return tileMembers(owner);
  if (owner.kind !== 'tensor') return new Map();
  const size = known('weakInt', `input${owner.input}.size`, 'config', (call) => call.inputs[owner.input]!.layout.size);
  return new Map(
    Object.entries({
      shape: list(owner.shape),
      rank: literal(owner.shape.length),
      size,
      dtype: { kind: 'text', text: owner.dtype } as const,
    }),
  );
}

/** `array[index]`. An index that is only known at run time gives zero if it is out of range. */
export function item(checker: Checker, owner: Value, index: Numeric): Value {
  if (owner.kind === 'tensor' || shapeOf(owner).length > 0)
    throw mistake(`Read an element of ${describe(owner)} with at(...).`);
  const items = itemsOf(owner);
  if (index.kind === 'known' && index.literal !== undefined) return items[fixedPosition(items, index.literal)]!;
  const first = items[0] ?? literal(0);
  if (first.kind === 'tensor') throw mistake('A tensor is picked by a fixed index, or by for (const x of xs).');
  const type = typeOf(first);
  const zero = assemble(
    type,
    leavesOf(type).map((each) => filled(checker, each.shape, convert(checker, literal(0), each.type)).local),
  );
  return items.reduce((others, each, i) => choose(checker, isAt(checker, index, i), each, others), zero);
}

function fixedPosition(items: readonly Value[], index: unknown): number {
  if (!items[Number(index)]) throw mistake(`An array of ${items.length} has no item ${String(index)}.`);
  return Number(index);
}

const isAt = (checker: Checker, index: Numeric, position: number) => apply(checker, 'equal', index, literal(position));

/** `array` with `value` in place of one item. */
export function withItem(checker: Checker, array: Value, index: Numeric, value: Value): Value {
  const items = itemsOf(array);
  if (index.kind === 'known' && index.literal !== undefined)
    return list(items.with(fixedPosition(items, index.literal), value));
  return list(items.map((each, i) => choose(checker, isAt(checker, index, i), value, each)));
}

/** `owner.name(...args)` */
export function method(checker: Checker, owner: Value, name: string, args: readonly Value[]): Value {
  if (owner.kind === 'computed' && shapeOf(owner).length > 0) return tileMethod(checker, owner, name, args);
  // A fold over a tile's only axis gives a number, which its type cannot foresee.
  const elementwise = 'type' in owner && elementwiseMethod(name);
  if (elementwise) return elementwise(checker, owner as Computed, args, name);
  if (owner.kind === 'tensor' && name === 'tile') return windowOf(checker, owner, args);
  if (owner.kind === 'tensor' && (name === 'at' || name === 'atClamped')) {
    const indices = indicesOf(checker, args, owner.shape.length, 'tensor');
    if (name === 'at') checkInside(checker, indices, owner.shape);
    return checker.compute(owner.dtype, (to) => ({ op: 'read', to, tensor: owner, indices, clamped: name !== 'at' }));
  }
  const isList = owner.kind === 'group' && owner.list;
  if (isList && name === 'with' && args.length === 2) return withItem(checker, owner, numeric(args[0]!), args[1]!);
  if (isList && name === 'slice' && args.every((arg) => arg.kind === 'known' && arg.literal !== undefined)) {
    return list(itemsOf(owner).slice(...args.map((arg) => Number((arg as { literal: unknown }).literal))));
  }
  const methods =
    owner.kind === 'tensor'
      ? 'at(...) and atClamped(...)'
      : isList && 'with(index, value), and slice with fixed bounds';
  throw mistake(`This is ${describe(owner)}, which has ${methods ? `only the methods ${methods}` : 'no methods'}.`);
}

/** The indices of one element, given apart or in arrays. */
export function indicesOf(checker: Checker, args: readonly Value[], rank: number, of: 'tensor' | 'tile'): Local[] {
  const given = args.flatMap((arg) => (arg.kind === 'group' ? itemsOf(arg) : arg)).map(numeric);
  if (given.length !== rank) throw mistake(`This ${of} has ${rank} axes, but got ${given.length} indices.`);
  return given.map((index) => indexOf(checker, index));
}

/** A number as an index. A weak float is truncated. */
function indexOf(checker: Checker, value: Numeric): Local {
  if (shapeOf(value).length > 0)
    throw mistake(`An index is one number, not ${describe(value)}. Gather with build(shape, (i) => ...).`);
  const index = integerOf(checker, value);
  if (!isWeak(index.type) && isInexact(index.type)) {
    throw mistake(`An index must be an integer, not ${index.type}. Convert it with int32(...).`);
  }
  if (index.kind === 'computed') return index.local;
  // One that int32 cannot hold stays out of range, on the same side.
  const held = derived(
    'weakInt',
    'index',
    [index],
    (at) => Math.trunc(Math.min(Math.max(Number(at), -(2 ** 30)), 2 ** 31 - 1)) || 0,
  );
  return convert(checker, held, 'int32').local;
}
