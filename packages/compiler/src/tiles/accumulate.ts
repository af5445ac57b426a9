// The routines of an Accumulate. Each team takes a part of the points, and combines their values in a copy of a table.
import { TRUE, constant } from '../ir/builder.js';
import type { Address, Routine, Term } from '../ir/ir.js';
import { Lowering } from '../lower/lowering.js';
import { encode } from '../lower/representation.js';
import { Unit, type UnitOptions } from '../lower/unit.js';
import type { Guards } from '../ranges/guards.js';
import type { TileTree } from '../tree/program.js';
import type { Local, Step, StepOf } from '../tree/tree.js';
import { dimOf, type Dim, type LengthClass } from './dims.js';
import { allInside, combinations } from './indices.js';
import { placingOf, storedAt, type PortClass } from './memory.js';
import { teamProgram, type TeamProgram } from './routine.js';
import { ownerOf, usualSpread } from './spread.js';
import { sweep } from './sweep.js';
import type { Bin, Tally } from './tally.js';
import { int, type Formation, type Team } from './team.js';
import { elementOf } from './window.js';

/** All that the routines of a call depend on, beside its code. */
export interface TallyVariant {
  readonly formation: Formation;
  /** The points of one team. Along the axis `cut`, the last team may have fewer. */
  readonly points: readonly LengthClass[];
  readonly cut: number;
  readonly inputs: readonly (PortClass | undefined)[];
  /** The output's. */
  readonly rank: number;
  readonly copies: number;
  /** How many bins fit the table that each team has in its own memory, or 0 if it has none. */
  readonly localBins: number;
}

/** The passes of an Accumulate, and the routines of the maps that clear its table and make the output from it. */
export interface TallyProgram extends TeamProgram {
  readonly clear: Routine;
  readonly finish: Routine;
}

/** A table: planes of `bins` cells, of which the last pass changes those from `origin` on. */
interface Table {
  readonly array: number;
  readonly origin: Term;
  readonly bins: Term;
}

function binOf(team: Team, { cell }: Tally, first: Table, changed: Table, number: Term): Bin {
  const { b } = team;
  const address = ({ array, origin, bins }: Table, plane: number): Address => {
    return {
      array,
      index: b.op('add', b.op('add', origin, b.op('mul', bins, plane)), number),
      offset: 0,
      byThread: false,
    };
  };
  const update = (opcode: 'add' | 'max', plane: number, from: Term, to = b.register(cell)) => (
    b.emit({ op: 'update', ...address(changed, plane), to, opcode, from }),
    to
  );
  const read = (plane: number, result = b.register(cell)) => (
    b.emit({ op: 'load', ...address(first, plane), results: [result] }),
    result
  );
  return {
    read,
    add: (plane, value) => update('add', plane, value),
    // Few values are the greatest so far, and a load is far cheaper than an atomic operation.
    raise: (plane, value) =>
      b.when(team.traits.lanes ? TRUE : b.compare('lt', read(plane), value), () => update('max', plane, value)),
  };
}

type Deposit = (bin: Term, value: readonly Term[]) => void;

/** Writes the code for one point. */
class PointLowering extends Lowering {
  /** False where the point only stands in for one. */
  counts = TRUE;

  constructor(
    private readonly team: Team,
    guards: Guards,
    private readonly variant: TallyVariant,
    private readonly into: Deposit,
  ) {
    super(team.unit, guards);
  }

  deposit(indices: readonly Local[], value: readonly Term[]): void {
    const { team } = this;
    const { b } = team;
    let [bin, inside] = [int(0), this.counts];
    indices.forEach((index, axis) => {
      const [position, length] = [this.position(index), team.word(`bins ${axis}`)];
      inside = b.op('and', inside, b.compare('lt', b.bitcast(position, 'uint32'), b.bitcast(length, 'uint32')));
      bin = b.op('add', b.op('mul', bin, length), position);
    });
    // A lane that is left out still takes part in loads.
    const safe = team.traits.lanes ? b.select(inside, bin, 0) : bin;
    b.when(inside, () => this.into(safe, value));
  }

  protected override step(step: Step): void {
    if (step.op === 'deposit') this.deposit(step.indices, this.parts(step.from));
    else super.step(step);
  }

  protected override read({ tensor: { input, dtype, shape }, indices, clamped }: StepOf<'read'>): readonly Term[] {
    const placing = placingOf(this.team, `input ${input}`, dtype, shape.length, this.variant.inputs[input]!, true);
    const lengths = shape.map((length) => this.unit.known(length, 'int32'));
    return elementOf(
      this.team,
      { placing, lengths },
      indices.map((index) => this.position(index)),
      clamped,
    );
  }
}

/** Runs the code at each of the team's points, and hands `deposit` each value whose place is in the output. */
function eachValue(team: Team, tree: TileTree, guards: Guards, variant: TallyVariant, deposit: Deposit): void {
  const { b } = team;
  const { code } = tree.lambdas;
  const lowering = new PointLowering(team, guards, variant, deposit);
  const shape = variant.points.map((kind, axis): Dim => {
    if (axis !== variant.cut) return dimOf(kind, () => team.word(`length ${axis}`));
    return { ...kind, term: b.op('min', team.position('left'), team.word('share')), late: true };
  });
  const inputs = code.inputs.map(({ type }, i) => {
    const { index } = tree.origins[i]!;
    return storedAt(
      team,
      shape,
      placingOf(team, `input ${index}`, lowering.dtypeOf(type), shape.length, variant.inputs[index]!, true),
    );
  });
  // Neighbouring points often go to neighbouring bins, so neighbouring threads should have them.
  const spread = usualSpread(team, shape, false);
  sweep(team, shape, spread, (patch) => {
    const values = inputs.map((input) => input.get(patch));
    combinations(patch).forEach((indices, point) => {
      lowering.counts = allInside(team, indices, ownerOf(team, spread));
      const results = lowering.call(
        code,
        values.map((each) => each[point]!),
      );
      for (let first = 0; first < results.length; first += variant.rank + 1)
        lowering.deposit(code.outputs.slice(first, first + variant.rank), results[first + variant.rank]!);
    });
  });
}

function writePass(
  team: Team,
  tree: TileTree,
  guards: Guards,
  variant: TallyVariant,
  tally: Tally,
  pass: number,
): void {
  const { b, thread, size } = team;
  const { cell, planes, passes } = tally;
  const isLast = pass === passes.length - 1;
  const first = { array: team.port('table', cell, false), origin: int(0), bins: team.word('bins') };
  const copy = isLast && variant.copies > 1 ? b.op('and', team.position('part'), variant.copies - 1) : int(0);
  const shared = { ...first, origin: b.op('mul', b.op('mul', copy, planes), first.bins) };
  const deposit = (table: Table) =>
    eachValue(team, tree, guards, variant, (bin, value) =>
      passes[pass]!(b, binOf(team, tally, first, table, bin), value),
    );
  if (!isLast || variant.localBins === 0) return deposit(shared);

  const local = {
    array: team.allocate(cell, planes * variant.localBins),
    origin: int(0),
    bins: int(variant.localBins),
  };
  b.count(thread, planes * variant.localBins, size, (index) =>
    b.emit({ op: 'store', array: local.array, index, offset: 0, byThread: false, args: [constant(cell, 0)] }),
  );
  team.barrier();
  deposit(local);
  team.barrier();
  b.count(thread, first.bins, size, (bin) => {
    const own = binOf(team, tally, local, local, bin);
    tally.flush!(
      b,
      binOf(team, tally, first, shared, bin),
      Array.from({ length: planes }, (_, plane) => own.read(plane)),
    );
  });
}

/** The IR of an Accumulate. */
export function lowerAccumulate(
  tree: TileTree,
  guards: Guards,
  variant: TallyVariant,
  tally: Tally,
  options: UnitOptions,
): TallyProgram {
  const { dtypes } = tree;
  const writers = tally.passes.map((_, pass) => (team: Team) => writePass(team, tree, guards, variant, tally, pass));
  const unit = new Unit();
  const b = unit.builder;
  const copies = Array.from({ length: variant.copies }, () =>
    Array.from({ length: tally.planes }, () => b.register(tally.cell)),
  );
  const merged = () => copies.reduce<readonly Term[]>((all, copy, i) => (i ? tally.merge!(b, all, copy) : copy), []);
  const { body, outputs } = unit.routine(() => tally.finish(b, merged()).map((part) => encode(b, part, dtypes[0]!)));
  return {
    ...teamProgram(writers, { formation: variant.formation, options, dtypes }),
    clear: { inputs: [], body: [], outputs: [constant(tally.cell, 0)] },
    finish: { inputs: copies.flat(), body, outputs },
  };
}
