// The gradients of the primitives, as code for primitives.
import type { Checker } from '../check/checker.js';
import { apply } from '../check/apply.js';
import { assemble, convert, flatten, localOf } from '../check/conversion.js';
import { indicesOf, property } from '../check/members.js';
import { outputsOf } from '../check/programs.js';
import type { Scope } from '../check/scope.js';
import { builtCode, callSnippet, withHelpers } from '../check/snippets.js';
import { filled } from '../check/tiles/making.js';
import {
  computed,
  group,
  itemsOf,
  list,
  numeric,
  typeOf,
  type Computed,
  type Numeric,
  type Value,
} from '../check/values.js';
import type { DType } from '../dtype/table.js';
import type { BuiltCode } from '../syntax/built-code.js';
import { keyOfCode, type Code } from '../syntax/source.js';
import { literal } from '../tree/known.js';
import type { Local } from '../tree/tree.js';
import { replayLoop } from './loops.js';
import { Replay } from './replay.js';
import { Tape, isSmooth, workingType, written } from './tape.js';

/** A call of a primitive whose gradient is wanted. */
export interface Forward {
  readonly code: Code;
  readonly load?: Code | undefined;
  readonly store?: Code | undefined;
  readonly dtype?: DType | undefined;
  /** How many inputs it has. */
  readonly count: number;
  /** The outputs whose gradients come first among the new code's inputs, and the inputs whose gradients it gives. */
  readonly seeded: readonly number[];
  readonly wanted: readonly number[];
}

const keyOf = (name: string, { code, load, store, dtype, count, seeded, wanted }: Forward, ...more: unknown[]) => [
  name,
  [code, load, store].map(keyOfCode),
  dtype,
  count,
  seeded,
  wanted,
  more,
];

/** The gradients of `sources`, when `seedsOf` gives those of what `forward` computes from them. */
function pullBack(
  checker: Checker,
  forward: () => readonly Local[],
  sources: readonly Value[],
  seedsOf: (results: Computed[]) => (Numeric | undefined)[],
  tensor?: number,
): Computed[] {
  const powers = checker.wholePowers.length;
  const lambda = checker.lambda(
    (sources as Computed[]).map(({ local }) => local),
    forward,
  );
  const [tape, copies] = [new Tape(checker), new Map<Local, Local[]>()];
  const nodes = (sources as Computed[]).map((value) => ({ value, tape }));
  const own = checker.wholePowers.splice(powers);
  const results = new Replay({ checker, tensor, copies, loop: replayLoop }, tape).call(lambda, nodes);
  seedsOf(results.map(({ value }) => value)).forEach((seed, i) => seed && tape.give(results[i]!, seed, false));
  tape.reverse();
  for (const { site, exponent } of own)
    for (const copy of 'kind' in exponent ? [exponent] : (copies.get(exponent) ?? [exponent]))
      checker.wholePowers.push({ site, exponent: copy });
  return nodes.map(
    (node) =>
      tape.gradientOf(node) ??
      filled(checker, node.value.local.shape, convert(checker, literal(0), workingType(node.value.type))),
  );
}

const resultsOf =
  (checker: Checker, label: string, code: Code, dtype: DType | undefined, scope: Scope, args: readonly Value[]) => () =>
    callSnippet(checker, label, code, scope, args, (result) =>
      outputsOf(checker, result, dtype).map(({ local }) => local),
    );

const seedsFrom =
  ({ seeded }: Forward, given: readonly Value[]) =>
  (results: Computed[]) =>
    results.map((_, i) => given[seeded.indexOf(i)] as Numeric | undefined);

const typed = (checker: Checker, gradients: readonly Computed[], sources: readonly Value[]) =>
  list(gradients.map((gradient, i) => convert(checker, gradient, numeric(sources[i]!).type)));

/**
 * For a Map or a Vectorize: from the seeds and the inputs to the gradients. With `loads` it is the `load` of a Reduce
 * that sums them. Its notes say which gradients are just a seed.
 */
export function elementwiseGradient(forward: Forward, loads = false): BuiltCode {
  const { code, dtype, count, seeded, wanted } = forward;
  const built = builtCode(keyOf('elementwise', forward, loads), (checker, scope, args) => {
    const inputs = args.slice(seeded.length, seeded.length + count);
    const sources = wanted.map((i) => inputs[i]!);
    const gradients = pullBack(
      checker,
      resultsOf(checker, 'code', code, dtype, scope, inputs),
      sources,
      seedsFrom(forward, args),
    );
    gradients.forEach(({ local }, i) =>
      built.notes.set(
        wanted[i]!,
        args.slice(0, seeded.length).findIndex((seed) => (seed as Computed).local === local),
      ),
    );
    return loads ? list(gradients) : typed(checker, gradients, sources);
  });
  return built;
}

const asPosition = (checker: Checker, index: Value): Computed => ({
  ...convert(checker, numeric(index), 'weakInt'),
  exact: true,
  small: true,
});

/** For a Generate: an Accumulate from the seeds, the index along each of `rank` axes, and the inputs as tables. */
export function generateGradient(forward: Forward, rank: number): BuiltCode {
  const { code, dtype, seeded, wanted } = forward;
  return builtCode(keyOf('generate', forward, rank), (checker, scope, args) => {
    const inputs = args.slice(seeded.length + rank);
    const index = list(args.slice(seeded.length, seeded.length + rank).map((each) => asPosition(checker, each)));
    const tensor = inputs[wanted[0]!] as Value & { kind: 'tensor' };
    pullBack(
      checker,
      resultsOf(checker, 'code', code, dtype, scope, [...inputs, index]),
      [],
      seedsFrom(forward, args),
      tensor.input,
    );
    // The steps deposit the gradient themselves, so this one only gives its type.
    return group(
      false,
      new Map<string, Value>([
        ['at', list(tensor.shape.map(() => literal(0)))],
        ['value', convert(checker, literal(0), tensor.dtype)],
      ]),
    );
  });
}

const fieldsOf = (checker: Checker, value: Value) => flatten(checker, value, typeOf(value));

function loaded(checker: Checker, { code, load }: Forward, scope: Scope, args: readonly Value[]): Value {
  return load ? callSnippet(checker, 'load', load, withHelpers(code, scope), args, (result) => result) : args[0]!;
}

/** The `store` of a Reduce that gives the fields of its accumulator. */
export const accumulatorFields = (): BuiltCode =>
  builtCode('fields', (checker, _, [value]) => list(fieldsOf(checker, value!).map(computed)));

/** The `load` of a Reduce that counts, for each field, the elements that equal its result. Those follow the inputs. */
export function tieCounts(forward: Forward): BuiltCode {
  return builtCode(keyOf('ties', forward), (checker, scope, args) => {
    const fields = fieldsOf(checker, loaded(checker, forward, scope, [...args.slice(0, forward.count), args.at(-1)!]));
    return list(
      fields.map((field, i) =>
        convert(checker, apply(checker, 'equal', computed(field), numeric(args[forward.count + i]!)), 'int32'),
      ),
    );
  });
}

/** The combiner that adds arrays. */
export const itemSums = (): BuiltCode =>
  builtCode('sums', (checker, _, [a, b]) =>
    list(itemsOf(a!).map((item, i) => apply(checker, 'add', numeric(item), numeric(itemsOf(b!)[i]!)))),
  );

/**
 * For a Reduce: a Map from the seeds, the inputs, the position, the fields of the result if they are needed, and the
 * counts of ties if some field is one of `extremes`.
 */
export function reduceGradient(forward: Forward, extremes: readonly boolean[]): BuiltCode {
  const { code, store, dtype, count, seeded, wanted } = forward;
  return builtCode(keyOf('reduce', forward, extremes), (checker, scope, args) => {
    const inputs = args.slice(seeded.length, seeded.length + count);
    const [position, ...rest] = args.slice(seeded.length + count) as Computed[];
    const [totals, counts, sources] = [
      rest.slice(0, extremes.length),
      rest.slice(extremes.length),
      wanted.map((i) => inputs[i]!),
    ];
    const index = asPosition(checker, position!);
    let type!: ReturnType<typeof typeOf>;
    const load = (value = loaded(checker, forward, scope, [...inputs, index])) =>
      flatten(checker, value, (type = typeOf(value)));
    const seedsOf = (fields: Computed[]) => {
      const smooth = totals.filter((total) => isSmooth(total.type));
      const stored = () =>
        resultsOf(checker, 'store', store!, dtype, withHelpers(code, scope), [
          assemble(
            type,
            totals.map(({ local }) => local),
          ),
        ])();
      const through = store && pullBack(checker, stored, smooth, seedsFrom(forward, args));
      const seeds = through ? totals.map((total) => through[smooth.indexOf(total)]) : seedsFrom(forward, args)(fields);
      return seeds.map((seed, i) =>
        seed && extremes[i]
          ? written(
              checker,
              '(g, x, top, count) => where(x === top, g / castLike(g, count), 0)',
              seed,
              fields[i]!,
              totals[i]!,
              counts[i]!,
            )
          : seed,
      );
    };
    return typed(checker, pullBack(checker, load, sources, seedsOf), sources);
  });
}

/** The indices and the value of each `{ at, value }` that an Accumulate's code gives. */
function contributions(
  checker: Checker,
  { code, dtype }: Forward,
  scope: Scope,
  inputs: readonly Value[],
  rank: number,
): Local[] {
  return callSnippet(checker, 'code', code, scope, inputs, (result) =>
    (result.kind === 'group' && result.list ? itemsOf(result) : [result]).flatMap((record) => {
      const value = numeric(property(checker, record, 'value'));
      return [
        ...indicesOf(checker, [property(checker, record, 'at')], rank, 'tensor'),
        localOf(checker, dtype ? convert(checker, value, dtype) : value),
      ];
    }),
  );
}

/** For an Accumulate that takes extremes: one that counts the values equal to its result, which follows its inputs as a table. */
export function accumulateTies(forward: Forward, rank: number): BuiltCode {
  return builtCode(keyOf('accumulated ties', forward, rank), (checker, scope, args) => {
    const all = contributions(checker, forward, scope, args.slice(0, -1), rank).map(computed);
    const records = all.flatMap((value, i) => {
      if (i % (rank + 1) < rank) return [];
      const at = list(all.slice(i - rank, i));
      return group(
        false,
        new Map<string, Value>([
          ['at', at],
          ['value', written(checker, '(y, at, x) => int32(y.at(at) === x)', args.at(-1)!, at, value)],
        ]),
      );
    });
    return list(records);
  });
}

/** For an Accumulate: a Generate over its points, from the seed, its inputs, and for extremes its result and the counts of ties. */
export function accumulateGradient(forward: Forward, rank: number, tables: number): BuiltCode {
  const { count, wanted } = forward;
  return builtCode(keyOf('accumulate', forward, rank, tables), (checker, scope, [seed, ...args]) => {
    const inputs = args
      .slice(0, count)
      .map((input, i) =>
        input.kind === 'tensor' && i < count - tables
          ? written(checker, '(x, at) => x.at(at)', input, args.at(-1)!)
          : input,
      );
    const [sources, extreme] = [wanted.map((i) => inputs[i]!), args.slice(count, -1)];
    const code = extreme.length
      ? '(g, at, x, y, count) => where(x === y.at(at), g.at(at) / castLike(g.at(at), max(count.at(at), 1)), 0)'
      : '(g, at) => g.at(at)';
    const seedsOf = (all: Computed[]) =>
      all.map((value, i) =>
        i % (rank + 1) < rank
          ? undefined
          : written(checker, code, seed!, list(all.slice(i - rank, i)), value, ...extreme),
      );
    return typed(
      checker,
      pullBack(checker, () => contributions(checker, forward, scope, inputs, rank), sources, seedsOf),
      sources,
    );
  });
}
