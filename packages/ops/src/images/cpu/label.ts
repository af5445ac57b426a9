import { kernel } from '@opyard/core';
import type { CpuDevice } from '@opyard/cpu';
import { arrayOf, launchOn } from '../../cpu-tensors.js';
import { asVolume, inDType } from '../image.js';
import { Label } from '../functions.js';
import { earlierRows } from '../label.js';
import { countRuns, joinRuns, listRuns, paintRuns } from './runs.js';

/** Seams are joined by one thread, so a slab is several times as thick as its seam. */
const SEAMS_PER_SLAB = 8;
const SLABS_PER_THREAD = 2;

/** Replaces each run's parent, which is never later, with its label. A root is its component's first run. */
function numberRuns(parents: Int32Array): number {
  let count = 0;
  for (let run = 0; run < parents.length; run++)
    parents[run] = parents[run] === run ? ++count : parents[parents[run]!]!;
  return count;
}

/** Label, as a union-find over runs of pixels, with a slab of rows for each thread. */
export const labelKernel = kernel(Label, 'cpu', {
  name: 'wasm-union-find',
  handles: { wholeOutput: true },
  calc(inputs, outputs, { config, device, empty, call }) {
    const cpu = device as CpuDevice;
    const mask = inDType(inputs.at(0).tensor, 'bool', call);
    const volume = asVolume(mask.shape);
    const [depth, height, width] = volume;
    if (mask.size === 0) return void (arrayOf(outputs.at(1).tensor)[0] = 0);

    const rows = depth * height;
    const seamRows = depth > 1 ? height + 1 : 1;
    const slabRows = Math.max(SEAMS_PER_SLAB * seamRows, Math.ceil(rows / (SLABS_PER_THREAD * cpu.threads)));
    const words = { width, height, rows, seamRows, slabRows, slabs: Math.ceil(rows / slabRows) };
    const byRows = { words, tasks: rows, work: mask.size };

    const firsts = empty([rows + 1], 'int32');
    launchOn(cpu, { mask, firsts }, { ...byRows, emit: countRuns });
    const totals = arrayOf(firsts);
    for (let row = 0; row < rows; row++) totals[row + 1]! += totals[row]!;

    const runs = { firsts, edges: empty([totals[rows]!, 2], 'int32'), parents: empty([totals[rows]!], 'int32') };
    const neighbours = earlierRows(volume, config.connectivity);
    launchOn(cpu, { mask, ...runs }, { ...byRows, emit: listRuns });
    launchOn(cpu, runs, { ...byRows, tasks: words.slabs, emit: joinRuns, variant: { neighbours, seams: false } });
    launchOn(cpu, runs, { ...byRows, tasks: 1, emit: joinRuns, variant: { neighbours, seams: true } });
    arrayOf(outputs.at(1).tensor)[0] = numberRuns(arrayOf(runs.parents));
    launchOn(cpu, { ...runs, labels: outputs.at(0).tensor }, { ...byRows, emit: paintRuns });
  },
});
