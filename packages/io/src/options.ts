import { OpyardError, suggestion, z } from '@opyard/core';

/** The options of `load`, `fromBytes` and `inspect`. */
export interface LoadOptions {
  /** Where the tensors go; 'cpu' unless told. */
  readonly device?: string | undefined;
  /** CSV and TSV: the decimal mark, where the numbers themselves leave it open. */
  readonly decimal?: '.' | ',' | undefined;
  /** CSV and TSV: how many lines to pass over at the top. Titles and headers with no number need none. */
  readonly skipRows?: number | undefined;
  /** CSV and TSV: how many lines to pass over at the end, such as totals and notes. Blank ones do not count. */
  readonly skipFooter?: number | undefined;
  /** CSV and TSV: the character between cells, where the file leaves it open. */
  readonly separator?: string | undefined;
  /** CSV and TSV: the columns to load, in this order, by name or by position from 0. The others may hold text. */
  readonly columns?: readonly (string | number)[] | undefined;
  /** CSV and TSV: what an empty cell, or a word such as NA, gives. It is an error unless told. */
  readonly missing?: 'error' | 'nan' | undefined;
  /** OME-TIFF: gives the file's own axes, such as Z and C, in place of a stack of its pages. */
  readonly axes?: boolean | undefined;
  /** Loads the part that can be read of a file that says it holds more, such as one plane cut out of a stack. */
  readonly partial?: boolean | undefined;
  /** OME-Zarr: the level of the pyramid. 0, the default, is the largest. */
  readonly level?: number | undefined;
}

/** The options of `save` and `toBytes`. */
export interface SaveOptions {
  /** 'none', the default, or 'deflate'; for TIFF also 'lzw'; for Zarr also 'zstd', 'blosc' or 'gzip'. */
  readonly compression?: 'none' | 'deflate' | 'lzw' | 'zstd' | 'blosc' | 'gzip' | undefined;
  /** Zarr: the shape of a chunk; about 4 MiB unless told. */
  readonly chunks?: readonly number[] | undefined;
  /** Whether a Zarr array that is there may be replaced; for `convert`, any output. */
  readonly overwrite?: boolean | undefined;
  /** CSV and TSV: the names of the columns. */
  readonly header?: readonly string[] | undefined;
  /** .safetensors: the file's notes, such as `{ format: 'pt' }`. */
  readonly metadata?: Readonly<Record<string, string>> | undefined;
}

/** The options of `convert`. */
export interface ConvertOptions extends Omit<LoadOptions, 'device'>, Omit<SaveOptions, 'metadata'> {
  /** The most bytes of the array to hold at once; 256 MiB unless told. */
  readonly memory?: number | undefined;
  /** Hears how many of the array's bytes are done, and how many of those by an earlier run. */
  readonly onProgress?: ((progress: Readonly<Record<'done' | 'resumed' | 'total', number>>) => void) | undefined;
}

const SCHEMAS = {
  load: z.object({
    device: z.string(),
    decimal: z.enum(['.', ',']),
    skipRows: z.int().nonnegative(),
    skipFooter: z.int().nonnegative(),
    separator: z.string().regex(/^[^"\d\r\n]$/, 'Expected one character, and not a quote, a digit or a line break'),
    columns: z.array(z.union([z.string(), z.int().nonnegative()], 'Expected a name, or a position from 0')).min(1),
    missing: z.enum(['error', 'nan']),
    axes: z.boolean(),
    partial: z.boolean(),
    level: z.int().nonnegative(),
  }),
  save: z.object({
    compression: z.enum(['none', 'deflate', 'lzw', 'zstd', 'blosc', 'gzip']),
    chunks: z.array(z.int().positive()),
    overwrite: z.boolean(),
    header: z.array(z.string()),
    metadata: z.record(z.string(), z.string()),
  }),
};

/** Building a schema takes longer than opening an array does. */
const strictSchemas = new WeakMap<object, ReturnType<typeof z.object>>();

/** A copy of the options, since the caller may change its own while a file is on its way. A wrong one is refused. */
export function checked<Options>(schema: ReturnType<typeof z.object>, options: Options): Options {
  if (!strictSchemas.has(schema)) strictSchemas.set(schema, schema.partial().strict());
  const { data, error } = strictSchemas.get(schema)!.safeParse(options, { jitless: true });
  const issue = error?.issues[0];
  if (!issue) return data as Options;
  const hint = issue.code === 'unrecognized_keys' ? suggestion(issue.keys[0]!, Object.keys(schema.shape)) : '';
  throw new OpyardError('BAD_ARGUMENT', `${['options', ...issue.path].join('.')}: ${issue.message}.${hint}`);
}

/** The options of `convert`, checked. */
export function parseConvertOptions({ onProgress, ...options }: ConvertOptions): ConvertOptions {
  const schema = z.object({ ...SCHEMAS.load.shape, ...SCHEMAS.save.shape, memory: z.number().positive() });
  return { ...checked(schema, options), onProgress };
}

/** The options of loading or of saving, checked. */
export const parseOptions = <Options extends LoadOptions | SaveOptions>(options: Options, of: keyof typeof SCHEMAS) =>
  checked(SCHEMAS[of], options);
