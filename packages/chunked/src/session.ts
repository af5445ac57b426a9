import { resolve } from 'node:path';
import { OpyardError, Tensor, describeValue, holdsCallback, isScalar, parseConfig, z } from '@opyard/core';
import type { AnyFunction, CallTarget, ConfigFor, KnownFunctions, PerName, Runtime, Scalar, Shape } from '@opyard/core';
import { openZarr } from '@opyard/io';
import { ChunkedArray, type SaveOptions } from './chunked-array.js';
import { runJob } from './job.js';
import { memoryOfStage, planOf } from './plan/plan.js';
import { parsed, settingsOf, type ChunkedOptions, type Settings } from './settings.js';
import { RULES } from './splits/index.js';
import { shareOf } from './stages.js';
import { fromJson, toJson } from './tasks/json.js';
import { bytesIn } from './tasks/store.js';

/** The options of `compute` and `plan`. */
export interface ComputeOptions extends SaveOptions {
  /** Where to save each array, in order. One with no place, or with null, is kept in memory. */
  readonly out?: readonly (string | null | undefined)[] | undefined;
}

/** One stage of a job, as `plan` gives it. */
export interface PlannedStage {
  /** The Functions that it computes in one pass. */
  readonly functions: readonly string[];
  readonly tasks: number;
  /** The part of the work that each task does. A stage that the job does itself has none. */
  readonly block: Shape | undefined;
  /** The least memory that it needs. */
  readonly bytes: number;
}

/** An input of a chunked call. */
export type ChunkedInput = ChunkedArray | Tensor | Scalar | null | undefined;

type OutputsFor<Target> = (
  Target extends keyof KnownFunctions ? KnownFunctions[Target] : Target
) extends infer Fn extends AnyFunction
  ? PerName<Fn['outputs'], ChunkedArray>
  : [ChunkedArray, ...ChunkedArray[]];

/** On a queue, blocks stay small enough for a stage to have this many tasks to share out. */
const TASKS_TO_SHARE = 256;
/** A chunk that is written is cut from its block and padded. A codec or a connection copies it further. */
const [PLAIN_COPIES, ENCODED_COPIES] = [2, 5];

const openSchema = z.object({ level: z.int().nonnegative().optional() });

const computeSchema = z.object({
  out: z.array(z.string().min(1).nullish()).default([]),
  chunks: z.array(z.int().positive()).optional(),
  compression: z.enum(['none', 'zstd', 'blosc', 'gzip']).optional(),
  overwrite: z.boolean().optional(),
});

/** Calls Functions on arrays of any size. {@link chunked} makes one. */
export class Chunked {
  readonly #rt: Runtime;
  readonly #settings: Settings;
  readonly #computer = {
    save: async (array: ChunkedArray, location: string, options: SaveOptions) => {
      if (!location) throw new OpyardError('BAD_ARGUMENT', 'save takes the path or the URL of a Zarr array.');
      return (await this.compute([array], { ...options, out: [location] }))[0];
    },
    load: async (array: ChunkedArray, device = this.#settings.device) => {
      const { origin } = array.origin.kind === 'memory' ? array : (await this.compute([array]))[0];
      const bytes = await (origin as typeof origin & { kind: 'memory' }).bytes;
      using tensor = this.#rt.zeros(array.shape, { dtype: array.dtype, device: 'cpu' });
      bytesIn(this.#rt, tensor).set(bytes);
      return device === 'cpu' ? tensor.retain() : await tensor.to(device);
    },
  };

  /** @internal */
  constructor(rt: Runtime, options: ChunkedOptions) {
    this.#settings = settingsOf(options);
    rt.device(this.#settings.device);
    this.#rt = rt;
  }

  /** A Zarr array in a folder, or at an HTTP or S3 URL. Only its description is read. `level` is for OME-Zarr. */
  async open(location: string, options: { readonly level?: number | undefined } = {}): Promise<ChunkedArray> {
    const { level } = parsed(openSchema, options, 'open');
    const array = await openZarr(location, { level, concurrency: 1 });
    return new ChunkedArray(array, { kind: 'zarr', array, level }, this.#computer);
  }

  /** As `rt.call`, but it only checks the call. The work is done when an output is saved or read. */
  call<const Target extends CallTarget>(
    target: Target,
    inputs: readonly ChunkedInput[],
    config?: ConfigFor<Target>,
  ): OutputsFor<Target> {
    const fn = this.#rt.dispatcher.function(target);
    if (!Array.isArray(inputs))
      throw new OpyardError('BAD_ARGUMENT', `The inputs come in an array, not as ${describeValue(inputs)}.`);
    const operands = inputs.map((input: ChunkedInput) => this.#operandOf(input));
    const outputs = RULES.infer(this.#rt, fn, operands, config ?? {});
    if (holdsCallback(parseConfig(fn.config, config ?? {})))
      throw new OpyardError('BAD_CONFIG', 'A chunked call is sent as data, so its config can hold no callback.');
    const call = { fn, inputs: operands, config: fromJson(toJson(config ?? {})) as object };
    return outputs.map(
      (spec, output) => new ChunkedArray(spec, { kind: 'call', call, output }, this.#computer),
    ) as OutputsFor<Target>;
  }

  /** Computes several arrays in one job, which shares their work. It gives them again, saved or in memory. */
  async compute<const Arrays extends readonly ChunkedArray[]>(
    arrays: Arrays,
    options: ComputeOptions = {},
  ): Promise<{ -readonly [Index in keyof Arrays]: ChunkedArray }> {
    const { plan, request } = this.#planFor(arrays, options);
    const origins = await runJob(this.#rt, plan, request, this.#settings);
    return arrays.map((array, i) => new ChunkedArray(array, origins[i]!, this.#computer)) as never;
  }

  /** The stages that `compute` would run. It refuses what that would refuse for its memory, and runs nothing. */
  plan(arrays: readonly ChunkedArray[], options: ComputeOptions = {}): PlannedStage[] {
    return this.#planFor(arrays, options).plan.stages.map((stage) => {
      const { functions, tasks } = shareOf(stage);
      return { functions, tasks, block: stage.kind === 'pass' ? stage.block : undefined, bytes: memoryOfStage(stage) };
    });
  }

  #planFor(arrays: readonly ChunkedArray[], options: ComputeOptions) {
    const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', reason);
    if (!Array.isArray(arrays) || !arrays.every((array) => array instanceof ChunkedArray))
      throw refuse("A job computes an array of what 'open' and 'call' gave.");
    const request = { ...parsed(computeSchema, options, 'compute'), arrays };
    const { out, chunks } = request;
    const places = out.flatMap((location) => (location ? resolve(location) : []));
    if (out.length > arrays.length) throw refuse(`There are ${arrays.length} array(s), but 'out' names ${out.length}.`);
    if (new Set(places).size < places.length) throw refuse('Two arrays cannot be saved to one place.');
    const goals = arrays.map((array: ChunkedArray, i) => {
      const saved = Boolean(out[i]);
      const fits = saved && array.shape.length === chunks?.length;
      const own = fits ? chunks.map((length, axis) => Math.max(1, Math.min(length, array.shape[axis]!))) : undefined;
      return { array, saved, chunks: own };
    });
    if (chunks && !goals.some((goal) => goal.chunks))
      throw refuse(`'chunks' has ${chunks.length} lengths, but no array that is saved has that many axes.`);
    const isPlain = (request.compression ?? 'none') === 'none' && !out.some((location) => location?.includes('://'));
    const tasks = this.#settings.queue === undefined ? 1 : TASKS_TO_SHARE;
    const bounds = {
      memory: this.#settings.memory,
      tasks,
      shared: this.#settings.queue === undefined,
      copies: isPlain ? PLAIN_COPIES : ENCODED_COPIES,
    };
    return { request, plan: planOf(this.#rt, goals, bounds) };
  }

  /** A tensor counts with the values that it has now. */
  #operandOf(input: ChunkedInput): ChunkedArray | Scalar | null {
    if (input instanceof ChunkedArray || isScalar(input) || input === null || input === undefined) return input ?? null;
    if (!(input instanceof Tensor))
      throw new OpyardError(
        'BAD_ARGUMENT',
        `An input is a chunked array, a tensor or a number, not ${describeValue(input)}.`,
      );
    const bytes = input.to('cpu').then((copy) => {
      using owned = copy;
      return bytesIn(this.#rt, owned).slice();
    });
    // The job that needs it reports a failure.
    bytes.catch(() => {});
    return new ChunkedArray(input, { kind: 'memory', bytes }, this.#computer);
  }
}

/** Calls a runtime's Functions on Zarr arrays of any size, a chunk at a time. */
export const chunked = (rt: Runtime, options: ChunkedOptions = {}): Chunked => new Chunked(rt, options);
