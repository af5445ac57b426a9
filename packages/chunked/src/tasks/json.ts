// Configs and scalars as plain JSON, which lacks bigints, NaN, the infinities and -0.
import { OpyardError, describeValue, isRecord } from '@opyard/core';

/** What survives `JSON.stringify`. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A value as JSON. A function stands for its text, as kernel code does. */
export function toJson(value: unknown): Json {
  if (value === null || typeof value === 'boolean' || typeof value === 'string') return value;
  if (typeof value === 'function') return String(value);
  if (typeof value === 'bigint') return { $bigint: String(value) };
  if (Object.is(value, -0)) return { $number: '-0' };
  if (typeof value === 'number') return Number.isFinite(value) ? value : { $number: String(value) };
  if (value === undefined) return null;
  if (Array.isArray(value)) return value.map(toJson);
  if (typeof value !== 'object' || !isRecord(value)) {
    const reason = `The config of a chunked call is sent as data, which ${describeValue(value)} is not.`;
    throw new OpyardError('BAD_CONFIG', reason);
  }
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  // A doubled mark keeps a user's own key apart from the two above.
  return Object.fromEntries(entries.map(([key, member]) => [key.replace(/^\$/, '$$$$'), toJson(member)]));
}

/** The reverse of {@link toJson}. */
export function fromJson(json: Json): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(fromJson);
  if (typeof json.$bigint === 'string') return BigInt(json.$bigint);
  if (typeof json.$number === 'string') return Number(json.$number);
  return Object.fromEntries(Object.entries(json).map(([key, member]) => [key.replace(/^\$/, ''), fromJson(member)]));
}
