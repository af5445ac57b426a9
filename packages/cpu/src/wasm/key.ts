import { describeValue } from '@opyard/core';
import { badWasm } from './signatures.js';

const functionIds = new WeakMap<object, number>();
let nextId = 0;

/**
 * Text that is equal only for equal values: plain data by its content, and a function by its identity. A closure is a
 * new function each time, so whatever it captures can never be mistaken for something else.
 */
export function keyOf(value: unknown): string {
  switch (typeof value) {
    case 'string':
      return `${value.length}'${value}`;
    case 'number':
      return Object.is(value, -0) ? '-0' : String(value);
    case 'bigint':
      return `${value}n`;
    case 'boolean':
    case 'undefined':
      return String(value);
    case 'function':
      if (!functionIds.has(value)) functionIds.set(value, nextId++);
      return `#${functionIds.get(value)}`;
  }
  if (value === null) return 'null';
  let key = '';
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) key += `${keyOf(value[i])},`;
    return `[${key}]`;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype)
    throw badWasm(`a variant holds only plain data and functions, not ${describeValue(value)}.`);
  for (const name in value as object)
    key += `${name.length}'${name}${keyOf((value as Record<string, unknown>)[name])},`;
  return `{${key}}`;
}
