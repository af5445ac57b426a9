// The stages for code with tiles. A routine is written for classes of lengths and layouts, and kept for later calls.
import { BoundedCache } from './bounded-cache.js';
import { NEEDS_LENGTHS } from './check/checker.js';
import { checkTiles, type TileRequest } from './check/tiles/programs.js';
import { compiled } from './compile.js';
import type { NumberType } from './dtype/promotion.js';
import type { DType } from './dtype/table.js';
import { dtypeIn } from './lower/lowering.js';
import type { UnitOptions } from './lower/unit.js';
import type { CallShape } from './ranges/analysis.js';
import { GuardFinder, type Guards } from './ranges/guards.js';
import { lowerAccumulate, type TallyProgram, type TallyVariant } from './tiles/accumulate.js';
import { classOf, type LengthClass } from './tiles/dims.js';
import { lowerTiles, type Variant } from './tiles/program.js';
import type { TeamProgram } from './tiles/routine.js';
import { Survey } from './tiles/survey.js';
import type { Tally } from './tiles/tally.js';
import type { Known } from './tree/known.js';
import type { TileTree } from './tree/program.js';
import { resultsOf, stepsIn } from './tree/tree.js';

/** Checked code with tiles, and the programs that have been made of it. */
export class CheckedTiles {
  readonly programs = new BoundedCache<string, TeamProgram>(64);
  readonly finder: GuardFinder;
  /** The lengths of its tiles that come with a call. */
  readonly lengths: readonly Known[];

  constructor(readonly tree: TileTree) {
    const { inputs, body } = tree.lambdas.code;
    const lengths = [...inputs, ...stepsIn(body).flatMap(resultsOf)].flatMap(({ shape }) =>
      shape.filter(({ literal }) => literal === undefined),
    );
    this.lengths = [...new Map(lengths.map((length) => [length.text, length])).values()];
    this.finder = new GuardFinder(tree);
  }
}

/** Code with tiles, for one call. */
export class TileCode {
  readonly tree: TileTree;
  readonly survey: Survey;
  readonly #guards: Guards;
  readonly #key: string;

  constructor(
    private readonly checked: CheckedTiles,
    call: CallShape,
    private readonly options: UnitOptions,
  ) {
    const classes = new Map(checked.lengths.map((length) => [length.text, classOf(Number(length.evaluate(call)))]));
    const exact = (length: number): LengthClass => ({ least: length, bound: length, multiple: length });
    const guards = checked.finder.find(call);
    this.tree = checked.tree;
    this.survey = new Survey(this.tree.lambdas.code, ({ literal, text }) =>
      literal === undefined ? classes.get(text)! : exact(Number(literal)),
    );
    [this.#guards, this.#key] = [guards, JSON.stringify([[...classes.values()], guards.key, options])];
  }

  dtypeOf({ type }: { readonly type: NumberType }): DType {
    return dtypeIn(this.#guards, type);
  }

  /** The IR of a Vectorize or a Tiles. */
  blocks(variant: Variant): TeamProgram {
    const key = this.#key + JSON.stringify({ ...variant, sharing: variant.sharing?.parts });
    return this.checked.programs.get(key, () =>
      lowerTiles(this.tree, this.#guards, this.survey, variant, this.options),
    );
  }

  /** The IR of an Accumulate. */
  tally(variant: TallyVariant, tally: Tally): TallyProgram {
    return this.checked.programs.get(this.#key + JSON.stringify(variant), () =>
      lowerAccumulate(this.tree, this.#guards, variant, tally, this.options),
    ) as TallyProgram;
  }
}

/**
 * Checks the code of a Vectorize, a Tiles or an Accumulate. It is first checked for any `lengths` of its signature's
 * names. Where its types depend on them, as when one is 0 or broadcasts as a 1, it is checked for just those.
 */
export function tileCode(
  request: TileRequest,
  lengths: Readonly<Record<string, number>>,
  call: CallShape,
): CheckedTiles {
  const check = (sizes: TileRequest['sizes']) =>
    compiled(
      request,
      ['tiles', sizes, request.outputs],
      () => call,
      (premises) => new CheckedTiles(checkTiles({ ...request, sizes }, { ...premises, call })),
    );
  try {
    const general = check(request.sizes);
    if (general.tree.assumptions.every((holds) => holds(call))) return general;
  } catch (error) {
    if (error !== NEEDS_LENGTHS) throw error;
  }
  return check({ ...lengths, ...request.sizes });
}
