// From a primitive's config to its typed tree.
import { promote, storedType, typeOfScalar } from '../dtype/promotion.js';
import { isScalar } from '../dtype/scalars.js';
import type { DType, Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Code } from '../syntax/source.js';
import { known, type CallValues, type Known } from '../tree/known.js';
import type { ElementwiseTree, FoldTree, InputType } from '../tree/program.js';
import type { Local } from '../tree/tree.js';
import { apply } from './apply.js';
import { Checker, type Premises } from './checker.js';
import { assemble, convert, flatten, localsFor } from './conversion.js';
import { Entry, scopeOf } from './entry.js';
import { callSnippet, withHelpers } from './snippets.js';
import { inline } from './statements.js';
import { describe, formatType, group, itemsOf, leaf, list, mistake, numeric, typeOf } from './values.js';
import type { Computed, Value, ValueType } from './values.js';

/** What the code of every primitive is checked for. */
export interface Request {
  readonly inputs: readonly InputType[];
  readonly code: Code;
  readonly constants?: CallValues['constants'] | undefined;
  readonly dtype?: DType | undefined;
  readonly strict?: boolean | undefined;
}

/** The code of a Map or a Generate, and the types that it is called with. */
export interface ElementwiseRequest extends Request {
  /** If given, the code's last argument is the output's index, of this rank. */
  readonly indexRank?: number | undefined;
  /** For each output, whether the result is added to what it holds. */
  readonly accumulate?: readonly boolean[];
}

/** The code of a Reduce or a Scan, and the types that it is called with. */
export interface FoldRequest extends Request {
  readonly load?: Code | undefined;
  readonly store?: Code | undefined;
  readonly identity?: CallValues['identity'];
  /** How many of the last inputs go to `store`, and not to `load`. */
  readonly stored?: number | undefined;
}

/** Checks the code of a Map or a Generate. */
export function checkElementwise(request: ElementwiseRequest, premises: Premises): ElementwiseTree {
  const { indexRank, accumulate = [] } = request;
  return Checker.settle(inline, premises, (checker) => {
    const entry = new Entry(checker);
    const args = entry.arguments(request.inputs);
    if (indexRank !== undefined) args.push(list(Array.from({ length: indexRank }, (_, axis) => entry.position(axis))));
    const added = (value: Computed, i: number) =>
      accumulate[i]
        ? (apply(checker, 'add', entry.element('output', i, value.type as DType), value) as Computed)
        : value;
    const code = checker.lambda(entry.inputs, () =>
      callSnippet(checker, 'code', request.code, scopeOf(request.constants), args, (result) =>
        outputsOf(checker, result, request.dtype).map((value, i) => added(value, i).local),
      ),
    );
    const { wholePowers } = checker;
    return {
      kind: 'elementwise',
      lambdas: { code },
      dtypes: dtypesOf(code.outputs),
      origins: entry.origins,
      wholePowers,
    };
  });
}

/** Checks the code of a Reduce or a Scan. */
export function checkFold(request: FoldRequest, premises: Premises): FoldTree {
  const { identity, dtype } = request;
  return Checker.settle(inline, premises, (checker) => {
    const scope = withHelpers(request.code, scopeOf(request.constants));
    const [entry, late] = [new Entry(checker), new Entry(checker)];
    const loaded = request.inputs.length - (request.stored ?? 0);
    const args = entry.arguments(request.inputs.slice(0, loaded));
    const extras = late.arguments(request.inputs.slice(loaded), undefined, loaded);
    let type!: ValueType;
    const accumulated = (value: Value) => {
      // As with NumPy's dtype argument, a wider result is also accumulated in the wider type.
      const own = typeOf(value);
      const widens = !request.store && dtype && 'type' in own && promote(own.type, dtype) === dtype;
      type = checker.widen('accumulator', widens ? leaf(dtype) : own);
      return flatten(checker, value, type);
    };
    const load = checker.lambda(entry.inputs, () =>
      request.load
        ? callSnippet(checker, 'load', request.load, scope, [...args, entry.position(0)], accumulated)
        : accumulated(args[0]!),
    );
    const over = (count: number, write: (...accumulators: Value[]) => Local[]) => {
      const inputs = Array.from({ length: count }, () => localsFor(checker, type));
      return checker.lambda(inputs.flat(), () => write(...inputs.map((locals) => assemble(type, locals))));
    };
    const combine = over(2, (...pair) =>
      callSnippet(checker, 'code', request.code, scope, pair, (result) =>
        checker.holds('accumulator', type, typeOf(result)) ? flatten(checker, result, type) : [],
      ),
    );
    const finish = (result: Value) => outputsOf(checker, result, dtype).map(({ local }) => local);
    const total = localsFor(checker, type);
    const store = checker.lambda([...total, ...late.inputs], () => {
      const value = assemble(type, total);
      if (!request.store) return finish(value);
      return callSnippet(checker, 'store', request.store, scope, [value, ...extras], finish);
    });
    const empty = identity !== undefined && {
      identity: over(0, () => flatten(checker, identityOf(checker, identity, type), type)),
    };
    const lambdas = { load, combine, store, ...empty };
    return {
      kind: 'fold',
      accumulator: type,
      lambdas,
      dtypes: dtypesOf(store.outputs),
      stored: late.origins,
      origins: entry.origins,
      wholePowers: checker.wholePowers,
    };
  });
}

const dtypesOf = (outputs: readonly Local[]) => outputs.map(({ type }) => type as DType);

/** The identity takes the accumulator's type and never widens it: an infinity saturates to an integer's limit. */
function identityOf(checker: Checker, identity: NonNullable<CallValues['identity']>, type: ValueType): Value {
  const scalar = (value: Scalar | undefined, each: ValueType, text: string, evaluate: Known['evaluate']) => {
    if (isScalar(value) && 'type' in each)
      return convert(checker, known(typeOfScalar(value), text, 'config', evaluate), each.type);
    throw new OpyardError('BAD_CONFIG', `The identity must have the form of what is combined: ${formatType(type)}.`);
  };
  if ('type' in type || isScalar(identity))
    return scalar(identity as Scalar, type, 'identity', (call) => call.identity as Scalar);
  const fields = Array.from(type.fields, ([name, each]) => {
    const evaluate = (call: CallValues) => (call.identity as typeof identity)[name]!;
    return [name, scalar(identity[name], each, `identity.${name}`, evaluate)] as const;
  });
  return group(type.list, new Map(fields));
}

/** What code has returned, as the values of its outputs. A `dtype` in the config is a cast. */
export function outputsOf(checker: Checker, result: Value, dtype: DType | undefined): Computed[] {
  const values = result.kind === 'group' && result.list ? itemsOf(result) : [result];
  const wrong = values.find(({ kind }) => kind !== 'known' && kind !== 'computed');
  if (wrong || values.length === 0) {
    const hint = wrong?.kind === 'group' ? " For a reduction or a scan, pick its fields with 'store'." : '';
    throw mistake(
      `The result must be a number or an array of numbers, not ${wrong ? describe(wrong) : 'an empty array'}.${hint}`,
    );
  }
  return values.map(numeric).map((value) => {
    if (value.kind === 'known')
      return convert(checker, dtype ? value : { ...value, uncut: value }, dtype ?? storedType(value.type));
    if (!dtype) return convert(checker, value, storedType(value.type));
    // A float saturates where an integer wraps, so only a dtype that holds the whole number is given that.
    const exactly = value.word === true || dtype === 'int32' || dtype.endsWith('64');
    return convert(checker, (exactly && value.whole) || value, dtype, 'wrap');
  });
}
