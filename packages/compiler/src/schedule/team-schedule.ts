// The loops of a Vectorize or a Tiles: a team for each row, or for each block.
import type { TileCode } from '../compile-tiles.js';
import { bytesOf } from '../dtype/table.js';
import { rowMajorStrides, type Layout } from '../shape/layout.js';
import { sizeOf, type Shape } from '../shape/shapes.js';
import { broadcast } from '../shape/views.js';
import { unevenAxis } from '../tiles/corners.js';
import { floorPower } from '../tiles/dims.js';
import { formationOf } from '../tiles/formation.js';
import { workingCell } from '../tiles/memory.js';
import { longAxis, partialsCells, partialsName, sharingOf } from '../tiles/phases.js';
import type { ArgumentClass, Variant } from '../tiles/program.js';
import type { TeamProgram } from '../tiles/routine.js';
import { resultsOf } from '../tree/tree.js';
import type { Operand, TeamTraits } from './loop.js';
import type { Schedule } from './map-schedule.js';
import { simplify } from './nest.js';
import { operandOf, type Call } from './operands.js';
import { addPort, backwardsAlong, countingOperand, teamLoop, type Plot } from './ports.js';

/** A schedule whose routines are those of teams. */
export interface TeamSchedule extends Schedule {
  readonly program: TeamProgram;
}

/** A team takes at most this many rows in turn, and only while that leaves this many teams. */
const TURNS = { most: 8, teams: 1024 };

const plotOf = (shape: Shape): Plot => ({ shape, operands: new Map(), words: new Map() });
const unit = (shape: Shape, axis: number, step: number) => shape.map((_, each) => (each === axis ? step : 0));

/** An argument of a Vectorize: its last `rank` axes, and the strides of the others. */
interface Row {
  readonly role: 'input' | 'output';
  readonly index: number;
  readonly layout: Layout;
  readonly core: Shape;
  readonly strides: readonly number[];
}

/** How many rows a team should take in turn: several, if what they have in common is most of what they read. */
function turnsOf(
  rows: readonly Row[],
  outer: readonly Operand[],
  shape: Shape,
  fits: number,
  { lanes }: TeamTraits,
): number {
  const bytes = [0, 0];
  rows.forEach(
    ({ core, layout }, i) =>
      (bytes[Number(outer[i]!.strides.at(-1) === 0 && sizeOf(core) <= fits)]! += sizeOf(core) * bytesOf(layout.dtype)),
  );
  return lanes || bytes[1]! <= 2 * bytes[0]!
    ? 1
    : floorPower(Math.min(TURNS.most, sizeOf(shape) / TURNS.teams, shape.at(-1)! / 4));
}

/** A Vectorize runs its code at each point of `batch`. `ranks` has how many axes each input, and then each output, has beyond those. */
export function scheduleRows(
  call: Call,
  code: TileCode,
  batch: Shape,
  ranks: readonly number[],
  traits: TeamTraits,
): TeamSchedule {
  const { tree, survey } = code;
  const fed = new Set(tree.origins.map(({ index }) => index));
  const rows = [...call.inputs, ...call.outputs].flatMap(({ layout }, slot): Row | [] => {
    const isInput = slot < call.inputs.length;
    const core = layout.shape.slice(layout.shape.length - ranks[slot]!);
    const [role, index] = isInput ? (['input', slot] as const) : (['output', slot - call.inputs.length] as const);
    return isInput && !fed.has(slot)
      ? []
      : { role, index, layout, core, strides: broadcast(layout, [...batch, ...core]).strides };
  });
  const operands = rows.map(({ role, layout, strides }) => ({
    ...operandOf(role, 0, layout, 0),
    strides: strides.slice(0, batch.length),
  }));
  const nest = simplify({
    shape: [1, ...batch],
    operands: operands.map((each) => ({ ...each, strides: [0, ...each.strides] })),
  });
  const count = sizeOf(batch);
  const largest = rows.reduce((best, row, i) => (row.layout.size > rows[best]!.layout.size ? i : best), 0);
  const across = nest.operands[largest]!.strides.at(-1) === 1 && sizeOf(rows[largest]!.core) > 1;
  const usual = formationOf(survey, { count, across }, traits);
  const sharing = usual.threads > 1 ? sharingOf(survey, tree.lambdas.code, count, traits) : undefined;
  const turns =
    sharing || nest.shape.length === 0
      ? 1
      : turnsOf(rows, nest.operands, nest.shape, usual.threads * usual.slots, traits);
  const formation = turns > 1 ? formationOf(survey, { count, across, inTurn: true }, traits) : usual;

  const last = nest.shape.length - 1;
  const plot = plotOf([
    ...nest.shape.map((length, axis) => (axis === last ? Math.ceil(length / turns) : length)),
    sharing?.parts ?? 1,
  ]);
  const classes: Record<Row['role'], ArgumentClass[]> = { input: [], output: [] };
  rows.forEach(({ role, index, layout, core, strides }, i) => {
    const [name, steps] = [`${role} ${index}`, nest.operands[i]!.strides];
    const outer = [...steps.map((step, axis) => (axis === last ? step * turns : step)), 0];
    // The rows that a team takes in turn are one more axis of what it reaches.
    const reach = { shape: [...core, turns], strides: [...strides.slice(batch.length), steps[last] ?? 0], outer };
    const { dense, aligned } = addPort(
      plot,
      name,
      role,
      role === 'input' ? index : call.inputs.length + index,
      layout,
      reach,
    );
    plot.words.set(`${name} row`, plot.words.get(`${name} stride ${core.length}`)!);
    const isRow = dense < core.length;
    classes[role][index] = {
      dense: isRow ? dense : -1,
      aligned: aligned && isRow,
      same: turns > 1 && steps[last] === 0,
    };
  });
  plot.operands.set('last row', countingOperand(nest.shape[last]! - 1, unit(plot.shape, last, -turns)));
  plot.operands.set('part', countingOperand(0, unit(plot.shape, last + 1, 1)));
  const variant: Variant = { formation, inputs: classes.input, outputs: classes.output, rows: turns, sharing };
  const program = code.blocks(variant);
  if (count === 0) return { program, loops: [], scratch: [] };
  if (!sharing) return { program, loops: [teamLoop(program, 0, plot, survey.work * turns)], scratch: [] };

  let bytes = 0;
  const loops = program.codes.map((_, phase) => {
    const step = sharing.steps[phase];
    const added = (step ? resultsOf(step) : []).map((result, field) => {
      const dtype = code.dtypeOf(result);
      const [cell, cells] = [workingCell(dtype), partialsCells(sharing.parts, dtype, survey.sizeOf(result))];
      const strides = [...rowMajorStrides(nest.shape).map((stride) => stride * cells), 0];
      const operand: Operand = {
        role: 'output',
        slot: call.inputs.length + call.outputs.length,
        cell,
        offset: bytes / bytesOf(cell),
        strides,
        step: 0,
        reach: [0, cells - 1],
      };
      bytes += 256 * Math.ceil((count * cells * bytesOf(cell)) / 256);
      plot.operands.set(partialsName(phase, field), operand);
      return [partialsName(phase, field), { ...operand, role: 'input' }] as const;
    });
    const isShared = step || tree.lambdas.code.outputs.some((output) => longAxis(survey, output) >= 0);
    const loop = teamLoop(
      program,
      phase,
      isShared ? plot : { ...plot, shape: plot.shape.with(-1, 1) },
      survey.work / sharing.parts,
    );
    for (const [name, operand] of added) plot.operands.set(name, operand);
    return loop;
  });
  return { program, loops, scratch: bytes > 0 ? [bytes] : [] };
}

const withEdge = (port: ArgumentClass, { shape }: Layout) => ({
  ...port,
  evenEdge: port.aligned && shape[port.dense]! % 4 === 0,
});

/** A Tiles runs its code for each block of its outputs, which have `tiles` as their blocks' shapes. */
export function scheduleBlocks(call: Call, code: TileCode, tiles: readonly Shape[], traits: TeamTraits): TeamSchedule {
  const grid = call.outputs[0]!.layout.shape.map((length, axis) => Math.ceil(length / tiles[0]![axis]!));
  const plot = plotOf(grid);
  const inputs = call.inputs.map(({ layout, allocation }, i) => {
    const reach = { shape: layout.shape, strides: layout.strides, outer: grid.map(() => 0) };
    return allocation === undefined
      ? undefined
      : withEdge(addPort(plot, `input ${i}`, 'input', i, layout, reach), layout);
  });
  const outputs = call.outputs.map(({ layout }, i): ArgumentClass => {
    const [tile, name] = [tiles[i]!, `output ${i}`];
    const outer = grid.map((_, axis) => (tile[axis] ?? 0) * (layout.strides[axis] ?? 0));
    const shape = tile.map((length, axis) => Math.min(length, layout.shape[axis]!));
    const port = addPort(plot, name, 'output', call.inputs.length + i, layout, {
      shape,
      strides: layout.strides,
      outer,
    });
    tile.forEach((length, axis) =>
      plot.operands.set(`${name} room ${axis}`, countingOperand(layout.shape[axis]!, unit(grid, axis, -length))),
    );
    return {
      ...withEdge(port, layout),
      edges: tile.map((length, axis) => layout.shape[axis]! % length > 0),
    };
  });
  tiles[0]!.forEach((length, axis) =>
    plot.operands.set(`corner ${axis}`, countingOperand(0, unit(grid, axis, length))),
  );
  const formation = formationOf(code.survey, { count: sizeOf(grid), across: false }, traits);
  const program = code.blocks({ formation, inputs, outputs, tile: tiles[0]!, rows: 1, sharing: undefined });
  // The longest runs start first, so that the device is not left waiting for them at the end.
  const uneven = unevenAxis(code.tree);
  const ordered = uneven < 0 ? plot : backwardsAlong(plot, uneven);
  return { program, loops: grid.includes(0) ? [] : [teamLoop(program, 0, ordered, code.survey.work)], scratch: [] };
}
