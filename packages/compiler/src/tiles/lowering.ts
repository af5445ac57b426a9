// From the steps of the typed tree that have tiles to a team's statements. Those on numbers are lowered as in any code.
import { TRUE } from '../ir/builder.js';
import type { Statement, Term } from '../ir/ir.js';
import { convertParts, type Parts } from '../lower/conversion.js';
import { Lowering } from '../lower/lowering.js';
import { positionOf } from '../lower/reads.js';
import type { Guards } from '../ranges/guards.js';
import { shapeText } from '../tree/print.js';
import { isTile, operandsOf, resultsOf, stepsIn } from '../tree/tree.js';
import type { Lambda, Local, Step, StepOf, TensorInput } from '../tree/tree.js';
import { dimOf } from './dims.js';
import { blockedProduct, isBlocked, lazyProduct } from './dot.js';
import { shapedLike } from './exchange.js';
import { briefFold, fold, type Combine } from './fold.js';
import type { Form } from './held.js';
import { combinations, termOf, type Patch } from './indices.js';
import { settled } from './keeping.js';
import type { Placing } from './memory.js';
import { orderedFold, scan } from './scan.js';
import { isSelection, selected } from './selection.js';
import { order } from './sort.js';
import { isUnrolled, usualSpread } from './spread.js';
import { costOfStep, type Survey } from './survey.js';
import type { Team } from './team.js';
import { remembered, zeroOf, type Tile } from './tile.js';
import { TileVariable } from './variable.js';
import { broadcast, elementAt, reshaped, transposed, uniform } from './views.js';
import { alignedWindowOf, elementOf, windowOf, type Whole } from './window.js';

/** How the inputs of a Tiles lie. */
export interface Tensors {
  placingOf(tensor: TensorInput): Placing;
  /** Whether a block starts and ends on whole vectors, as its input's rows do. */
  isAligned(window: StepOf<'window'>): boolean;
}

/** Writes the routine of a team. */
export class TileLowering extends Lowering {
  readonly #tiles = new Map<Local, Tile>();
  readonly #variables = new Map<Local, TileVariable>();
  /** The products that wait for the step that adds to them. */
  readonly #waiting = new Map<Local, StepOf<'dot'>>();
  /** The variables that nothing has been assigned to yet. They are zeroed only if something may see that. */
  readonly #blank = new Set<Local>();

  constructor(
    readonly team: Team,
    guards: Guards,
    readonly survey: Survey,
    private readonly tensors: Tensors,
  ) {
    super(team.unit, guards);
  }

  formOf(local: Local): Form {
    const shape = local.shape.map((length) =>
      dimOf(this.survey.classes(length), () => this.unit.known(length, 'int32')),
    );
    return { local, dtype: this.dtypeOf(local.type), shape };
  }

  /** A tile of the typed tree, or a number as a tile with no axes. */
  tile(local: Local): Tile {
    if (this.#waiting.has(local)) this.#multiply(this.#waiting.get(local)!, local);
    return this.#tiles.get(local) ?? uniform(this.dtypeOf(local.type), [], this.parts(local));
  }

  /** Gives a tile or a number of the typed tree its value. */
  define(local: Local, tile: Tile): void {
    if (isTile(local)) this.#tiles.set(local, settled(this.team, local, tile, this.survey.uses.get(local)));
    else this.values.set(local, tile.get([])[0]!);
  }

  /** Folds tiles as a step does, but along any axes and to any form. */
  fold(
    { lambda, kind }: StepOf<'fold'>,
    forms: readonly Form[],
    tiles: readonly Tile[],
    axes: readonly number[],
  ): Tile[] {
    const combine = this.#combiner(lambda);
    return kind === 'ordered'
      ? [orderedFold(this.team, forms[0]!, tiles[0]!, axes, combine)]
      : fold(this.team, forms, tiles, axes, kind, combine);
  }

  protected override step(step: Step): void {
    const [to] = resultsOf(step);
    if (step.op === 'loop' || step.op === 'if') this.#beforeBlocks(step);
    if (step.op === 'loop' || step.op === 'if' || ![...resultsOf(step), ...operandsOf(step)].some(isTile))
      return super.step(step);
    if (step.op === 'declare' || step.op === 'assign' || step.op === 'get' || step.op === 'set')
      return this.#useVariable(step);
    const forms = resultsOf(step).map((result) => this.formOf(result));
    if (forms[0]!.shape.some(({ bound }) => bound === 0)) {
      for (const { local, dtype, shape } of forms) this.#tiles.set(local, uniform(dtype, shape, zeroOf(dtype)));
    } else if (step.op === 'fold') this.#fold(step, forms).forEach((tile, i) => this.define(step.results[i]!, tile));
    else if (step.op !== 'dot') this.define(to!, this.#tileOf(step, forms[0]!));
    else if (this.survey.added.has(step.to) && isBlocked(this.team, forms[0]!.shape)) this.#waiting.set(step.to, step);
    else this.#multiply(step, step.to);
  }

  protected override read(step: StepOf<'read'>): Parts {
    return elementOf(
      this.team,
      this.#whole(step.tensor),
      step.indices.map((index) => this.position(index)),
      step.clamped,
    );
  }

  protected override report(step: StepOf<'print' | 'check'>, condition: Term): void {
    const { b, thread } = this.team;
    super.report(step, b.op('and', condition, b.compare('eq', thread, 0)));
  }

  protected override branch(step: StepOf<'if'>): void {
    const { results, yes, no, place } = step;
    const tiles = [...results.keys()].filter((i) => isTile(results[i]!));
    const numbers = <Item>(items: readonly Item[]) => items.filter((_, i) => !tiles.includes(i));
    for (const i of tiles)
      this.#variables.set(results[i]!, new TileVariable(this.team, this.formOf(results[i]!), false));
    const side = ({ body, outputs }: typeof yes) => ({
      body: [...body, ...tiles.map((i): Step => ({ op: 'assign', to: results[i]!, from: outputs[i]!, place }))],
      outputs: numbers(outputs),
    });
    super.branch({ ...step, yes: side(yes), no: side(no), results: numbers(results) });
    for (const i of tiles) this.define(results[i]!, this.#variables.get(results[i]!)!.get(results[i]!));
  }

  protected override loop(loop: StepOf<'loop'>): void {
    super.loop(loop);
    const { block } = this.team.b;
    const hasTiles = stepsIn([loop]).some(
      (step) => step.op !== 'get' && step.op !== 'set' && resultsOf(step).some(isTile),
    );
    if (hasTiles) block.push({ ...block.pop(), rolled: true } as Statement);
  }

  #beforeBlocks(step: Step): void {
    if (this.#variables.size === 0) return;
    for (const inner of stepsIn([step])) {
      if (inner.op === 'get') this.#zero(inner.from);
      if (inner.op !== 'assign' && inner.op !== 'set') continue;
      this.#zero(inner.to);
      if (step.op === 'loop') this.#variables.get(inner.to)?.invalidate();
    }
  }

  #zero(variable: Local): void {
    if (!this.#blank.delete(variable)) return;
    const { dtype, shape } = this.formOf(variable);
    this.#variables.get(variable)!.assign(uniform(dtype, shape, zeroOf(dtype)), variable);
  }

  #useVariable(step: StepOf<'declare' | 'assign' | 'get' | 'set'>): void {
    const { team, survey } = this;
    const form = this.formOf(step.to);
    if (step.op === 'declare') {
      if (!survey.changing.has(step.to))
        return void this.#tiles.set(step.to, uniform(form.dtype, form.shape, zeroOf(form.dtype)));
      this.#variables.set(step.to, new TileVariable(team, form, survey.set.has(step.to)));
      return void this.#blank.add(step.to);
    }
    const local = step.op === 'get' ? step.from : step.to;
    const variable = this.#variables.get(local);
    if (step.op === 'assign') {
      this.#blank.delete(local);
      return variable
        ? variable.assign(this.tile(step.from), step.from)
        : void this.#tiles.set(local, this.tile(step.from));
    }
    this.#zero(local);
    if (step.op !== 'set') return this.define(step.to, variable?.get(step.to) ?? this.tile(local));
    const { b } = team;
    const positions = step.indices.map((index) => this.position(index));
    const inside = positions.reduce(
      (all, at, axis) =>
        b.op('and', all, b.compare('lt', b.bitcast(at, 'uint32'), b.bitcast(form.shape[axis]!.term, 'uint32'))),
      TRUE,
    );
    const reason = `'set' got an index outside its tile of shape ${shapeText(local.shape)}.`;
    this.unit.check(inside, step.place.source.error(step.place, reason).message);
    variable!.set(positions, this.parts(step.from), inside);
  }

  #tileOf(step: Step, form: Form): Tile {
    const { team } = this;
    const { dtype, shape } = form;
    switch (step.op) {
      case 'cast':
      case 'apply':
      case 'select':
        return this.#elementwise(step, form);
      case 'broadcast':
        return broadcast(this.tile(step.from), shape);
      case 'transpose':
        return transposed(this.tile(step.from));
      case 'reshape':
        return reshaped(team, this.tile(step.from), shape);
      case 'at':
        return uniform(
          dtype,
          [],
          elementAt(
            team,
            this.tile(step.from),
            step.indices.map((index) => this.position(index)),
            step.clamped,
          ),
        );
      case 'build':
        return this.#built(step, form);
      case 'window': {
        const corner = step.indices.map((index) =>
          positionOf(team.b, this.term(index), this.dtypeOf(index.type), -(2 ** 31)),
        );
        return remembered(
          team,
          (this.tensors.isAligned(step) ? alignedWindowOf : windowOf)(
            team,
            this.#whole(step.tensor),
            corner,
            shape,
            this.parts(step.from),
          ),
        );
      }
      case 'scan':
        return scan(team, form, this.tile(step.from), this.#combiner(step.lambda));
      default: {
        const keys = operandsOf(step).map((key) => this.tile(key));
        return (isSelection(team, form, keys) ? selected : order)(team, form, keys);
      }
    }
  }

  #elementwise(step: StepOf<'cast' | 'apply' | 'select'>, form: Form): Tile {
    const { dtype, shape } = form;
    const operands = operandsOf(step);
    const product = operands.findLast((operand) => this.#waiting.has(operand));
    if (product) {
      const [a, b] = this.#waiting.get(product)!.args.map((arg) => this.tile(arg));
      return blockedProduct(
        this.team,
        form,
        a!,
        b!,
        broadcast(this.tile(operands.find((other) => other !== product)!), shape),
      );
    }
    const tiles = operands.map((operand) => broadcast(this.tile(operand), shape));
    const get = (patch: Patch) => {
      const values = tiles.map((tile) => tile.get(patch));
      return values[0]!.map((_, i) =>
        this.compute(
          step,
          values.map((each) => each[i]!),
        ),
      );
    };
    const cost = [...new Set(tiles)].reduce((sum, tile) => sum + tile.cost, costOfStep(step));
    return remembered(this.team, { dtype, shape, get, cost, spread: tiles.find(({ spread }) => spread)?.spread });
  }

  #built(step: StepOf<'build'>, { dtype, shape }: Form): Tile {
    const { team } = this;
    const { lambda } = step;
    const argumentOf = (term: Term) => convertParts(team.b, [term], 'int32', this.dtypeOf('weakInt'));
    const get = (patch: Patch) =>
      combinations(patch.map((indices) => indices.map((index) => argumentOf(termOf(team, index))))).map((args) =>
        team.alone(() => this.call(lambda, args)[0]!),
      );
    const cost = stepsIn(lambda.body)
      .flatMap(operandsOf)
      .reduce((sum, operand) => sum + (this.#tiles.get(operand)?.cost ?? 0), costOfStep(step));
    return remembered(team, { dtype, shape, get, cost });
  }

  #fold(step: StepOf<'fold'>, forms: readonly Form[]): Tile[] {
    const tiles = step.args.map((arg) => this.tile(arg));
    const isLazy = this.survey.isBrief(step) && !isUnrolled(usualSpread(this.team, forms[0]!.shape));
    return isLazy
      ? briefFold(this.team, forms, tiles, step.axes, this.#combiner(step.lambda))
      : this.fold(step, forms, tiles, step.axes);
  }

  #multiply({ args }: StepOf<'dot'>, to: Local): void {
    const [{ team }, form] = [this, this.formOf(to)];
    const [a, b] = args.map((arg) => this.tile(arg)) as [Tile, Tile];
    this.#waiting.delete(to);
    this.define(
      to,
      isBlocked(team, form.shape) ? blockedProduct(team, form, a, b) : remembered(team, lazyProduct(team, form, a, b)),
    );
  }

  #combiner(lambda: Lambda): Combine {
    const fields = lambda.inputs.map(({ type }) => zeroOf(this.dtypeOf(type)));
    return (earlier, later) =>
      this.team.alone(() => this.call(lambda, shapedLike(fields, [...earlier, ...later])).flat());
  }

  #whole(tensor: TensorInput): Whole {
    return {
      placing: this.tensors.placingOf(tensor),
      lengths: tensor.shape.map((length) => this.unit.known(length, 'int32')),
    };
  }
}
