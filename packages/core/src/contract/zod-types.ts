// The types of what `z` makes. A plug-in's declaration files must name them, and it may have no zod of its own to import.
export type { ZodArray, ZodBigInt, ZodBoolean, ZodCustom, ZodDefault, ZodDiscriminatedUnion, ZodEnum } from 'zod';
export type { ZodInt, ZodLiteral, ZodNullable, ZodNumber, ZodObject, ZodOptional, ZodPipe, ZodReadonly } from 'zod';
export type { ZodRecord, ZodString, ZodTransform, ZodTuple, ZodUnion } from 'zod';
export type { $strict, $strip } from 'zod/v4/core';
