// A few long rows would leave most of a device idle, so several teams share each, in phases. In each phase they fold their
// parts for one step, and the later phases combine those results. In the last they store their parts of the outputs.
import type { DType } from '../dtype/table.js';
import { partsOf } from '../dtype/table.js';
import { TRUE } from '../ir/builder.js';
import type { TeamTraits } from '../schedule/loop.js';
import { rowMajorStrides } from '../shape/layout.js';
import {
  isTile,
  operandsOf,
  resultsOf,
  stepsIn,
  type Lambda,
  type Local,
  type Step,
  type StepOf,
} from '../tree/tree.js';
import { boundOf, ceilPower, divides, exactly, floorPower, type Dim } from './dims.js';
import type { Form } from './held.js';
import { indexAt, moved, termOf, type Index } from './indices.js';
import type { TileLowering } from './lowering.js';
import { storedAt, workingCell, type Stored } from './memory.js';
import { order } from './sort.js';
import { storerOf } from './spread.js';
import type { Survey } from './survey.js';
import { sweep } from './sweep.js';
import type { Team } from './team.js';
import { spreadFor, type Tile } from './tile.js';
import { along } from './views.js';

/** An axis that is worth sharing, and the least part of one. Parts start at multiples of `GRAIN`. */
const LONG = 2 ** 16;
const PART = 2 ** 13;
const GRAIN = 2 ** 10;
/** The most elements that a part may give for one step. */
const MAX_RESULT = 256;
/** How many teams keep a device busy. */
const enoughTeams = ({ lanes }: TeamTraits) => (lanes ? 16 : 1024);

/** A step that the teams of a row share. */
export type Shared = StepOf<'fold' | 'sort'>;

/** How the rows of a call are shared. */
export interface Sharing {
  readonly parts: number;
  readonly steps: readonly Shared[];
}

/** The axis of a tile that is shared, or -1. */
export function longAxis({ classes }: Survey, { shape }: Local): number {
  const bounds = shape.map((length) => classes(length).bound);
  return Math.max(...bounds) >= LONG ? bounds.indexOf(Math.max(...bounds)) : -1;
}

/** How to share the rows of a program, if they are few and long, and it needs no long tile as a whole. */
export function sharingOf(
  survey: Survey,
  { inputs, body, outputs }: Lambda,
  rows: number,
  traits: TeamTraits,
): Sharing | undefined {
  // Each phase computes its tiles anew, which on a CPU pays only for rows that no cache holds.
  if (4 * rows > enoughTeams(traits) || survey.largest < (traits.lanes ? 8 : 1) * LONG) return undefined;
  const isLong = (local: Local) => longAxis(survey, local) >= 0;
  const isShared = (step: Step): step is Shared => {
    if ((step.op !== 'fold' && step.op !== 'sort') || survey.sizeOf(resultsOf(step)[0]!) > MAX_RESULT) return false;
    const axis = longAxis(survey, step.args[0]!);
    if (step.op === 'sort') return axis === 0 && step.to.shape.length === 1;
    return step.kind === 'ordered' ? step.axes[0] === axis : step.axes.includes(axis);
  };
  const steps = body.filter(isShared);
  const isWhole = (step: Step) =>
    step.op === 'fold'
      ? !survey.isBrief(step)
      : step.op === 'declare'
        ? survey.changing.has(step.to)
        : ['scan', 'sort', 'dot', 'if'].includes(step.op);
  const all = stepsIn(body);
  if (
    all.some(
      (step) =>
        !steps.includes(step as Shared) && isWhole(step) && [...operandsOf(step), ...resultsOf(step)].some(isLong),
    )
  )
    return undefined;
  const long = [...inputs, ...steps.map(({ args }) => args[0]!), ...outputs].filter(
    (local) => isTile(local) && isLong(local),
  );
  if (steps.length === 0 && !outputs.some(isLong)) return undefined;
  const shortest = Math.min(...long.map((local) => survey.classes(local.shape[longAxis(survey, local)]!).least));
  const most = steps.some(({ op }) => op === 'sort') ? enoughTeams(traits) / 4 : enoughTeams(traits);
  return { steps, parts: Math.min(ceilPower(most / rows), floorPower(shortest / PART)) };
}

/** The team's part of a long axis, and the indices on that axis of some in the part. */
export function partOf(
  team: Team,
  dim: Dim,
  parts: number,
): { dim: Dim; outer: (indices: readonly Index[]) => Index[] } {
  const { b } = team;
  const part = team.position('part');
  const grains = b.bitcast(b.op('div', dim.term, GRAIN), 'uint32');
  const startOf = (number: typeof part) =>
    b.op('mul', b.bitcast(b.op('div', b.op('mul', b.bitcast(number, 'uint32'), grains), parts), 'int32'), GRAIN);
  const start = startOf(part);
  const term = b.op('sub', b.select(b.compare('eq', part, parts - 1), dim.term, startOf(b.op('add', part, 1))), start);
  const own = {
    term,
    least: GRAIN,
    bound: Math.ceil(dim.bound / parts) + 2 * GRAIN,
    multiple: [GRAIN, 4, 1].find((by) => divides(dim, by))!,
    late: true,
  };
  return { dim: own, outer: (indices) => moved(team, indices, start, GRAIN) };
}

/** The name of the memory for the parts' results of one field of a step. */
export const partialsName = (phase: number, field: number): string => `partials ${phase} ${field}`;

/** The cells that those results take for one row. */
export const partialsCells = (parts: number, dtype: DType, size: number): number => parts * size * partsOf(dtype);

function partialsOf(team: Team, name: string, { dtype, shape: own }: Form, parts: number, isConstant: boolean): Stored {
  const shape = [exactly(parts), ...own];
  const cell = workingCell(dtype);
  const strides = rowMajorStrides(shape.map(({ bound }) => bound));
  return storedAt(team, shape, {
    dtype,
    cell,
    array: team.port(name, cell, isConstant),
    strides,
    partStride: boundOf(shape),
    aligned: false,
    encoded: false,
  });
}

/** Stores the results of a step for the team's part. */
export function foldPart(lowering: TileLowering, { parts, steps }: Sharing, phase: number): void {
  const [{ team, survey }, step] = [lowering, steps[phase]!];
  const forms = resultsOf(step).map((result) => lowering.formOf(result));
  const axis = longAxis(survey, step.args[0]!);
  const { dim, outer } = partOf(team, lowering.formOf(step.args[0]!).shape[axis]!, parts);
  const tiles = step.args.map((arg) => along(lowering.tile(arg), axis, dim, outer));
  const results = step.op === 'fold' ? lowering.fold(step, forms, tiles, step.axes) : [order(team, forms[0]!, tiles)];
  results.forEach((result, field) => {
    const [target, spread] = [
      partialsOf(team, partialsName(phase, field), forms[field]!, parts, false),
      spreadFor(team, result),
    ];
    sweep(team, result.shape, spread, (patch) => {
      const values = result
        .get(patch)
        .map((value) => (step.op === 'sort' ? [termOf(team, outer([indexAt(value[0]!)])[0]!)] : value));
      target.put([[indexAt(team.position('part'))], ...patch], values, storerOf(team, spread));
    });
  });
}

/** Gives a step its results, from those of the parts. */
export function joinParts(lowering: TileLowering, { parts, steps }: Sharing, phase: number): void {
  const [{ team }, step] = [lowering, steps[phase]!];
  const forms = resultsOf(step).map((result) => lowering.formOf(result));
  const partials = forms.map((form, field) => partialsOf(team, partialsName(phase, field), form, parts, true));
  if (step.op === 'fold')
    return lowering.fold(step, forms, partials, [0]).forEach((tile, i) => lowering.define(step.results[i]!, tile));
  // Of equal elements, an earlier part's come first, as they do in the row.
  const count = exactly(boundOf(partials[0]!.shape));
  const cell = {
    dtype: 'int32',
    cell: 'int32',
    array: team.port(partialsName(phase, 0), 'int32', true),
    partStride: 0,
    aligned: false,
    encoded: true,
  } as const;
  const candidates = storedAt(team, [count], { ...cell, strides: [1] });
  const through = (positions: Tile) => (indices: readonly Index[]) =>
    positions.get([indices]).map(([position], i) => ({ ...indexAt(position!), inside: indices[i]!.inside ?? TRUE }));
  const best = order(
    team,
    forms[0]!,
    step.args.map((arg) => along(lowering.tile(arg), 0, count, through(candidates))),
  );
  lowering.define(step.to, { ...along(candidates, 0, best.shape[0]!, through(best)), memory: undefined });
}
