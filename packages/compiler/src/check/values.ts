// What an expression of the kernel language stands for while it is being checked.
import { promote, type NumberType } from '../dtype/promotion.js';
import { OpyardError } from '../errors.js';
import type { FunctionText } from '../syntax/names.js';
import type { Source } from '../syntax/source.js';
import type { Known } from '../tree/known.js';
import { shapeText, typeName } from '../tree/print.js';
import type { Local, TensorInput, TileShape } from '../tree/tree.js';
import type { Checker } from './checker.js';
import type { Scope } from './scope.js';

/** A number or a tile that the device computes. Of the forms that it has, those that go unused are pruned. */
export interface Computed {
  readonly kind: 'computed';
  readonly type: NumberType;
  readonly local: Local;
  /** A weak value that 32 bits hold exactly, such as an index as it was given. */
  readonly exact?: boolean;
  /** It comes from `>>>` or `Math.imul`. So it has a dtype, but bitwise operators treat it as JavaScript does. */
  readonly word?: boolean;
  /** A word that is known to be from 0 to 2^31 - 1. */
  readonly small?: boolean;
  /** For a weak float: the weak integers that it is the quotient of. */
  readonly ratio?: readonly [Numeric, Numeric];
  /** For a weak float or an unsigned word: the weak integer that it equals. */
  readonly whole?: Numeric;
  /** What it would be if bitwise operators had not cut it to 32 bits. That is what a 64-bit dtype meets. */
  readonly uncut?: Computed;
  /** For a tile: it was reached through a name, as a group may be. */
  readonly named?: boolean;
}

/** A number. */
export type Numeric = Known | Computed;

/** A record, or with `list` an array, whose fields are then named 0, 1, ... */
export interface Group {
  readonly kind: 'group';
  readonly list: boolean;
  readonly fields: ReadonlyMap<string, Value>;
  /** How many values it has, at any depth. */
  readonly size: number;
  /** It was reached through a name, so JavaScript would share it where kernel code copies it. */
  readonly named?: boolean;
}

/** An input that the code reads at indices of its own choice. */
export interface TensorValue extends TensorInput {
  readonly kind: 'tensor';
}

/** A function, with the names that it sees. */
export interface Closure {
  readonly kind: 'function';
  readonly name: string;
  readonly node: FunctionText;
  readonly source: Source;
  readonly scope: Scope;
}

/** `this`, with the names that the call defines. */
export interface Context {
  readonly kind: 'context';
  readonly scope: Scope;
}

/** All that an expression can stand for. */
export type Value =
  | Numeric
  | Group
  | TensorValue
  | Closure
  | Context
  | { readonly kind: 'built-in'; readonly name: string }
  | { readonly kind: 'text'; readonly text: string }
  | typeof NOTHING;

/** The result of a function that returns nothing. */
export const NOTHING = { kind: 'nothing' } as const;

/** The type of a number. `word` is true for a weak integer too. */
export interface Leaf {
  readonly type: NumberType;
  readonly word: boolean;
  readonly shape: TileShape;
}

/** The type of something that a variable can hold. */
export type ValueType = Leaf | { readonly list: boolean; readonly fields: ReadonlyMap<string, ValueType> };

/** The type of a number that is no word. */
export const leaf = (type: NumberType, shape: TileShape = []): Leaf => ({ type, word: type === 'weakInt', shape });

/** The shape of a tile, and none for anything else. */
export const shapeOf = (value: Value): TileShape => (value.kind === 'computed' ? value.local.shape : []);

/** A mistake in kernel code, before its place in the source is known. */
export const mistake = (reason: string) => new OpyardError('BAD_CODE', reason);

/** A number that the device computes. */
export const computed = (local: Local): Computed => ({ kind: 'computed', type: local.type, local });

/** Without this, a few lines such as `const b = [a, a]` could describe more values than memory holds. */
const MAX_GROUP_SIZE = 4096;

/** A record or an array of these fields. */
export function group(isList: boolean, fields: ReadonlyMap<string, Value>): Group {
  let size = fields.size;
  for (const field of fields.values()) if (field.kind === 'group') size += field.size;
  if (size > MAX_GROUP_SIZE) {
    throw new OpyardError('LIMIT', `An array or a record has at most ${MAX_GROUP_SIZE} values. Pass more as a tensor.`);
  }
  return { kind: 'group', list: isList, fields, size };
}

/** An array of these items. */
export function list(items: readonly Value[]): Group {
  return group(true, new Map(items.map((item, i) => [String(i), item])));
}

/** A value that has, or has not, been reached through a name. */
export function withNamed(value: Value, named: boolean | undefined): Value {
  if (value.kind !== 'group' && (value.kind !== 'computed' || shapeOf(value).length === 0)) return value;
  return Boolean(value.named) !== Boolean(named) ? { ...value, named: Boolean(named) } : value;
}

/** A field or an item of `owner`. */
export const partIn = (owner: Value, part: Value): Value =>
  owner.kind === 'group' && owner.named ? withNamed(part, true) : part;

/** Fields of the same names, each passed through `map`. */
export function mapFields<From, To>(fields: ReadonlyMap<string, From>, map: (field: From, name: string) => To) {
  return new Map(Array.from(fields, ([name, field]) => [name, map(field, name)]));
}

/** What kind of thing a value is, for a message. */
export function describe(value: Value): string {
  if (value.kind === 'group') return value.list ? 'an array' : 'a record';
  if (value.kind === 'text') return 'a string';
  if (value.kind === 'built-in') return 'a function';
  if (shapeOf(value).length > 0) return `a tile of shape ${shapeText(shapeOf(value))}`;
  return value.kind === 'nothing' ? 'nothing' : 'type' in value ? 'a number' : `a ${value.kind}`;
}

/** The value, which must be a number. */
export function numeric(value: Value): Numeric {
  if (value.kind === 'known' || value.kind === 'computed') return value;
  const hint = value.kind === 'tensor' ? ' Read an element with at(...).' : '';
  throw mistake(`A number belongs here, not ${describe(value)}.${hint}`);
}

/** The value of a number that is the same for every call. */
export const literalOf = (value: Value) => (value.kind === 'known' ? value.literal : undefined);

/** The items of a value, which must be an array. */
export function itemsOf(value: Value): Value[] {
  if (value.kind === 'group' && value.list) return Array.from(value.fields.values(), (item) => partIn(value, item));
  throw mistake(`An array belongs here, not ${describe(value)}.`);
}

/** The type of a value, which must be made of numbers. */
export function typeOf(value: Value): ValueType {
  if (value.kind === 'group') return { list: value.list, fields: mapFields(value.fields, typeOf) };
  const number = numeric(value);
  return number.kind === 'computed' && number.word
    ? { ...leaf(number.type, shapeOf(number)), word: true }
    : leaf(number.type, shapeOf(number));
}

/** The types of the numbers in a type, in order. */
export const leavesOf = (type: ValueType): Leaf[] =>
  'fields' in type ? [...type.fields.values()].flatMap(leavesOf) : [type];

/** A type as messages show it. */
export function formatType(type: ValueType): string {
  if (!('fields' in type)) return typeName(type.type) + (type.shape.length ? shapeText(type.shape) : '');
  const fields = Array.from(type.fields, ([name, field]) => (type.list ? '' : `${name}: `) + formatType(field));
  return type.list ? `[${fields.join(', ')}]` : `{ ${fields.join(', ')} }`;
}

/** Whether two types are one. */
export function sameType(a: ValueType, b: ValueType): boolean {
  const others = leavesOf(b);
  return formatType(a) === formatType(b) && leavesOf(a).every(({ word }, i) => word === others[i]!.word);
}

/** The type that holds both: the promotion, field by field. */
export function join(checker: Checker, a: ValueType, b: ValueType): ValueType {
  if (!('fields' in a) && !('fields' in b)) {
    if (checker.sameShape(a.shape, b.shape))
      return { type: promote(a.type, b.type), word: a.word && b.word, shape: a.shape };
    const shapes = [a, b].map(({ shape }) => shapeText(shape)).join(' and ');
    throw mistake(
      `The shapes ${shapes} meet here, but a variable or a result keeps one shape. Start from zeros(shape).`,
    );
  }
  const alike = 'fields' in a && 'fields' in b && a.list === b.list && a.fields.size === b.fields.size;
  if (!alike || ![...a.fields.keys()].every((name) => b.fields.has(name))) {
    throw mistake(`${formatType(a)} and ${formatType(b)} meet here, but they must have the same fields.`);
  }
  return { list: a.list, fields: mapFields(a.fields, (field, name) => join(checker, field, b.fields.get(name)!)) };
}
