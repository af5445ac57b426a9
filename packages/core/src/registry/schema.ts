import * as zod from 'zod';
import { isScalar } from '../dtype/scalars.js';
import { DTYPES, type DType, type Scalar } from '../dtype/table.js';
import { OpyardError, messageOf, suggestion } from '../errors.js';
import type { Code } from '../language/source.js';

/** The schema of a Function's config: any zod 4 schema of an object. */
export type ConfigSchema = zod.ZodType<object, unknown>;
/** The config that a caller writes for a schema. */
export type ConfigInput<Schema extends ConfigSchema> = zod.input<Schema>;
/** The config that `infer` and kernels get, with the defaults filled in. */
export type ConfigOutput<Schema extends ConfigSchema> = zod.output<Schema>;

const scalar = () => zod.custom<Scalar>(isScalar, 'expected a number, a bigint or a boolean').meta({ type: 'number' });

function isCode(value: unknown): boolean {
  if (typeof value === 'string' || typeof value === 'function') return true;
  const { kernel, functions = '', ...rest } = (value ?? {}) as Record<string, unknown>;
  return typeof kernel === 'string' && typeof functions === 'string' && Object.keys(rest).length === 0;
}

/** Code as data that its caller cannot change later. A function stands for its text. */
function snapshot(code: Code): Code {
  return typeof code === 'object' ? { ...code } : String(code);
}

/** Whether a parsed config has a function in it. Kernel source has become text by then. */
export function holdsCallback(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return typeof value === 'function';
  return depth < MAX_CONFIG_DEPTH && Object.values(value).some((member) => holdsCallback(member, depth + 1));
}

/** A config whose arrays and plain objects are its own, so that the caller can go on changing the original. */
export function copyOfConfig(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth === MAX_CONFIG_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => copyOfConfig(item, depth + 1));
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyOfConfig(member, depth + 1)]));
}

/** How deep a config can nest and still be recognised when it comes again. */
export const MAX_CONFIG_DEPTH = 8;

/** The part of zod that configs need, and a few schemas of opyard's own. */
export const z = {
  object: zod.object,
  number: zod.number,
  int: zod.int,
  bigint: zod.bigint,
  boolean: zod.boolean,
  string: zod.string,
  literal: zod.literal,
  enum: zod.enum,
  array: zod.array,
  tuple: zod.tuple,
  record: zod.record,
  union: zod.union,
  discriminatedUnion: zod.discriminatedUnion,
  optional: zod.optional,
  nullable: zod.nullable,
  /** Any number, NaN and the infinities included, a bigint or a boolean. */
  scalar,
  /** Kernel source: a function, its text, or `{ kernel, functions }`. */
  code: () =>
    zod
      .custom<Code>(isCode, "expected a function, a function's text, or { kernel, functions }")
      .overwrite(snapshot)
      .meta({
        anyOf: [
          { type: 'string' },
          {
            type: 'object',
            properties: { kernel: { type: 'string' }, functions: { type: 'string' } },
            required: ['kernel'],
          },
        ],
      }),
  /** The name of a dtype. */
  dtype: () => zod.enum(DTYPES as [DType, ...DType[]]),
  /** The lengths of axes. */
  shape: () => zod.array(zod.int().nonnegative()).readonly(),
  /** One axis or several; negative ones count from the end. */
  axes: () => zod.union([zod.int(), zod.array(zod.int()).readonly()], 'expected a whole number or an array of them'),
};

/** Validates a config. Keys that the schema does not name are refused. */
export function parseConfig(schema: ConfigSchema, config: unknown): object {
  const parsed = tryParse(schema, config);
  const known = Object.keys((schema as Partial<zod.ZodObject>).shape ?? parsed.data ?? config ?? {});
  const unknown = Object.keys(typeof config === 'object' ? (config ?? {}) : {}).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    const keys = known.length ? ` It takes: ${known.join(', ')}.` : ' It takes no config.';
    throw new OpyardError('BAD_CONFIG', `Unknown config key '${unknown}'.${suggestion(unknown, known)}${keys}`);
  }
  if (parsed.success) return Object.freeze(parsed.data);
  const issues = parsed.error.issues.map(({ path, message }) => `${['config', ...path].join('.')}: ${message}`);
  throw new OpyardError('BAD_CONFIG', `${issues.join('; ')}.`);
}

/** zod freezes what it is given for a read-only array even when it refuses it, so it gets a copy, and may throw. */
function tryParse(schema: ConfigSchema, config: unknown) {
  try {
    return schema.safeParse(copyOfConfig(config), { jitless: true });
  } catch (error) {
    const typed = Object.entries(config as object).find(([, value]) =>
      [value].flat(2).some((each) => ArrayBuffer.isView(each)),
    );
    if (typed)
      throw new OpyardError('BAD_CONFIG', `config.${typed[0]}: expected a plain array. Convert it with Array.from.`);
    throw new OpyardError('BAD_CONFIG', messageOf(error), { cause: error });
  }
}

/** A config schema as JSON Schema, from the caller's side. */
export function jsonSchemaOf(schema: ConfigSchema): Record<string, unknown> {
  const json = schema.toJSONSchema({ io: 'input', unrepresentable: 'any' });
  return { ...json, additionalProperties: false };
}
