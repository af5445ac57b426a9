// A task is data: boxes to read, calls to make on them, and boxes to write. Doing it twice changes nothing.
import { OpyardError, describeValue, z, type ConfigOutput } from '@opyard/core';
import * as zod from 'zod';

/** The version of the format. A worker refuses any other. */
export const TASK_FORMAT = 1;

const count = z.int().nonnegative();
const record = z.record(z.string(), zod.json());

/** An output of an earlier step. */
const ref = z.object({ step: count, output: count });

/** An unfinished array, which only the tasks of its job may touch. */
const draft = { location: z.string(), job: z.string() };

const read = z.object({
  kind: z.literal('read'),
  location: z.string(),
  job: z.string().optional(),
  level: count.optional(),
  /** Of an input, as it was opened. */
  stamp: z.string().optional(),
  /** How many of its chunks are read at once. */
  concurrency: count.optional(),
  dtype: z.dtype(),
  corner: z.shape(),
  shape: z.shape(),
});

const call = z.object({
  kind: z.literal('call'),
  function: z.string(),
  /** True for opyard's own Function of this name, even where a plug-in shadows it. */
  builtIn: z.boolean(),
  inputs: z.array(z.union([ref, z.object({ scalar: zod.json() })]).nullable()),
  config: record,
});

const slice = z.object({
  kind: z.literal('slice'),
  of: ref,
  slices: z.array(z.tuple([z.int().nullable(), z.int().nullable(), z.int()])),
});

const view = z.object({ kind: z.enum(['reshape', 'broadcast']), of: ref, shape: z.shape() });

/** Whole chunks of an array. */
const box = z.object({ kind: z.literal('box'), ...draft, of: ref, corner: z.shape(), shape: z.shape() });

/** The totals of the labels that occur in a box, as one row of an array. */
const regions = z.object({
  kind: z.literal('regions'),
  ...draft,
  row: count,
  labels: ref,
  image: ref,
  corner: z.shape(),
  count,
});

/** The schema of a {@link Task}. */
export const taskSchema = z.object({
  format: z.literal(TASK_FORMAT),
  steps: z.array(z.discriminatedUnion('kind', [read, call, slice, view])),
  writes: z.array(z.discriminatedUnion('kind', [box, regions])),
  /** The memory that it holds from start to end, and the more that it takes while it computes. */
  bytes: z.object({ held: count, working: count }),
});

/** The work on one block of an array. */
export type Task = ConfigOutput<typeof taskSchema>;
/** One step of a task. */
export type TaskStep = Task['steps'][number];
/** The reading of a box. */
export type Read = ConfigOutput<typeof read>;
/** An array, and how it is opened. */
export type Place = Pick<Read, 'location' | 'job' | 'level' | 'stamp' | 'concurrency'>;
/** One result of a task. */
export type Write = Task['writes'][number];
/** An output of a step. */
export type Ref = ConfigOutput<typeof ref>;

/** A task that has come from elsewhere, validated. */
export function parseTask(data: unknown): Task {
  const format = (data as Partial<Task> | null)?.format;
  if (format !== TASK_FORMAT) {
    const reason = `This opyard runs tasks of format ${TASK_FORMAT}, not ${describeValue(format)}.`;
    throw new OpyardError('BAD_ARGUMENT', `${reason} Use one version for the job and its workers.`);
  }
  const { data: task, error } = taskSchema.safeParse(data);
  if (task) return task;
  const [{ path, message }] = error.issues as [(typeof error.issues)[0]];
  throw new OpyardError('BAD_ARGUMENT', `The task is damaged at ${path.join('.')}: ${message}.`);
}

/** The boxes that a task reads. */
export const readsOf = ({ steps }: Task): Read[] => steps.filter((step) => step.kind === 'read');

/** Every array that a task touches, as absolute paths or URLs. */
export function locationsOf(task: Task): { reads: string[]; writes: string[] } {
  const distinct = (all: readonly { location: string }[]) => [...new Set(all.map(({ location }) => location))];
  return { reads: distinct(readsOf(task)), writes: distinct(task.writes) };
}
