// The loops of an Accumulate: one clears a table, some fill it, and one makes the output from it.
import type { TileCode } from '../compile-tiles.js';
import { bytesOf, isInexact } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { rowMajorStrides } from '../shape/layout.js';
import { sizeOf, type Shape } from '../shape/shapes.js';
import { broadcast } from '../shape/views.js';
import { ceilPower, classOf, floorPower } from '../tiles/dims.js';
import type { PortClass } from '../tiles/memory.js';
import { extremeTally } from '../tiles/tally-extremes.js';
import { sumTally } from '../tiles/tally-sums.js';
import type { Tally } from '../tiles/tally.js';
import type { MapLoop, Operand, TeamTraits } from './loop.js';
import { simplify, withRank } from './nest.js';
import { operandOf, outputOperands, type Call } from './operands.js';
import { addPort, countingOperand, teamLoop, type Plot } from './ports.js';
import type { TeamSchedule } from './team-schedule.js';

/** On a CPU each part has a copy of the table. These many keep the cores busy, and each has this many points at least. */
const CPU = { parts: 16, points: 2 ** 14 };
/** On a GPU each thread takes this many points. A few copies keep threads from queueing at the same bins. */
const GPU = { points: 32, copies: 8, cells: 2 ** 21 };

/** How many parts the points are in, how many copies of the table they use, and how large one in a team's memory is. */
function divisionOf(
  points: number,
  bins: number,
  { planes, merge, flush }: Tally,
  { lanes, threads, sharedBytes }: TeamTraits,
) {
  if (lanes) {
    const parts = merge ? floorPower(Math.min(CPU.parts, points / Math.max(CPU.points, 4 * planes * bins))) : 1;
    return { parts, copies: parts, localBins: 0 };
  }
  const isCrowded = points >= 64 * bins && points > threads * GPU.points;
  const localBins =
    flush && isCrowded && 4 * planes * ceilPower(bins) <= 0.7 * sharedBytes ? ceilPower(Math.max(bins, 64)) : 0;
  const copies = merge && isCrowded && !localBins ? floorPower(Math.min(GPU.copies, GPU.cells / planes / bins)) : 1;
  return { parts: Math.ceil(points / Math.max(threads * GPU.points, 16 * localBins)), copies, localBins };
}

/** An Accumulate runs its code at each point of `shape`. */
export function scheduleTally(
  call: Call,
  code: TileCode,
  shape: Shape,
  combine: 'add' | 'min' | 'max',
  traits: TeamTraits,
): TeamSchedule {
  const { tree, survey } = code;
  const { layout: output } = call.outputs[0]!;
  const adds = combine === 'add' && output.dtype !== 'bool';
  const tally = adds
    ? sumTally(output.dtype, traits.lanes)
    : extremeTally(output.dtype, combine === 'min', traits.lanes);
  const [points, bins, rank] = [sizeOf(shape), output.size, output.shape.length];
  if (
    adds &&
    isInexact(output.dtype) &&
    !traits.lanes &&
    (points * tree.lambdas.code.outputs.length) / (rank + 1) >= 2 ** 31
  )
    throw new OpyardError(
      'LIMIT',
      'On this device an Accumulate adds fewer than 2^31 floats. Split the inputs, and add the results.',
    );
  if (bins * tally.planes >= 2 ** 31)
    throw new OpyardError(
      'LIMIT',
      `An Accumulate of ${output.dtype} has fewer than 2^31 / ${tally.planes} elements in its output.`,
    );

  const fed = tree.origins.map(({ index }) => ({ index, layout: call.inputs[index]!.layout }));
  const walked = fed.map(({ layout }) => ({
    ...operandOf('input', 0, layout, 0),
    strides: broadcast(layout, shape).strides,
  }));
  const simple = simplify({ shape, operands: walked }, 'input');
  const nest = withRank(simple, Math.max(1, simple.shape.length));
  const { parts: wanted, copies, localBins } = divisionOf(points, bins, tally, traits);
  const cut = nest.shape.findIndex((length) => length >= Math.min(wanted, Math.max(...nest.shape)));
  const grain = cut === nest.shape.length - 1 ? 4 * traits.threads : 1;
  const share = grain * Math.ceil(nest.shape[cut]! / Math.max(1, wanted) / grain) || 1;

  const plot: Plot = {
    shape: [Math.ceil(nest.shape[cut]! / share)],
    operands: new Map(),
    words: new Map([
      ['share', share],
      ['bins', bins],
    ]),
  };
  const inputs: PortClass[] = [];
  fed.forEach(({ index, layout }, i) => {
    const { strides } = nest.operands[i]!;
    const reach = {
      shape: nest.shape.with(cut, Math.min(share, nest.shape[cut]!)),
      strides,
      outer: [share * strides[cut]!],
    };
    inputs[index] = { ...addPort(plot, `input ${index}`, 'input', index, layout, reach), aligned: false };
  });
  call.inputs.forEach(({ layout, allocation }, index) => {
    if (allocation !== undefined && !inputs[index])
      inputs[index] = addPort(plot, `input ${index}`, 'input', index, layout, {
        shape: layout.shape,
        strides: layout.strides,
        outer: [0],
      });
  });
  nest.shape.forEach((length, axis) => plot.words.set(`length ${axis}`, length));
  output.shape.forEach((length, axis) => plot.words.set(`bins ${axis}`, length));
  const cells = copies * tally.planes * bins;
  const table: Operand = {
    role: 'output',
    slot: call.inputs.length + 1,
    cell: tally.cell,
    offset: 0,
    strides: [0],
    step: 0,
  };
  plot.operands.set('table', { ...table, reach: [0, cells - 1] });
  plot.operands
    .set('left', countingOperand(Math.min(nest.shape[cut]!, 2 ** 31 - 1), [-share]))
    .set('part', countingOperand(0, [1]));
  if (nest.shape.some((length) => length >= 2 ** 31))
    throw new OpyardError('LIMIT', 'An Accumulate takes fewer than 2^31 elements in a row. Split the inputs.');

  const classes = nest.shape.map((length, axis) =>
    axis === cut ? { least: 1, bound: grain > 1 ? 2 ** 30 : ceilPower(share), multiple: 1 } : classOf(length || 1),
  );
  const formation = { traits, threads: traits.threads, slots: 4 };
  const program = code.tally({ formation, points: classes, cut, inputs, rank, copies, localBins }, tally);
  if (bins === 0) return { program, loops: [], scratch: [] };
  const map = (name: 'clear' | 'finish', over: Shape, operands: Operand[]): MapLoop =>
    simplify(
      {
        kind: 'map',
        key: `${program.id} ${name}`,
        program,
        routine: program[name],
        lookups: [],
        shape: over,
        operands,
      },
      'output',
    );
  const planes = program.finish.inputs.map((_, plane): Operand => ({
    ...table,
    role: 'input',
    offset: plane * bins,
    strides: rowMajorStrides(output.shape),
  }));
  const work = ((survey.work + 16) * points) / plot.shape[0]!;
  const loops = [
    map('clear', [cells], [{ ...table, strides: [1] }]),
    ...(points > 0 ? program.codes.map((_, pass) => teamLoop(program, pass, plot, work)) : []),
    map('finish', output.shape, [...planes, ...outputOperands(call)]),
  ];
  return { program, loops, scratch: [cells * bytesOf(tally.cell)] };
}
