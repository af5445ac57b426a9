// The routines of a Vectorize or a Tiles: they take the inputs, run the code, and store its results.
import type { DType } from '../dtype/table.js';
import { TRUE } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import { convertParts } from '../lower/conversion.js';
import type { UnitOptions } from '../lower/unit.js';
import type { Guards } from '../ranges/guards.js';
import type { TileTree } from '../tree/program.js';
import type { Local } from '../tree/tree.js';
import { TileLowering } from './lowering.js';
import { placingOf, storedAt, type Placing, type PortClass } from './memory.js';
import { multiplesOfFour } from './corners.js';
import { foldPart, joinParts, longAxis, partOf, type Sharing } from './phases.js';
import { teamProgram, type TeamProgram } from './routine.js';
import { storerOf } from './spread.js';
import type { Survey } from './survey.js';
import { sweep } from './sweep.js';
import type { Formation, Team } from './team.js';
import { remembered, spreadFor } from './tile.js';
import { along, uniform } from './views.js';
import { clipped } from './window.js';

/** What a routine assumes of an argument. */
export interface ArgumentClass extends PortClass {
  /** Whether the rows that a team takes in turn all have the same. */
  readonly same?: boolean;
  /** For an output of a Tiles: the axes along which a block may pass its edge. */
  readonly edges?: readonly boolean[];
  /** For an argument of a Tiles: whether its rows start and end on whole vectors. */
  readonly evenEdge?: boolean;
}

/** All that the routines of a call depend on, beside its code and the classes of its lengths. */
export interface Variant {
  readonly formation: Formation;
  readonly inputs: readonly (ArgumentClass | undefined)[];
  readonly outputs: readonly ArgumentClass[];
  /** For a Tiles: the block of its first output. */
  readonly tile?: readonly number[];
  /** How many rows a team takes in turn. It loads what they have in common only once. */
  readonly rows: number;
  readonly sharing: Sharing | undefined;
}

class Writer {
  readonly #lowering: TileLowering;
  /** Which of its rows the team is at. */
  #row: Term | undefined;

  constructor(
    private readonly team: Team,
    private readonly tree: TileTree,
    private readonly variant: Variant,
    guards: Guards,
    survey: Survey,
  ) {
    const multiples = multiplesOfFour(tree, variant.tile ?? []);
    this.#lowering = new TileLowering(team, guards, survey, {
      placingOf: ({ input, dtype, shape }) => this.#placing('input', input, dtype, shape.length),
      isAligned({ tensor, indices, to }) {
        const { dense, evenEdge } = variant.inputs[tensor.input]!;
        const length = to.shape[dense - indices.length + to.shape.length];
        return (
          evenEdge === true && !team.traits.lanes && multiples.has(indices[dense]!) && Number(length?.literal) % 4 === 0
        );
      },
    });
  }

  write(phase: number): void {
    const { team, variant, tree } = this;
    const { b } = team;
    const isCommon = (i: number) => variant.rows > 1 && variant.inputs[tree.origins[i]!.index]!.same;
    const { inputs } = tree.lambdas.code;
    inputs.forEach((input, i) => isCommon(i) && this.#take(input, i));
    const run = () => {
      inputs.forEach((input, i) => isCommon(i) || this.#take(input, i));
      this.#run(phase);
    };
    if (variant.rows === 1) return run();
    // Past the last row, the team does that one again: so that its loop is the same as its neighbours'.
    b.count(0, variant.rows, 1, (row) => ((this.#row = b.op('min', row, team.position('last row'))), run()));
  }

  #placing(role: 'input' | 'output', index: number, dtype: DType, rank: number): Placing {
    const [{ team }, name] = [this, `${role} ${index}`];
    const placing = placingOf(team, name, dtype, rank, this.variant[`${role}s`][index]!, role === 'input');
    return this.#row
      ? { ...placing, origin: team.b.op('mul', this.#row, team.word(`${name} row`)), guarded: true }
      : placing;
  }

  #take(input: Local, i: number): void {
    const [{ team }, { from, index }] = [this, this.tree.origins[i]!];
    const { dtype, shape } = this.#lowering.formOf(input);
    const tile =
      from === 'position'
        ? uniform(dtype, [], convertParts(team.b, [team.position(`corner ${index}`)], 'int32', dtype))
        : remembered(team, storedAt(team, shape, this.#placing('input', index, dtype, shape.length)));
    this.#lowering.define(input, tile);
  }

  #run(phase: number): void {
    const [lowering, { sharing }] = [this.#lowering, this.variant];
    const { body, outputs } = this.tree.lambdas.code;
    for (const step of body) {
      const shared = sharing?.steps.findIndex((each) => each === step) ?? -1;
      if (shared === phase) return foldPart(lowering, sharing!, phase);
      if (shared < 0) lowering.run([step]);
      else joinParts(lowering, sharing!, shared);
    }
    outputs.forEach((output, i) => this.#store(output, i));
  }

  #store(output: Local, index: number): void {
    const [{ team }, { sharing, outputs }] = [this, this.variant];
    const { b } = team;
    const { edges = [], evenEdge, dense } = outputs[index]!;
    const whole = this.#lowering.tile(output);
    const target = storedAt(team, whole.shape, this.#placing('output', index, whole.dtype, whole.shape.length));
    const axis = sharing ? longAxis(this.#lowering.survey, output) : -1;
    const part = axis < 0 ? undefined : partOf(team, whole.shape[axis]!, sharing!.parts);
    const tile = part ? along(whole, axis, part.dim, part.outer) : whole;
    const spread = spreadFor(team, tile);
    const storer = b.op(
      'and',
      storerOf(team, spread),
      sharing && !part ? b.compare('eq', team.position('part'), 0) : TRUE,
    );
    const rooms = edges.map((isCut, each) => (isCut ? team.position(`output ${index} room ${each}`) : undefined));
    sweep(team, tile.shape, spread, (patch) => {
      const placed = part ? patch.with(axis, part.outer(patch[axis]!)) : patch;
      target.put(clipped(team, placed, rooms, evenEdge ? dense : -1), tile.get(patch), storer);
    });
  }
}

/** The IR of a Vectorize or a Tiles: one routine, or one for each phase. */
export function lowerTiles(
  tree: TileTree,
  guards: Guards,
  survey: Survey,
  variant: Variant,
  options: UnitOptions,
): TeamProgram {
  const { formation, sharing } = variant;
  const phases = Array.from(
    { length: 1 + (sharing?.steps.length ?? 0) },
    (_, phase) => (team: Team) => new Writer(team, tree, variant, guards, survey).write(phase),
  );
  return teamProgram(phases, {
    formation: { ...formation, isSplit: sharing !== undefined },
    options,
    dtypes: tree.dtypes,
  });
}
