import { OpyardError, describeValue, messageOf, numberOf, suggestion } from '@opyard/compiler';
import type { ZodObject } from 'zod';
import type { ConfigSchema } from './schema.js';
import { warnOfInlinedConstants } from './unused-constants.js';

/** How deep a config can nest and still be recognised when it comes again. */
export const MAX_CONFIG_DEPTH = 8;
const MAX_VALUES = 100_000;
const MAX_ISSUES = 5;

/** Refuses a config in which this many values have been met. */
export function checkConfigSize(values: number): void {
  if (values <= MAX_VALUES) return;
  throw new OpyardError('LIMIT', `A config has at most ${MAX_VALUES} values. Pass large data as a tensor.`);
}

/** True for an object that is only its keys and values. */
export function isRecord(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** A config whose arrays and records are its own, so that the caller can go on changing the original. */
export function copyOfConfig(config: unknown): unknown {
  let values = 0;
  function copy(value: unknown, depth: number): unknown {
    checkConfigSize(++values);
    if (typeof value !== 'object' || value === null || depth === MAX_CONFIG_DEPTH) return value;
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copy(member, depth + 1)]));
  }
  return copy(config, 0);
}

/** Whether a parsed config has a function in it. Kernel source has become text by then. */
export function holdsCallback(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'function';
  const open = depth < MAX_CONFIG_DEPTH && (Array.isArray(value) || isRecord(value));
  return open && Object.values(value).some((member) => holdsCallback(member, depth + 1));
}

/** Validates a config. Keys that the schema does not name are refused. */
export function parseConfig(schema: ConfigSchema, config: unknown): object {
  // zod freezes what it is given for a read-only array, even when it refuses it, so it gets a copy.
  let parsed = tryParse(schema, copyOfConfig(config));
  if (!parsed.success) {
    const refused = parsed.error.issues.map(({ path }) => path[0]);
    parsed = tryParse(schema, withNumbers(copyOfConfig(config), refused));
  }
  const known = Object.keys((schema as Partial<ZodObject>).shape ?? parsed.data ?? config ?? {});
  const unknown = Object.keys(typeof config === 'object' ? (config ?? {}) : {}).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    const keys = known.length ? ` It takes: ${known.join(', ')}.` : ' It takes no config.';
    const reason = `Unknown config key ${describeValue(unknown)}.${suggestion(unknown, known)}${keys}`;
    throw new OpyardError('BAD_CONFIG', reason);
  }
  if (parsed.success) {
    warnOfInlinedConstants(config);
    return Object.freeze(parsed.data);
  }
  const issues = parsed.error.issues.slice(0, MAX_ISSUES);
  const reasons = issues.map(({ path, message }) => `${['config', ...path.map(String)].join('.')}: ${message}`);
  throw new OpyardError('BAD_CONFIG', `${reasons.join('; ')}.`);
}

/** A shape or an axis that was read from an int64 tensor is in bigints. They become numbers under the refused keys. */
function withNumbers(value: unknown, keys?: readonly unknown[], depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth === MAX_CONFIG_DEPTH) return numberOf(value);
  if (Array.isArray(value)) return value.map((item) => withNumbers(item, undefined, depth + 1));
  if (!isRecord(value)) return value;
  const convert = ([key, member]: [string, unknown]) => [
    key,
    keys?.includes(key) === false ? member : withNumbers(member, undefined, depth + 1),
  ];
  return Object.fromEntries(Object.entries(value).map(convert));
}

/** A schema throws if a refinement does, or if it tries to freeze a typed array. */
function tryParse(schema: ConfigSchema, config: unknown) {
  try {
    return schema.safeParse(config, { jitless: true });
  } catch (error) {
    const typed = (value: unknown) => [value].flat(2).some((each) => ArrayBuffer.isView(each));
    const [key] = Object.entries(config as object).find(([, value]) => typed(value)) ?? [];
    if (key === undefined) throw new OpyardError('BAD_CONFIG', messageOf(error), { cause: error });
    throw new OpyardError('BAD_CONFIG', `config.${key}: expected a plain array. Convert it with Array.from.`);
  }
}
