import { kernel } from '@opyard/core';
import { Copy, Label, Scan } from '@opyard/ops';
import { asVolume, inDType } from '@opyard/ops/images/image';
import { earlierRows } from '@opyard/ops/images/label';
import { GROUP, spread } from './threads.js';
import { FLATTEN, PAINT, seamShader, tileShader } from './union-find.js';

const RUNNING_TOTAL = { axis: 0, commutative: true, code: '(a, b) => a + b' };

/** Label, in a fixed number of passes whatever the shape of the components. */
export const labelKernel = kernel(Label, 'gpu', {
  name: 'wgsl-union-find',
  handles: { wholeOutput: true },
  plan: (inputs, _, { config: { connectivity } }) => ({
    tiles: tileShader(connectivity > 1),
    seams: seamShader(earlierRows(asVolume(inputs.at(0).shape), connectivity)),
  }),
  calc(inputs, outputs, { plan, dispatch, empty, call, calc }) {
    const [labels, count] = [outputs.at(0), outputs.at(1)];
    if (labels.size === 0) return calc(Copy, [empty([], 'int32')], [count]);
    const mask = inDType(inputs.at(0).tensor, 'bool', call);
    const [depth, height, width] = asVolume(mask.shape);
    const [rows, across] = [depth * height, Math.ceil(width / 32)];
    const size = rows * across;
    const geometry = { width, height, rows, across, slots: Math.ceil(Math.min(width, 32) / 2) };
    const [words, roots, tallies] = [empty([size], 'uint32'), empty([size], 'uint32'), empty([size], 'int32')];
    const parents = empty([size, geometry.slots], 'uint32');

    const eachTile = spread(GROUP * Math.ceil(rows / GROUP) * across, geometry);
    dispatch({ ...eachTile, wgsl: plan.tiles, buffers: { mask, words, parents }, readOnly: ['mask'] });
    const eachWord = { ...spread(size, geometry), types: { parents: 'atomic<u32>' }, readOnly: ['words'] };
    dispatch({ ...eachWord, wgsl: plan.seams, buffers: { words, parents } });
    dispatch({ ...eachWord, wgsl: FLATTEN, buffers: { words, parents, roots, tallies } });
    const forest = { words, parents, roots, totals: call(Scan, [tallies], RUNNING_TOTAL)[0]! };
    const buffers = { ...forest, labels, count };
    dispatch({ ...spread(labels.size, geometry), wgsl: PAINT, buffers, readOnly: Object.keys(forest) });
  },
});
