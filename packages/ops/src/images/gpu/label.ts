import { kernel, type Shape } from '@opyard/core';
import { GROUP, spread } from '@opyard/gpu';
import { Copy } from '../../elementwise/functions.js';
import { Scan } from '../../primitives/functions.js';
import { asVolume, inDType } from '../image.js';
import { Label } from '../functions.js';
import { earlierRows } from '../label.js';
import { FLATTEN, PAINT, SHARERS, seamShader, tileShader } from './union-find.js';

const RUNNING_TOTAL = { axis: 0, commutative: true, code: '(a, b) => a + b' };
/** Of one thread of each stage, on noise, which has the most unions. */
const WORK = { tiles: 2048, seams: 1024, flatten: 2048, paint: 128 };

function planOf(shape: Shape, connectivity: number) {
  const volume = asVolume(shape);
  const [depth, height, width] = volume;
  const [rows, across] = [depth * height, Math.ceil(width / 32)];
  const [size, slots] = [rows * across, Math.ceil(Math.min(width, 32) / 2)];
  const stage = (wgsl: string, threads: number, work: number) => ({
    wgsl,
    ...spread(threads, work, { width, height, rows, across, slots }),
  });
  const shared = { types: { parents: 'atomic<u32>' }, readOnly: ['words'] };
  return {
    size,
    slots,
    tiles: {
      ...stage(tileShader(connectivity > 1), GROUP * Math.ceil(rows / GROUP) * across, WORK.tiles),
      readOnly: ['mask'],
    },
    seams: { ...stage(seamShader(earlierRows(volume, connectivity)), SHARERS * size, WORK.seams), ...shared },
    flatten: { ...stage(FLATTEN, size, WORK.flatten), ...shared },
    paint: { ...stage(PAINT, rows * width, WORK.paint), readOnly: ['words', 'parents', 'roots', 'totals'] },
  };
}

/** Label, in a fixed number of passes whatever the shape of the components. */
export const labelKernel = kernel(Label, 'gpu', {
  name: 'wgsl-union-find',
  handles: { wholeOutput: true },
  plan: (inputs, _, { config }) => planOf(inputs.at(0).shape, config.connectivity),
  calc(inputs, outputs, { plan, dispatch, empty, call, calc }) {
    const [labels, count] = [outputs.at(0), outputs.at(1)];
    if (labels.size === 0) return calc(Copy, [empty([], 'int32')], [count]);
    const { size, slots } = plan;
    const mask = inDType(inputs.at(0).tensor, 'bool', call);
    const [words, roots, tallies] = [empty([size], 'uint32'), empty([size], 'uint32'), empty([size], 'int32')];
    const parents = empty([size, slots], 'uint32');
    dispatch({ ...plan.tiles, buffers: { mask, words, parents } });
    dispatch({ ...plan.seams, buffers: { words, parents } });
    dispatch({ ...plan.flatten, buffers: { words, parents, roots, tallies } });
    const [totals] = call(Scan, [tallies], RUNNING_TOTAL);
    dispatch({ ...plan.paint, buffers: { words, parents, roots, totals: totals!, labels, count } });
  },
});
