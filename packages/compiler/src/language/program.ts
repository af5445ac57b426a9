// From a primitive's config to its routines. Programs depend on types only: shapes and scalars are parameters.
import { BoundedCache } from '../bounded-cache.js';
import { promote, storedType, typeOfScalar } from '../dtype/promotion.js';
import { isScalar } from '../dtype/scalars.js';
import type { DType, Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { apply } from './apply.js';
import { Pass, type Parameter } from './compilation.js';
import { assemble, convert, flatten, machinesOf } from './conversion.js';
import { Entry, type FedRoutine, type InputType } from './entry.js';
import { machineOfCell, type Cell, type Routine, type Term } from './ir.js';
import { encode } from './representation.js';
import { Scope } from './scope.js';
import { callSnippet, withHelpers } from './snippets.js';
import { keyOfCode, type Code } from './source.js';
import { inline } from './statements.js';
import { describe, formatType, group, itemsOf, known, list, mistake, numeric, typeOf } from './values.js';
import type { CallValues, Known, Numeric, Value, ValueType } from './values.js';

export type { FedRoutine, Feed, InputType } from './entry.js';

/** What the routines of one primitive call share. */
export interface Program {
  /** Unique in this process, for devices to key their compiled code by. */
  readonly id: number;
  readonly parameters: readonly Parameter[];
  /** The messages of the `check`s. */
  readonly checks: readonly string[];
  /** The dtype of each output. The last routine gives their cells, part by part. */
  readonly dtypes: readonly DType[];
}

/** The one routine of a Map or a Generate. */
export interface ElementwiseProgram extends Program {
  readonly routine: FedRoutine;
}

/** The routines of a reduction or a scan. Between them passes the accumulator, as a list of cells. */
export interface FoldProgram extends Program {
  readonly accumulator: readonly Cell[];
  readonly load: FedRoutine;
  /** From the earlier accumulator, then the later one. */
  readonly combine: Routine;
  readonly store: Routine;
  readonly identity: Routine | undefined;
}

interface Request {
  readonly inputs: readonly InputType[];
  readonly code: Code;
  readonly constants?: CallValues['constants'] | undefined;
  readonly dtype?: DType | undefined;
}

interface ElementwiseRequest extends Request {
  /** If given, the code's last argument is the output's index, of this rank. */
  readonly indexRank?: number;
  /** For each output, whether the result is added to what it holds. */
  readonly accumulate?: readonly boolean[];
}

interface FoldRequest extends Request {
  readonly load?: Code | undefined;
  readonly store?: Code | undefined;
  readonly identity?: CallValues['identity'];
}

const programs = new BoundedCache<string, Program>(2048);
let nextId = 0;

function cached<Routines extends Pick<Program, 'dtypes'>>(
  request: Request,
  key: unknown[],
  compile: (pass: Pass) => Routines,
) {
  const { inputs, code, constants, dtype } = request;
  return programs.get(JSON.stringify([inputs, keyOfCode(code), kindsOf(constants), dtype, key]), () =>
    Pass.settle(inline, (pass) => ({
      ...compile(pass),
      id: nextId++,
      parameters: pass.parameters,
      checks: pass.checks,
    })),
  ) as Program & Routines;
}

function kindsOf(values: CallValues['identity']): unknown {
  return isScalar(values)
    ? typeOfScalar(values)
    : Object.entries(values ?? {}).map(([name, value]) => [name, typeOfScalar(value)]);
}

/** Compiles the code of a Map or a Generate. */
export function compileElementwise(request: ElementwiseRequest): ElementwiseProgram {
  const { indexRank, accumulate = [] } = request;
  return cached(request, ['elementwise', indexRank, accumulate.includes(true) && accumulate], (pass) => {
    const entry = new Entry(pass);
    const args = entry.arguments(request.inputs);
    if (indexRank !== undefined) args.push(list(Array.from({ length: indexRank }, (_, axis) => entry.position(axis))));
    return callSnippet(pass, 'code', request.code, scopeOf(request), args, (result) => {
      const { dtypes, cells } = outputsOf(pass, result, request.dtype, (value, dtype, i) =>
        accumulate[i] ? apply(pass, 'add', entry.element('output', i, dtype), value) : value,
      );
      return { dtypes, routine: entry.finish(cells) };
    });
  });
}

/** Compiles the code of a Reduce or a Scan. */
export function compileFold(request: FoldRequest): FoldProgram {
  const { load, store, identity, dtype } = request;
  return cached(request, ['fold', keyOfCode(load), keyOfCode(store), kindsOf(identity)], (pass) => {
    const b = pass.builder;
    const scope = withHelpers(request.code, scopeOf(request));
    const entry = new Entry(pass);
    const args = entry.arguments(request.inputs);
    const loaded = load ? callSnippet(pass, 'load', load, scope, [...args, entry.position(0)], storable) : args[0]!;
    // As with NumPy's dtype argument, a wider result is also accumulated in the wider type.
    const own = typeOf(loaded);
    const widens = !store && dtype && typeof own === 'string' && promote(own, dtype) === dtype;
    const type = pass.widen('accumulator', widens ? dtype : own);

    const machines = machinesOf(pass, type);
    const accumulator = machines.map((machine): Cell => (machine === 'bool' ? 'uint32' : machine));
    const toCells = (value: Value) =>
      flatten(pass, value, type).map((term, i) => b.convert(term, machineOfCell(accumulator[i]!)));
    const fromCells = (cells: readonly Term[]) => {
      const terms = cells.map((cell, i) => b.convert(cell, machines[i]!));
      return assemble(pass, type, terms);
    };
    const routine = (count: number, compute: (...accumulators: Value[]) => Term[]): Routine => {
      const inputs = Array.from({ length: count }, () => accumulator.map((cell) => b.register(machineOfCell(cell))));
      return b.within([], () => {
        const { body, outputs } = pass.finish(compute(...inputs.map(fromCells)));
        return { inputs: inputs.flat(), body, outputs };
      });
    };

    const fed = entry.finish(toCells(loaded));
    const combine = routine(2, (...pair) =>
      callSnippet(pass, 'code', request.code, scope, pair, (result) =>
        pass.holds('accumulator', type, typeOf(result)) ? toCells(result) : [],
      ),
    );
    let dtypes: DType[] = [];
    const finish = (result: Value) => {
      const outputs = outputsOf(pass, result, dtype);
      dtypes = outputs.dtypes;
      return outputs.cells;
    };
    const stored = routine(1, (value) =>
      store ? callSnippet(pass, 'store', store, scope, [value!], finish) : finish(value!),
    );
    const empty = identity === undefined ? undefined : routine(0, () => toCells(identityOf(pass, identity, type)));
    return { dtypes, accumulator, load: fed, combine, store: stored, identity: empty };
  });
}

/** Refuses what no variable can hold, while its place in the source is still at hand. */
function storable(value: Value): Value {
  typeOf(value);
  return value;
}

function scopeOf({ constants = {} }: Request): Scope {
  const scope = new Scope();
  for (const [name, value] of Object.entries(constants)) {
    const evaluate = (call: CallValues) => call.constants[name]!;
    scope.define(name, known(typeOfScalar(value), evaluate));
  }
  return scope;
}

/** The identity takes the accumulator's type and never widens it: an infinity saturates to an integer's limit. */
function identityOf(pass: Pass, identity: NonNullable<CallValues['identity']>, type: ValueType): Value {
  const scalar = (value: Scalar | undefined, each: ValueType, evaluate: Known['evaluate']) => {
    if (isScalar(value) && typeof each === 'string') return convert(pass, known(typeOfScalar(value), evaluate), each);
    throw new OpyardError('BAD_CONFIG', `The identity must have the form of what is combined: ${formatType(type)}.`);
  };
  if (typeof type === 'string' || isScalar(identity))
    return scalar(identity as Scalar, type, (call) => call.identity as Scalar);
  const fields = Array.from(type.fields, ([name, each]) => {
    return [name, scalar(identity[name], each, (call) => (call.identity as typeof identity)[name]!)] as const;
  });
  return group(type.list, new Map(fields));
}

function outputsOf(
  pass: Pass,
  result: Value,
  dtype: DType | undefined,
  adjust = (value: Numeric, _dtype: DType, _index: number) => value,
): { dtypes: DType[]; cells: Term[] } {
  const values = result.kind === 'group' && result.list ? itemsOf(result) : [result];
  const wrong = values.find(({ kind }) => kind !== 'known' && kind !== 'computed');
  if (wrong || values.length === 0) {
    const hint = wrong?.kind === 'group' ? " For a reduction or a scan, pick its fields with 'store'." : '';
    throw mistake(
      `The result must be a number or an array of numbers, not ${wrong ? describe(wrong) : 'an empty array'}.${hint}`,
    );
  }
  const dtypes = values.map((value) => dtype ?? storedType(numeric(value).type));
  const cells = values.flatMap((value, i) => {
    const stored = dtypes[i]!;
    const { parts } = convert(pass, adjust(convert(pass, numeric(value), stored), stored, i), stored);
    return parts.map((part) => encode(pass.builder, part, stored));
  });
  return { dtypes, cells };
}
