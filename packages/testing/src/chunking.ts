// Holds a declaration's `chunking` to the truth: a call in parts must give what the whole call gives.
import { BufferArgs, Map, Tensor, bareName, broadcastShapes, bytesOf, formatSpec, inexactOf } from '@opyard/core';
import { messageOf, normalizeAxes, parseConfig, sameShape, sizeOf } from '@opyard/core';
import type { AnyFunction, Argument, Chunking, Code, FoldChunking, HaloChunking } from '@opyard/core';
import type { LazyCall, Shape, TensorSpec, Workspace } from '@opyard/core';
import { differences, formatDifference, toleranceFor } from './comparison.js';
import { peakBytes } from './leaks.js';
import type { Subject } from './subject.js';
import { hasShape, isValues, type Case, type Values } from './values.js';

type Specs = readonly (TensorSpec | undefined)[];

/** What a kernel may take beside its `temporaries`, whatever the size of a chunk. */
const FIXED_BYTES = 2 ** 18;

/** Outputs that were computed in some way, and the parts of the whole call's that they should equal. */
interface Attempt {
  readonly how: string;
  readonly found: readonly Tensor[];
  readonly wanted: readonly Tensor[];
}

/** One call on tensors, and the ways to make it in parts. */
class Parts {
  readonly outputs: readonly Tensor[];
  readonly #config: object;
  readonly #specs: Specs;

  constructor(
    private readonly scope: Workspace,
    private readonly fn: AnyFunction,
    private readonly inputs: readonly Argument[],
    private readonly given: object,
  ) {
    this.outputs = scope.call(fn, BufferArgs.from(inputs), given);
    this.#config = parseConfig(fn.config, given);
    this.#specs = BufferArgs.from(inputs).args.map((arg) =>
      arg?.value instanceof Tensor ? arg.value : (arg ?? undefined),
    );
  }

  attempts(chunking: Chunking): Attempt[] {
    if ('halo' in chunking) return this.#withHalo(chunking);
    if ('combine' in chunking) return this.#combined(chunking);
    if (!('calls' in chunking)) throw new Error("it must have 'halo', 'combine' or 'calls'");
    const call: LazyCall = (target, inputs, config) => this.scope.call(target as string, inputs as Argument[], config);
    const found = chunking.calls(this.#specs, this.#config, call) as Tensor[];
    return [{ how: "its 'calls' give", found, wanted: this.outputs }];
  }

  /** The shape that the inputs which are cut broadcast to, and the call on a range of one of its axes. */
  #cutter(whole: readonly string[] = []) {
    const names = this.fn.inputs.map(bareName);
    const stray = whole.find((name) => !names.includes(name));
    if (stray !== undefined) throw new Error(`'whole' names '${stray}', which is no input`);
    const isCut = (x: Argument, i: number): x is Tensor =>
      x instanceof Tensor && !whole.includes(names[i] ?? names.at(-1)!);
    const shape = broadcastShapes(...this.inputs.filter(isCut).map((x) => x.shape));
    const callOn = (axis: number, start: number, stop: number): Tensor[] => {
      const inputs = this.inputs.map((x, i) => (isCut(x, i) ? rangeOf(x, shape, axis, start, stop) : x));
      return this.scope.call(this.fn, BufferArgs.from(inputs), this.given);
    };
    return { shape, callOn };
  }

  #withHalo(chunking: HaloChunking<Specs, object>): Attempt[] {
    const { shape, callOn } = this.#cutter(chunking.whole);
    const halo = chunking.halo(this.#config, this.#specs);
    const radii = typeof halo === 'number' ? shape.map(() => halo) : halo;
    if (radii?.length !== shape.length || !radii.every((radius) => radius >= 0))
      throw new Error(`its halo is ${String(halo)}, and not one number from 0 up, or ${shape.length} of them`);
    const odd = this.outputs.find((y) => !sameShape(y.shape, shape));
    if (odd) throw new Error(`with a halo, outputs have the inputs' shape, unlike ${formatSpec(odd)}`);
    return shape.flatMap((length, axis) =>
      thirdsOf(length).map(([start, stop]) => {
        const reach = Math.ceil(radii[axis]!);
        const from = Math.max(0, start - reach);
        const part = callOn(axis, from, Math.min(length, stop + reach));
        return {
          how: `the part from ${start} to ${stop} of axis ${axis}, with a halo of ${reach}, gives`,
          found: part.map((y) => rangeOf(y, y.shape, axis, start - from, stop - from)),
          wanted: this.outputs.map((y) => rangeOf(y, shape, axis, start, stop)),
        };
      }),
    );
  }

  #combined({ combine, ...chunking }: FoldChunking<Specs, object>): Attempt[] {
    const { shape, callOn } = this.#cutter(chunking.whole);
    const folded = normalizeAxes(chunking.axis?.(this.#config, this.#specs), shape.length);
    const joined = (a: Tensor[], b: Tensor[]) =>
      a.map((y, i) => {
        const code = (Array.isArray(combine) ? combine[i] : combine) as Code;
        return this.scope.call(Map, [y, b[i]!], { code, dtype: y.dtype })[0];
      });
    return shape.flatMap((length, axis): Attempt[] => {
      const ranges = thirdsOf(length);
      const parts = ranges.map(([start, stop]) => callOn(axis, start, stop));
      if (folded.includes(axis)) {
        // Chunks are combined in any order.
        const how = `the parts along axis ${axis}, combined from the last, give`;
        return parts.length > 0 ? [{ how, found: parts.reduceRight(joined), wanted: this.outputs }] : [];
      }
      const own = (y: Tensor) =>
        y.shape.length === shape.length ? axis : axis - folded.filter((each) => each < axis).length;
      return ranges.map(([start, stop], i) => ({
        how: `the part from ${start} to ${stop} of axis ${axis}, which it keeps, gives`,
        found: parts[i]!,
        wanted: this.outputs.map((y) => rangeOf(y, y.shape, own(y), start, stop)),
      }));
    });
  }
}

/** Up to three ranges of unlike lengths that cover an axis; none if it cannot be cut. */
function thirdsOf(length: number): (readonly [number, number])[] {
  const cuts = [...new Set([0, Math.ceil(length / 4), Math.ceil(0.6 * length), length])];
  return length < 2 ? [] : cuts.slice(1).map((stop, i) => [cuts[i]!, stop] as const);
}

/** A range along an axis of `shape`, of a tensor that broadcasts to it. */
function rangeOf(x: Tensor, shape: Shape, axis: number, start: number, stop: number): Tensor {
  const own = axis - shape.length + x.shape.length;
  if (x.shape[own] !== shape[axis]) return x;
  return x.slice(...x.shape.map((_, each) => (each === own ? ([start, stop] as const) : null)));
}

const valuesIn = async (x: Tensor): Promise<Values> => ({ shape: x.shape, dtype: x.dtype, data: await x.read() });

async function mismatchIn({ how, found, wanted }: Attempt, subject: Subject, tolerance: number) {
  if (found.length !== wanted.length) return `${how} ${found.length} outputs, not ${wanted.length}`;
  for (const [i, y] of wanted.entries()) {
    if (formatSpec(found[i]!) !== formatSpec(y)) return `${how} ${formatSpec(found[i]!)}, not ${formatSpec(y)}`;
    const [actual, expected] = [await valuesIn(found[i]!), await valuesIn(y)];
    const positions = differences(actual, expected, { tolerance, floor: 1, mayOverflow: true });
    if (positions.length === 0) continue;
    const { got, wanted: right, count } = formatDifference(subject.nameOf('outputs', i), actual, expected, positions);
    return `${how} ${got}, where the whole call gives ${right} ${count}`;
  }
  return undefined;
}

const argumentsOf = (scope: Workspace, { inputs }: Case, device: string) =>
  inputs.map((x) => (isValues(x) ? scope.tensor(x.data, { shape: x.shape, dtype: x.dtype, device }) : (x as Argument)));

/** What is wrong with the Function's `chunking` at a call, if anything. A call that fails as a whole shows nothing. */
export function chunkingFault(
  subject: Subject,
  call: Case,
  tolerance: number | undefined,
): Promise<string | undefined> {
  const { rt, fn, devices } = subject;
  return rt.scope(async (scope) => {
    if (!call.inputs.some(isValues) || call.inputs.some((x) => hasShape(x) && !(isValues(x) && x.data.length > 0)))
      return undefined;
    let parts;
    try {
      parts = new Parts(scope, fn, argumentsOf(scope, call, devices[0]!), call.config);
      await Promise.all(parts.outputs.map((y) => y.read()));
    } catch {
      return undefined;
    }
    const allowed = tolerance ?? toleranceFor([...call.inputs.filter(isValues), ...parts.outputs].map((x) => x.dtype));
    try {
      for (const attempt of parts.attempts(fn.chunking as Chunking)) {
        const mismatch = await mismatchIn(attempt, subject, allowed);
        if (mismatch) return mismatch;
      }
    } catch (error) {
      return messageOf(error).replace(/\.$/, '');
    }
    return undefined;
  });
}

/** Whether a call takes more memory on the CPU than its `temporaries` say, which a bound on memory counts on. */
export function temporariesFault({ rt, fn, devices }: Subject, call: Case): Promise<string | undefined> {
  return rt.scope((scope) => {
    if ('calls' in fn.chunking! || !devices.includes('cpu') || call.inputs.some((x) => hasShape(x) && !isValues(x)))
      return undefined;
    const { temporaries = 2 } = fn.chunking!;
    const inputs = argumentsOf(scope, call, 'cpu');
    try {
      let outputs: Tensor[] = [];
      const peak = peakBytes(rt, () => (outputs = scope.call(fn, BufferArgs.from(inputs), call.config)));
      const results = outputs.reduce((sum, y) => sum + y.layout.bytes, 0);
      const asFloats = call.inputs
        .filter(isValues)
        .map((x) => sizeOf(x.shape) * Math.max(4, bytesOf(inexactOf(x.dtype))));
      const taken = (peak - results - FIXED_BYTES) / Math.max(results, ...asFloats);
      return taken > temporaries
        ? `its kernels need 'temporaries: ${Math.ceil(taken)}', not ${temporaries}`
        : undefined;
    } catch {
      return undefined;
    }
  });
}
