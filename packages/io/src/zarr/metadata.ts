import { OpyardError, bytesOf, formatSpec, sizeOf, z, type DType, type Shape } from '@opyard/core';
import type { ConfigOutput, ConfigSchema } from '@opyard/core';
import { badFile, quoted } from '../format.js';
import { dtypeOf, fillOf } from './elements.js';
import { wholeOf, type Position } from './grid.js';
import type { Store } from './stores/store.js';

/** A step of a chunk's encoding. */
export interface Codec {
  readonly name: string;
  readonly configuration?: Readonly<Record<string, unknown>> | undefined;
}

/** How a chunk's key is spelt: `c/1/2`, `c.1.2`, `1/2` or `1.2`. */
export interface Naming {
  readonly prefixed: boolean;
  readonly separator: '/' | '.';
}

/** What an array's metadata says, in either version. */
export interface Metadata {
  readonly shape: Shape;
  readonly dtype: DType;
  /** What one file holds. */
  readonly chunks: Shape;
  readonly naming: Naming;
  readonly fill: Uint8Array;
  readonly codecs: readonly Codec[];
}

/** The key of the file at an index. */
export const keyOf = ({ prefixed, separator }: Naming, index: Position) =>
  (prefixed ? ['c', ...index] : index).join(separator) || '0';

/** A key's first part without its numbers. The chunks of two arrays in one store can collide only if this is the same. */
export const familyOf = (key: string) => key.split('/')[0]!.replace(/\d[\d.]*/, '0');

/** The family of an array's keys. */
export const familyFor = (naming: Naming, shape: Shape) => familyOf(keyOf(naming, wholeOf(shape).corner));

/** The schema of an object with any keys. */
export const ANY_OBJECT = z.object({}).loose();
/** The schema of a chunk's shape. */
export const LENGTHS = z.array(z.int().positive());
/** The schema of a chain of codecs. */
export const CODECS = z.array(
  z.union([
    z.object({ name: z.string(), configuration: ANY_OBJECT.optional() }),
    z.string().transform((name) => ({ name })),
  ]),
);

const SHAPE = z.array(z.int().nonnegative());
const SEPARATOR = z.enum(['/', '.']).nullish();
const FILTER = z.object({ id: z.string() }).loose();

const VERSION_3 = z.object({
  zarr_format: z.literal(3),
  shape: SHAPE,
  data_type: z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]),
  chunk_grid: z.object({ name: z.literal('regular'), configuration: z.object({ chunk_shape: LENGTHS }) }),
  chunk_key_encoding: z.object({
    name: z.enum(['default', 'v2']),
    configuration: z.object({ separator: SEPARATOR }).optional(),
  }),
  codecs: CODECS,
  storage_transformers: z.array(ANY_OBJECT).max(0, 'These are not read').optional(),
});

const VERSION_2 = z.object({
  zarr_format: z.literal(2),
  shape: SHAPE,
  chunks: LENGTHS,
  dtype: z.string('Records with named fields are not read'),
  order: z.enum(['C', 'F']),
  filters: z.array(FILTER).nullish(),
  compressor: FILTER.nullish(),
  dimension_separator: SEPARATOR,
});

/** Checks a part of the metadata. */
export function parsed<Schema extends ConfigSchema>(schema: Schema, value: unknown): ConfigOutput<Schema> {
  const { data, error } = schema.safeParse(value, { jitless: true });
  const issue = error?.issues[0];
  if (issue) throw badFile(`Its metadata cannot be read: ${[...issue.path, issue.message].join(': ')}.`);
  return data as ConfigOutput<Schema>;
}

/** A file of metadata. */
export interface Document {
  readonly key: string;
  readonly text: string;
  readonly json: Readonly<Record<string, unknown>>;
}

/** Strings, and the numbers that JSON.parse would round or refuse. */
const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?Infinity|NaN|(?<![\d.eE+-])-?\d{16,}(?![\d.eE]))/g;

/** A store's file of JSON, if it is there. Integers past 2^53, NaN and the infinities come as strings. */
export async function readDocument(store: Store, key: string): Promise<Document | undefined> {
  const part = await store.get(key);
  if (!part) return undefined;
  const text = new TextDecoder().decode(part.bytes);
  const exact = text.replace(TOKENS, (token, odd?: string) =>
    odd && !Number.isSafeInteger(+odd) ? `"${odd}"` : token,
  );
  try {
    return { key, text, json: ANY_OBJECT.parse(JSON.parse(exact), { jitless: true }) };
  } catch {
    throw badFile(`Its ${key} is damaged: it is not a JSON object.`);
  }
}

function elementsOf(name: string, fill: unknown) {
  const dtype = dtypeOf(name);
  if (!dtype) throw badFile(`It holds the dtype ${quoted(name)}. Only numbers and bool are read.`);
  return { dtype, fill: fillOf(fill, dtype) };
}

function fromVersion3(json: Document['json']): Metadata {
  const { shape, chunk_grid: grid, chunk_key_encoding: keys, codecs, data_type } = parsed(VERSION_3, json);
  const prefixed = keys.name === 'default';
  const naming = { prefixed, separator: keys.configuration?.separator ?? (prefixed ? '/' : '.') };
  return { shape, chunks: grid.configuration.chunk_shape, naming, codecs, ...elementsOf(data_type, json.fill_value) };
}

function fromVersion2(json: Document['json']): Metadata {
  const { shape, chunks, dtype, order, filters, compressor, dimension_separator } = parsed(VERSION_2, json);
  const named = [...(filters ?? []), ...(compressor ? [compressor] : [])];
  const steps = named.map(({ id, ...configuration }) => ({ name: id, configuration }));
  // Delta works on elements, and the other filters on their bytes.
  const first = steps[0]?.name === 'delta' ? steps.splice(0, 1) : [];
  const codecs = [
    ...(order === 'F' ? [{ name: 'transpose', configuration: { order: [...shape.keys()].reverse() } }] : []),
    ...first,
    { name: 'bytes', configuration: { endian: dtype.startsWith('>') ? 'big' : 'little' } },
    ...steps,
  ];
  const naming = { prefixed: false, separator: dimension_separator ?? '.' };
  return { shape, chunks, naming, codecs, ...elementsOf(dtype, json.fill_value) };
}

/** An array's metadata, checked. */
export function metadataOf(json: Document['json']): Metadata {
  const metadata = json.zarr_format === 2 ? fromVersion2(json) : fromVersion3(json);
  if (metadata.chunks.length === metadata.shape.length) return metadata;
  throw badFile(`Its chunks have ${metadata.chunks.length} axes, but it has ${metadata.shape.length}.`);
}

/** Refuses chunks that are too large to decode. */
export function checkChunkSize(shape: Shape, dtype: DType): void {
  if (sizeOf(shape) * bytesOf(dtype) <= 2 ** 29) return;
  throw new OpyardError('LIMIT', `A chunk has at most 512 MiB, and ${formatSpec({ shape, dtype })} has more.`);
}
