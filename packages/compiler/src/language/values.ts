// What an expression of the kernel language stands for while it is being compiled.
import type { Function as FunctionNode } from 'acorn';
import { promote, typeOfScalar, type NumberType, type WeakType } from '../dtype/promotion.js';
import type { DType, Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Layout } from '../shape/layout.js';
import type { Term } from './ir.js';
import type { Scope } from './scope.js';
import type { Source } from './source.js';

/** What varies between the calls of one program. */
export interface CallValues {
  readonly inputs: readonly { readonly layout: Layout; readonly scalar: Scalar | undefined }[];
  readonly constants: Readonly<Record<string, Scalar>>;
  readonly identity: Scalar | Readonly<Record<string, Scalar>> | undefined;
}

/**
 * A scalar that the host can work out: from literals, scalar arguments, constants and shapes. It stays exact
 * until it meets a dtype, and then becomes a constant or a parameter of that dtype.
 */
export interface Known {
  readonly kind: 'known';
  readonly type: WeakType | 'bool';
  /** The value, if it is the same for every call. */
  readonly literal?: Scalar;
  /** How many operations `evaluate` takes. */
  readonly cost: number;
  evaluate(call: CallValues): Scalar;
}

/** A number that the device computes: one term, or two for a complex one. */
export interface Computed {
  readonly kind: 'computed';
  readonly type: NumberType;
  readonly parts: readonly Term[];
  /** A weak value that 32 bits hold exactly, such as an index as it was given. */
  readonly exact?: boolean;
  /** For a weak float: the weak integers that it is the quotient of, or the weak integer that it equals. */
  readonly ratio?: readonly [Numeric, Numeric];
  readonly whole?: Numeric;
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
}

/** An input that the code reads at indices of its own choice. */
export interface TensorValue {
  readonly kind: 'tensor';
  readonly input: number;
  readonly dtype: DType;
  readonly shape: readonly Known[];
  readonly strides: readonly Known[];
}

/** A function, with the names that it sees. */
export interface Closure {
  readonly kind: 'function';
  readonly name: string;
  readonly node: Pick<FunctionNode, 'params' | 'body' | 'start'>;
  readonly source: Source;
  readonly scope: Scope;
}

/** All that an expression can stand for. */
export type Value =
  Numeric | Group | TensorValue | Closure | { readonly kind: 'text'; readonly text: string } | typeof NOTHING;

/** The result of a function that returns nothing. */
export const NOTHING = { kind: 'nothing' } as const;

/** The type of something that a variable can hold. */
export type ValueType = NumberType | { readonly list: boolean; readonly fields: ReadonlyMap<string, ValueType> };

/** A mistake in kernel code, before its place in the source is known. */
export const mistake = (reason: string) => new OpyardError('BAD_CODE', reason);

/** A scalar that is the same for every call. */
export function literal(value: Scalar): Known {
  return { kind: 'known', type: typeOfScalar(value), literal: value, cost: 0, evaluate: () => value };
}

/** A scalar that the host works out for each call. */
export function known(type: Known['type'], evaluate: Known['evaluate']): Known {
  return { kind: 'known', type, cost: 1, evaluate };
}

/** A number that the device computes. */
export function computed(type: NumberType, ...parts: Term[]): Computed {
  return { kind: 'computed', type, parts };
}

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

/** Fields of the same names, each passed through `map`. */
export function mapFields<From, To>(fields: ReadonlyMap<string, From>, map: (field: From, name: string) => To) {
  return new Map(Array.from(fields, ([name, field]) => [name, map(field, name)]));
}

/** What kind of thing a value is, for a message. */
export function describe(value: Value): string {
  if (value.kind === 'group') return value.list ? 'an array' : 'a record';
  if (value.kind === 'text') return 'a string';
  return value.kind === 'nothing' ? 'nothing' : 'type' in value ? 'a number' : `a ${value.kind}`;
}

/** The value, which must be a number. */
export function numeric(value: Value): Numeric {
  if (value.kind === 'known' || value.kind === 'computed') return value;
  const hint = value.kind === 'tensor' ? ' Read an element with at(...).' : '';
  throw mistake(`A number belongs here, not ${describe(value)}.${hint}`);
}

/** The items of a value, which must be an array. */
export function itemsOf(value: Value): Value[] {
  if (value.kind === 'group' && value.list) return [...value.fields.values()];
  throw mistake(`An array belongs here, not ${describe(value)}.`);
}

/** The type of a value, which must be made of numbers. */
export function typeOf(value: Value): ValueType {
  return value.kind === 'group' ? { list: value.list, fields: mapFields(value.fields, typeOf) } : numeric(value).type;
}

/** A type as messages show it. Different types have different texts. */
export function formatType(type: ValueType): string {
  if (typeof type === 'string') return type === 'weakInt' ? 'integer' : type === 'weakFloat' ? 'float' : type;
  const fields = Array.from(type.fields, ([name, field]) => (type.list ? '' : `${name}: `) + formatType(field));
  return type.list ? `[${fields.join(', ')}]` : `{ ${fields.join(', ')} }`;
}

/** The type that holds both: the promotion, field by field. */
export function join(a: ValueType, b: ValueType): ValueType {
  if (typeof a === 'string' && typeof b === 'string') return promote(a, b);
  const alike = typeof a !== 'string' && typeof b !== 'string' && a.list === b.list && a.fields.size === b.fields.size;
  if (!alike || ![...a.fields.keys()].every((name) => b.fields.has(name))) {
    throw mistake(`${formatType(a)} and ${formatType(b)} meet here, but they must have the same fields.`);
  }
  return { list: a.list, fields: mapFields(a.fields, (field, name) => join(field, b.fields.get(name)!)) };
}
