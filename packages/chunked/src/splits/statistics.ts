// LabelStatistics: each block lists the totals of the labels that it has, and the job adds those up in a fixed order.
import { sizeOf, type ConfigOutput, type DType, type Runtime, type TensorSpec } from '@opyard/core';
import { defaultChunks, type ZarrArray } from '@opyard/io';
import { Cast, Map, type LabelStatistics } from '@opyard/ops';
import { byteSizeOf, cellAt, flatOf, gridOf } from '../boxes.js';
import type { Pass, Planned, Step, Stored, Summary } from '../plan/graph.js';
import type { Split } from '../plan/planner.js';
import { broadcasting, grainOf, stepOf } from '../plan/steps.js';
import { AREA, COLUMNS, LABEL, MAX, MIN, PLACE, SUM } from '../tasks/regions.js';
import { extremeDType, extremesIn, readRegions, widen } from '../tasks/regions.js';
import { bytesIn, writeBox } from '../tasks/store.js';
import type { Ref } from '../tasks/task.js';

const LINES_PER_CHUNK = 256;
const LINE_BYTES = 8 * COLUMNS;

/** One that int32 cannot hold stays out of range. */
const AS_INT32 = '(label) => int32(label) === label ? int32(label) : int32(-1)';

/** A dtype that holds an image's values, of the few that the loop over pixels is compiled for. */
const measuredAs = (dtype: DType): DType =>
  dtype.endsWith('int64') ? dtype : ['float64', 'int32', 'uint32'].includes(dtype) ? 'float64' : 'float32';

/** Adds every block's totals into a table with a line for each label, and divides the sums by the areas. */
async function addUp(blocks: ZarrArray, table: Float64Array, image: DType, signal?: AbortSignal): Promise<void> {
  const extremes = extremesIn(table, image);
  const sums = [SUM, PLACE, PLACE + 1, PLACE + 2];
  for (let row = 0; row < blocks.shape[0]!; row++) {
    signal?.throwIfAborted();
    const totals = await readRegions(blocks, row);
    const ends = extremesIn(totals, image);
    for (let from = 0; from < totals.length; from += COLUMNS) {
      const at = (totals[from + LABEL]! - 1) * COLUMNS;
      widen(table, extremes, at, ends[from + MIN]!, ends[from + MAX]!);
      table[at + AREA]! += totals[from + AREA]!;
      for (const column of sums) table[at + column]! += totals[from + column]!;
    }
  }
  for (let at = 0; at < table.length; at += COLUMNS)
    for (const column of sums) table[at + column]! /= table[at + AREA]!;
}

/** LabelStatistics, in time and space that follow the labels that each block has, and not all of them. */
export const splitStatistics: Split<ConfigOutput<typeof LabelStatistics.config>> = (call, planner) => {
  const { title, config } = call;
  const { count } = config;
  const [labels, image] = call.inputs as [Planned, Planned];
  const { shape } = image;
  const dtype = measuredAs(image.dtype);
  const linesIn = (pixels: number) => Math.min(count, pixels) + 1;
  const cuts = [labels, image].map((input) => broadcasting(input, shape));
  const emit: Step['emit'] = (program, [numbers, pixels]) => [
    labels.dtype === 'int32' ? (numbers as Ref) : program.call(Map, [numbers!], { code: AS_INT32 })[0],
    image.dtype === dtype ? (pixels as Ref) : program.call(Cast, [pixels!], { dtype })[0],
  ];
  const step: Step = {
    ...stepOf({ title, shape, cuts, outputs: [], emit, temporaries: 0 }),
    results: (own) =>
      byteSizeOf({ shape: own, dtype }) + 4 * sizeOf(own) + LINE_BYTES * linesIn(sizeOf(own)) + 4 * count,
  };
  const blocking = planner.blocking(step, { grain: grainOf(shape, cuts) });
  const { block } = blocking;
  const [grid, lines] = [gridOf(shape, block), linesIn(sizeOf(block))];

  const [partials, outputs]: [Stored[], Stored[]] = [[], []];
  const pass: Pass = {
    kind: 'pass',
    step,
    ...blocking,
    outputs: partials,
    write(_, [numbers, pixels], { corner }, draft) {
      const row = flatOf(cellAt(corner, block), grid);
      return { kind: 'regions', ...draft, row, labels: numbers!, image: pixels!, corner, count };
    },
  };
  const stored = (maker: Pass | Summary, spec: TensorSpec, chunks: readonly number[]): Stored => ({
    kind: 'stored',
    maker,
    shape: spec.shape,
    dtype: spec.dtype,
    chunks,
  });
  const chunks = [1, Math.min(lines, LINES_PER_CHUNK) * COLUMNS];
  partials.push(stored(pass, { shape: [sizeOf(grid), lines * COLUMNS], dtype: 'float64' }, chunks));

  const summary: Summary = {
    kind: 'summary',
    title,
    inputs: partials,
    outputs,
    bytes: LINE_BYTES * (lines + 1.5 * count),
    async run(rt: Runtime, draftOf, signal) {
      using table = rt.zeros([count, COLUMNS], { dtype: 'float64', device: 'cpu' });
      const { buffer, byteOffset } = bytesIn(rt, table);
      await addUp(draftOf(partials[0]!), new Float64Array(buffer, byteOffset, table.size), dtype, signal);
      const columns = [AREA, SUM, MIN, MAX, [COLUMNS - shape.length, COLUMNS] as const];
      for (const [i, output] of outputs.entries()) {
        const isExtreme = columns[i] === MIN || columns[i] === MAX;
        const values = isExtreme ? table.view({ dtype: extremeDType(dtype), shape: table.shape }) : table;
        using column = values.slice(null, columns[i]!).cast(output.dtype);
        await writeBox(
          rt,
          draftOf(output),
          output.shape.map(() => 0),
          column,
        );
      }
    },
  };
  outputs.push(...call.outputs.map((y) => stored(summary, y, defaultChunks(y.shape, y.dtype))));
  return outputs;
};
