import { OpyardError, suggestion, z } from '@opyard/core';

/** The options of `load` and `fromBytes`. */
export interface LoadOptions {
  /** Where the tensors go; 'cpu' unless told. */
  readonly device?: string | undefined;
  /** CSV and TSV: the decimal mark, where the numbers themselves leave it open. */
  readonly decimal?: '.' | ',' | undefined;
  /** CSV and TSV: how many lines to pass over at the top. Titles and headers with no number need none. */
  readonly skipRows?: number | undefined;
}

/** The options of `save` and `toBytes`. */
export interface SaveOptions {
  /** TIFF and .npz: 'none', the default, or 'deflate'; for TIFF also 'lzw'. */
  readonly compression?: 'none' | 'deflate' | 'lzw' | undefined;
  /** CSV and TSV: the names of the columns. */
  readonly header?: readonly string[] | undefined;
}

const SCHEMAS = {
  load: z.object({ device: z.string(), decimal: z.enum(['.', ',']), skipRows: z.int().nonnegative() }),
  save: z.object({ compression: z.enum(['none', 'deflate', 'lzw']), header: z.array(z.string()) }),
};

/** Refuses a misspelt or mistyped option. */
export function checkOptions(options: LoadOptions | SaveOptions, of: keyof typeof SCHEMAS): void {
  const schema: ReturnType<typeof z.object> = SCHEMAS[of];
  const issue = schema.partial().strict().safeParse(options, { jitless: true }).error?.issues[0];
  if (!issue) return;
  const hint = issue.code === 'unrecognized_keys' ? suggestion(issue.keys[0]!, Object.keys(schema.shape)) : '';
  throw new OpyardError('BAD_ARGUMENT', `${['options', ...issue.path].join('.')}: ${issue.message}.${hint}`);
}
