// The stages in order, with what each has made kept for the next call.
import { BoundedCache } from './bounded-cache.js';
import type { Premises } from './check/checker.js';
import {
  checkElementwise,
  checkFold,
  type ElementwiseRequest,
  type FoldRequest,
  type Request,
} from './check/programs.js';
import { typeOfScalar } from './dtype/promotion.js';
import { isScalar } from './dtype/scalars.js';
import type { Scalar } from './dtype/table.js';
import { lowerElementwise, lowerFold, type ElementwiseProgram, type FoldProgram } from './lower/program.js';
import { Unit, type UnitOptions } from './lower/unit.js';
import { Ranges, type CallShape } from './ranges/analysis.js';
import { GuardFinder, type Guards } from './ranges/guards.js';
import { keyOfCode } from './syntax/source.js';
import type { CallValues } from './tree/known.js';
import type { ElementwiseTree, FoldTree, TypedTree } from './tree/program.js';

/** Checked code, and the programs that have been made of it. */
export class Compiled<Tree extends TypedTree, Made> {
  readonly #programs = new BoundedCache<string, Made>(32);
  #finder: GuardFinder | undefined;
  /** The guards of every call, where they do not depend on it. */
  #fixed: ReturnType<GuardFinder['find']> | undefined;

  constructor(
    readonly tree: Tree,
    private readonly lower: (tree: Tree, guards: Guards, unit: Unit) => Made,
  ) {}

  /** How its weak values are guarded in one call, or in any. */
  guardsFor(call: CallShape | undefined): ReturnType<GuardFinder['find']> {
    return (this.#finder ??= new GuardFinder(this.tree)).find(call);
  }

  /** The IR for one call, or for any. Calls whose ranges need the same guards share it.  */
  program(call?: CallShape, options: UnitOptions = {}): Made {
    const guards = this.#fixed ?? this.guardsFor(call);
    if (!this.#finder!.varies) this.#fixed = guards;
    const key = `${options.fast} ${options.gpu} ${options.reports} ${guards.key}`;
    return this.#programs.get(key, () => this.lower(this.tree, guards, new Unit(options)));
  }

  /** The IR as it is first written, before any pass. */
  unoptimised(call?: CallShape, options: UnitOptions = {}): Made {
    return this.lower(this.tree, this.guardsFor(call), new Unit({ ...options, unoptimised: true }));
  }
}

const checked = new BoundedCache<string, unknown>(2048);

const kindOf = (value: Scalar) => (typeof value === 'bigint' ? 'bigint' : typeOfScalar(value));

function kindsOf(values: CallValues['identity']): unknown {
  return isScalar(values) ? kindOf(values) : Object.entries(values ?? {}).map(([name, value]) => [name, kindOf(value)]);
}

/** Code is first typed as if no exponent were negative, and again with floats for those that are in this call. */
export function compiled<Result extends { readonly tree: TypedTree }>(
  { inputs, code, constants, dtype, strict }: Request,
  details: unknown[],
  call: (() => CallShape) | undefined,
  make: (premises: Premises) => Result,
): Result {
  const key = JSON.stringify([inputs, keyOfCode(code), kindsOf(constants), dtype, strict, details]);
  for (const floatPowers: string[] = []; ;) {
    const result = checked.get(key + floatPowers.join(), () => make({ floatPowers, strict })) as Result;
    const { tree } = result;
    const ranges = tree.wholePowers.length > 0 && new Ranges(tree, call?.());
    const negative = ranges ? tree.wholePowers.filter(({ exponent }) => ranges.of(exponent).low < 0) : [];
    if (negative.length === 0) return result;
    floatPowers.push(...new Set(negative.map(({ site }) => site)));
  }
}

/** Checks the code of a Map or a Generate. */
export function elementwiseCode(
  request: ElementwiseRequest,
  call?: () => CallShape,
): Compiled<ElementwiseTree, ElementwiseProgram> {
  const { indexRank, accumulate = [] } = request;
  const details = ['elementwise', indexRank, accumulate.includes(true) && accumulate];
  return compiled(
    request,
    details,
    call,
    (premises) => new Compiled(checkElementwise(request, premises), lowerElementwise),
  );
}

/** Checks the code of a Reduce or a Scan. */
export function foldCode(request: FoldRequest, call?: () => CallShape): Compiled<FoldTree, FoldProgram> {
  const details = [
    'fold',
    keyOfCode(request.load),
    keyOfCode(request.store),
    kindsOf(request.identity),
    request.stored,
  ];
  return compiled(request, details, call, (premises) => new Compiled(checkFold(request, premises), lowerFold));
}

/** Compiles the code of a Map or a Generate, for calls of any shape. */
export const compileElementwise = (request: ElementwiseRequest): ElementwiseProgram =>
  elementwiseCode(request).program();

/** Compiles the code of a Reduce or a Scan, for calls of any shape. */
export const compileFold = (request: FoldRequest): FoldProgram => foldCode(request).program();
