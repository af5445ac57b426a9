// Label across blocks. Each block is labelled alone, which gives pieces. The pieces that touch across a seam are joined
// and numbered, and then each block is labelled again, and its pieces are given those numbers.
import { sizeOf, type ConfigOutput, type Shape } from '@opyard/core';
import { Cast, Generate, Label, Max } from '@opyard/ops';
import { cellAt, flatOf, gridOf, withRange, type Box } from '../boxes.js';
import type { Planned, Step, Stored, Summary } from '../plan/graph.js';
import type { Split } from '../plan/planner.js';
import { broadcasting, bytesWritten, grainOf, passOf, stepOf, type Written } from '../plan/steps.js';
import { writeRow } from '../tasks/regions.js';
import { writeBox } from '../tasks/store.js';
import { Pieces } from './pieces.js';

/** A mask has at most a run, or a piece, for every second pixel. The kernel keeps three numbers for each. */
const TEMPORARIES = 2;
const NUMBERS_PER_CHUNK = 2 ** 12;
/** Labelling a block the second time takes more memory than the first. */
const SHARE = 2 / 3;

const LOOK_UP = '(pieces, numbers, index) => numbers.at(0, pieces.at(index))';

/** The pass that labels each block, and stores the mask, each row's greatest label, and the faces of the blocks. */
function piecesStep(mask: Planned, title: string, given: object) {
  const { shape } = mask;
  const sides = shape.flatMap((_, axis) => [0, 1].map((end) => ({ axis, end })));
  const written: Written[] = [
    { dtype: 'bool' },
    { dtype: 'int32', across: [shape.length - 1] },
    ...sides.map(({ axis }) => ({ dtype: 'int32' as const, across: [axis] })),
  ];
  const emit: Step['emit'] = (program, args, box) => {
    const [bools] = program.call(Cast, args, { dtype: 'bool' });
    const [pieces] = program.call(Label, [bools], given);
    const faces = sides.map(({ axis, end }) =>
      program.crop(pieces, withRange(box, axis, box.corner[axis]! + end * (box.shape[axis]! - 1), 1), box),
    );
    return [bools, ...program.call(Max, [pieces], { axis: -1, keepDims: true }), ...faces];
  };
  const parts = { title, shape, cuts: [broadcasting(mask, shape)], outputs: [], emit, temporaries: TEMPORARIES + 1 };
  return { step: { ...stepOf(parts), results: bytesWritten(written) }, written, grain: grainOf(shape, parts.cuts) };
}

/** Label, with the numbers that it gives to the whole mask. */
export const splitLabel: Split<ConfigOutput<typeof Label.config>> = ({ title, inputs, given, config }, planner) => {
  const { shape } = inputs[0] as Planned;
  const { step, written, grain } = piecesStep(inputs[0] as Planned, title, given);
  const blocking = planner.blocking(step, { grain, share: SHARE });
  const { block } = blocking;
  const grid = gridOf(shape, block);
  const [mask, rows, ...faces] = passOf(step, blocking, written).outputs as [Stored, Stored, ...Stored[]];
  const seams = grid.flatMap((count, axis) =>
    count > 1 ? { axis, first: faces[2 * axis]!, last: faces[2 * axis + 1]! } : [],
  );

  let counts: readonly number[] = [];
  const outputs: Stored[] = [];
  const summary: Summary = {
    kind: 'summary',
    title,
    inputs: [rows, ...seams.flatMap(({ first, last }) => [first, last])],
    outputs,
    bytes: Pieces.bytesFor(shape, block),
    async run(rt, draftOf, signal) {
      const pieces = await Pieces.of(draftOf(rows), { shape, block, memory: planner.bounds.memory, signal });
      for (const { axis, first, last } of seams)
        await pieces.join(axis, draftOf(last), draftOf(first), config.connectivity);
      using total = rt.tensor([await pieces.number()], { dtype: 'int32', shape: [], device: 'cpu' });
      await writeBox(rt, draftOf(count), [], total);
      counts = pieces.counts;
      for (const row of counts.keys()) await writeRow(draftOf(numbers), row, pieces.numbersOf(row));
    },
  };
  const most = Math.ceil(sizeOf(block) / 2) + 1;
  const made = (own: Shape, chunks: Shape): Stored => ({
    kind: 'stored',
    maker: summary,
    dtype: 'int32',
    shape: own,
    chunks,
  });
  const [count, numbers] = [made([], []), made([sizeOf(grid), most], [1, Math.min(most, NUMBERS_PER_CHUNK)])];
  outputs.push(count, numbers);

  function numbersFor({ corner }: Box, worst: boolean): Box {
    const row = worst ? 0 : flatOf(cellAt(corner, block), grid);
    return { corner: [row, 0], shape: [1, worst ? most : counts[row]! + 1] };
  }
  const painting: Step = {
    title,
    shape,
    inputs: [mask, numbers],
    needs: (box, i, worst) => (i === 0 ? box : numbersFor(box, worst)),
    emit(program, [bools, table], box) {
      const [pieces] = program.call(Label, [bools!], given);
      return program.call(Generate, [pieces, table!], { shape: box.shape, code: LOOK_UP });
    },
    results: bytesWritten([{ dtype: 'int32' }]),
    temporaries: TEMPORARIES + 1,
  };
  return [...passOf(painting, blocking, [{ dtype: 'int32' }]).outputs, count];
};
