import { kernel, type Tensor } from '@opyard/core';
import { addressOf, prepare, type CpuDevice, type Launch } from '@opyard/cpu';
import { asVolume, inDType } from '../image.js';
import { Label } from '../functions.js';
import { earlierRows } from '../label.js';
import { arrayOf } from './arrays.js';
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
    function run<Variant>(
      tasks: number,
      tensors: Record<string, Tensor>,
      emit: Launch<Variant>['emit'],
      variant?: Variant,
    ): void {
      const launch = { emit, variant, addresses: Object.keys(tensors), words, tasks, work: mask.size };
      prepare(cpu, launch)(...Object.values(tensors).map(addressOf));
    }

    const firsts = empty([rows + 1], 'int32');
    run(rows, { mask, firsts }, countRuns);
    const totals = arrayOf(firsts);
    for (let row = 0; row < rows; row++) totals[row + 1]! += totals[row]!;

    const runs = { firsts, edges: empty([totals[rows]!, 2], 'int32'), parents: empty([totals[rows]!], 'int32') };
    const neighbours = earlierRows(volume, config.connectivity);
    run(rows, { mask, ...runs }, listRuns);
    run(words.slabs, runs, joinRuns, { neighbours, seams: false });
    run(1, runs, joinRuns, { neighbours, seams: true });
    arrayOf(outputs.at(1).tensor)[0] = numberRuns(arrayOf(runs.parents));
    run(rows, { ...runs, labels: outputs.at(0).tensor }, paintRuns);
  },
});
