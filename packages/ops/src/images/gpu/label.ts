import { kernel, type Shape } from '@opyard/core';
import { GROUP, threadLaunch } from '@opyard/gpu';
import { Copy } from '../../elementwise/functions.js';
import { Scan } from '../../primitives/functions.js';
import { asVolume, inDType } from '../image.js';
import { Label } from '../functions.js';
import { earlierRows } from '../label.js';
import { FLATTEN, PAINT, SHARERS, seamShader, tileShader } from './union-find.js';

const RUNNING_TOTAL = { axis: 0, commutative: true, code: '(a, b) => a + b' };
/** Of one thread of each step, on noise, which has the most unions. */
const WORK = { tiles: 2048, seams: 1024, flatten: 2048, paint: 128 };

function planOf(shape: Shape, connectivity: number) {
  const volume = asVolume(shape);
  const [depth, height, width] = volume;
  const [rows, across] = [depth * height, Math.ceil(width / 32)];
  const [size, slots] = [rows * across, Math.ceil(Math.min(width, 32) / 2)];
  const step = (wgsl: string, threads: number, work: number) => ({
    wgsl,
    ...threadLaunch(threads, work, { width, height, rows, across, slots }),
  });
  const shared = { types: { parents: 'atomic<u32>' }, readOnly: ['words'] };
  return {
    size,
    slots,
    tiles: {
      ...step(tileShader(connectivity > 1), GROUP * Math.ceil(rows / GROUP) * across, WORK.tiles),
      readOnly: ['mask'],
    },
    seams: { ...step(seamShader(earlierRows(volume, connectivity)), SHARERS * size, WORK.seams), ...shared },
    flatten: { ...step(FLATTEN, size, WORK.flatten), ...shared },
    paint: { ...step(PAINT, rows * width, WORK.paint), readOnly: ['words', 'parents', 'roots', 'totals'] },
  };
}

/** Label, in a fixed number of dispatches whatever the shape of the components. */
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
