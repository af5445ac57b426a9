import * as zod from 'zod';
import { DTYPES, isScalar, type Code, type DType, type Scalar } from '@opyard/compiler';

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

/** A config schema as JSON Schema, from the caller's side. */
export function jsonSchemaOf(schema: ConfigSchema): Record<string, unknown> {
  const json = schema.toJSONSchema({ io: 'input', unrepresentable: 'any' });
  return { ...json, additionalProperties: false };
}
