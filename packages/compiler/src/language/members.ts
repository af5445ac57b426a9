// Fields of records, items of arrays, and elements of tensors.
import { isWeak } from '../dtype/promotion.js';
import { isInexact, partsOf } from '../dtype/table.js';
import { suggestion } from '../errors.js';
import { apply } from './apply.js';
import { choose } from './branches.js';
import { TRUE, constant } from './builder.js';
import type { Pass } from './compilation.js';
import { assemble, convert, machinesOf, truth } from './conversion.js';
import { machineOfCell, type Term } from './ir.js';
import { cellOf, decode } from './representation.js';
import { integerOf } from './special-cases.js';
import { computed, describe, itemsOf, known, list, literal, mistake, numeric, typeOf } from './values.js';
import type { Numeric, TensorValue, Value } from './values.js';

/** `owner.name` */
export function property(owner: Value, name: string): Value {
  const members = membersOf(owner);
  const member = members.get(name);
  if (member) return member;
  const names = [...members.keys(), ...(owner.kind === 'tensor' ? ['at', 'atClamped'] : [])];
  const hint = suggestion(name, names) || (names.length ? ` It has: ${names.slice(0, 20).join(', ')}.` : '');
  throw mistake(`This is ${describe(owner)}, which has no '${name}'.${hint}`);
}

function membersOf(owner: Value): ReadonlyMap<string, Value> {
  if (owner.kind === 'group') return owner.list ? new Map([['length', literal(owner.fields.size)]]) : owner.fields;
  if (owner.kind !== 'tensor') return new Map();
  const size = known('weakInt', (call) =>
    owner.shape.reduce((count, length) => count * Number(length.evaluate(call)), 1),
  );
  return new Map(Object.entries({ shape: list(owner.shape), rank: literal(owner.shape.length), size }));
}

/** `array[index]`. An index that is only known at run time gives zero if it is out of range. */
export function item(pass: Pass, owner: Value, index: Numeric): Value {
  if (owner.kind === 'tensor') throw mistake('Read an element of a tensor with at(...).');
  const items = itemsOf(owner);
  if (index.kind === 'known' && index.literal !== undefined) return items[fixedPosition(items, index.literal)]!;
  const first = items[0] ?? literal(0);
  if (first.kind === 'tensor') throw mistake('A tensor is picked by a fixed index, or by for (const x of xs).');
  const type = typeOf(first);
  const zeros = machinesOf(pass, type).map((machine) => constant(machine, 0));
  const zero = assemble(pass, type, zeros);
  return items.reduce((others, each, i) => choose(pass, isAt(pass, index, i), each, others), zero);
}

function fixedPosition(items: readonly Value[], index: unknown): number {
  if (!items[Number(index)]) throw mistake(`An array of ${items.length} has no item ${String(index)}.`);
  return Number(index);
}

const isAt = (pass: Pass, index: Numeric, position: number) =>
  truth(pass, apply(pass, 'equal', index, literal(position)));

/** `array` with `value` in place of one item. */
export function withItem(pass: Pass, array: Value, index: Numeric, value: Value): Value {
  const items = itemsOf(array);
  if (index.kind === 'known' && index.literal !== undefined)
    return list(items.with(fixedPosition(items, index.literal), value));
  return list(items.map((each, i) => choose(pass, isAt(pass, index, i), value, each)));
}

/** `owner.name(...args)` */
export function method(pass: Pass, owner: Value, name: string, args: readonly Value[]): Value {
  if (owner.kind === 'tensor' && (name === 'at' || name === 'atClamped')) {
    const indices = args.flatMap((arg) => (arg.kind === 'group' ? itemsOf(arg) : arg)).map(numeric);
    return element(pass, owner, indices, name === 'atClamped');
  }
  const isList = owner.kind === 'group' && owner.list;
  if (isList && name === 'with' && args.length === 2) return withItem(pass, owner, numeric(args[0]!), args[1]!);
  if (isList && name === 'slice' && args.every((arg) => arg.kind === 'known' && arg.literal !== undefined)) {
    return list(itemsOf(owner).slice(...args.map((arg) => Number((arg as { literal: unknown }).literal))));
  }
  const methods =
    owner.kind === 'tensor'
      ? 'at(...) and atClamped(...)'
      : isList && 'with(index, value), and slice with fixed bounds';
  throw mistake(`This is ${describe(owner)}, which has ${methods ? `only the methods ${methods}` : 'no methods'}.`);
}

/** Every load is bounded: the offset that reaches the device is inside the tensor, or 0. */
function element(pass: Pass, tensor: TensorValue, indices: readonly Numeric[], clamped: boolean): Value {
  const { input, dtype, shape, strides } = tensor;
  if (indices.length !== shape.length)
    throw mistake(`This tensor has ${shape.length} axes, but got ${indices.length} indices.`);
  const b = pass.builder;
  const int32 = (value: Numeric) => convert(pass, value, 'int32').parts[0]!;
  let inside = TRUE;
  const offsets = indices.map((index, axis) => {
    const length = int32(shape[axis]!);
    let position = positionOf(pass, integerOf(pass, index));
    if (clamped) position = b.op('min', b.op('max', position, 0), b.op('sub', length, 1));
    const tested = clamped ? constant('int32', 0) : position;
    inside = b.op('and', inside, b.compare('lt', b.bitcast(tested, 'uint32'), b.bitcast(length, 'uint32')));
    return b.op('mul', position, int32(strides[axis]!));
  });
  const total = offsets.length ? offsets.reduce((x, y) => b.op('add', x, y)) : constant('int32', 0);
  const offset = b.select(inside, total, 0);
  const parts = Array.from({ length: partsOf(dtype) }, (_, part) => {
    const to = b.register(machineOfCell(cellOf(dtype)));
    b.emit({ op: 'read', to, input, index: part ? b.op('add', offset, part) : offset });
    return decode(b, b.select(inside, to, 0), dtype);
  });
  return computed(dtype, ...parts);
}

/** An index as an int32. One that int32 cannot hold stays out of range, on the same side. */
function positionOf(pass: Pass, index: Numeric): Term {
  const dtype = pass.carrier(index.type);
  if (isInexact(dtype) && index.type !== 'weakFloat') {
    throw mistake(`An index must be an integer, not ${dtype}. Convert it with int32(...).`);
  }
  const roomy = index.kind === 'known' || dtype === 'uint32' || dtype.endsWith('64');
  const limit = (name: string, value: Numeric, bound: number) => apply(pass, name, value, literal(bound));
  const low = roomy && (isWeak(index.type) || dtype === 'int64') ? limit('max', index, -1) : index;
  return convert(pass, roomy ? limit('min', low, 2 ** 31 - 1) : low, 'int32').parts[0]!;
}
