// The options of a session, and their checking.
import { blame, parseConfig, z } from '@opyard/core';
import * as zod from 'zod';
import { MOST_MEMORY } from './plan/plan.js';
import type { Progress } from './progress.js';
import { parseBytes } from './sizes.js';

/** What {@link chunked} takes. */
export interface ChunkedOptions {
  /** The most memory that the data may take, as bytes or as text such as '512MiB'. 1 GiB unless told. */
  readonly memory?: number | string | undefined;
  /** Where the calls run; 'cpu' unless told. */
  readonly device?: string | undefined;
  /** A folder or a URL for what one stage hands to the next. By default it lies inside the first output. */
  readonly scratch?: string | undefined;
  /** The URL of a Valkey or Redis server. Its workers then do the tasks, each within `memory` and on its own device. */
  readonly queue?: string | undefined;
  /** How many seconds a job waits for a queue that has gone, or that has lost all its workers; 60 unless told. */
  readonly queueTimeout?: number | undefined;
  /** Any text. A job resumes only from a run that had the same, so change it when a plug-in changes. */
  readonly version?: string | undefined;
  /** Stops a job, which can then be resumed. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** A session's options, with the defaults filled in. */
export interface Settings extends ChunkedOptions {
  readonly memory: number;
  readonly device: string;
}

const DEFAULT_MEMORY = 2 ** 30;

const sessionSchema = z.object({
  memory: z.union([z.number(), z.string()]).default(DEFAULT_MEMORY),
  device: z.string().default('cpu'),
  scratch: z.string().min(1).optional(),
  queue: z.string().optional(),
  queueTimeout: z.number().min(1).optional(),
  version: z.string().optional(),
  signal: zod.instanceof(AbortSignal).optional(),
  onProgress: zod
    .custom<Settings['onProgress']>((value) => typeof value === 'function', 'expected a function')
    .optional(),
});

/** Checks the options of a `call`. */
export function parsed<Schema extends zod.ZodObject>(
  schema: Schema,
  options: unknown,
  call: string,
): zod.output<Schema> {
  try {
    return parseConfig(schema, options) as zod.output<Schema>;
  } catch (error) {
    throw blame(error, call, 'BAD_CONFIG');
  }
}

/** Checks a session's options. */
export function settingsOf(options: ChunkedOptions): Settings {
  const settings = parsed(sessionSchema, options, 'chunked');
  return { ...settings, memory: Math.min(MOST_MEMORY, parseBytes(settings.memory, 'The memory')) };
}
