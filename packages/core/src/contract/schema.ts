import * as zod from 'zod';
import { BuiltCode } from '@opyard/compiler';
import { DTYPES, isScalar, type Code, type DType, type Scalar } from '@opyard/compiler';

type Refusal = { readonly issues: readonly { readonly path: PropertyKey[]; readonly message: string }[] };

/**
 * The schema of a Function's config: any zod 4 or zod/mini schema of an object. zod's own types name their release, and
 * refuse every other, so this has only what all releases share.
 */
export interface ConfigSchema {
  readonly _zod: { readonly input: unknown; readonly output: object };
  parse(config: unknown): object;
  safeParse(
    config: unknown,
    options?: { jitless?: boolean },
  ): { success: true; data: object; error?: never } | { success: false; data?: never; error: Refusal };
}
/** The config that a caller writes for a schema. */
export type ConfigInput<Schema extends ConfigSchema> = zod.input<Schema>;
/** The config that `infer` and kernels get, with the defaults filled in. */
export type ConfigOutput<Schema extends ConfigSchema> = zod.output<Schema>;

const scalar = () => zod.custom<Scalar>(isScalar, 'expected a number, a bigint or a boolean').meta({ type: 'number' });

function isCode(value: unknown): boolean {
  if (typeof value === 'string' || typeof value === 'function' || value instanceof BuiltCode) return true;
  const { kernel, functions = '', ...rest } = (value ?? {}) as Record<string, unknown>;
  return typeof kernel === 'string' && typeof functions === 'string' && Object.keys(rest).length === 0;
}

/** Code as data that its caller cannot change later. A function stands for its text. */
function snapshot(code: Code): Code {
  if (code instanceof BuiltCode) return code;
  return typeof code === 'object' ? { ...code } : String(code);
}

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

const CONVERSION = {
  io: 'input',
  unrepresentable: 'any',
  // Before 4.1.13 each copy of zod keeps its descriptions to itself, and only a schema's own `meta` reaches them.
  metadata: {
    get: (schema: zod.ZodType) => schema.meta?.() ?? zod.globalRegistry.get(schema),
  } as typeof zod.globalRegistry,
} as const;

function convert(schema: zod.ZodType): object {
  try {
    // Its own release knows it best: ours loses the type of a described key of 4.2.
    return schema.toJSONSchema(CONVERSION);
  } catch {
    // zod/mini, 4.0 and 4.1 have no such method, and that of the others fails on a part that comes from these.
    return zod.toJSONSchema(schema, CONVERSION);
  }
}

/** A config schema as JSON Schema, from the caller's side. Of a schema that is not zod 4's, only the keys are known. */
export function jsonSchemaOf(schema: ConfigSchema): Record<string, unknown> {
  if (schema._zod) return { ...convert(schema as zod.ZodType), additionalProperties: false };
  const keys = Object.keys((schema as Partial<zod.ZodObject>).shape ?? {});
  return { type: 'object', properties: Object.fromEntries(keys.map((key) => [key, {}])) };
}
