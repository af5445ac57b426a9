// Small Zarr arrays, and sessions whose memory is so tight that even those are cut into blocks.
import { join } from 'node:path';
import { chunked } from 'opyard/chunked';
import { save } from 'opyard/io';
import { rt } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';

// Test files store their inputs before they declare a test, when ava takes no hook yet.
const folder = scratchFolder({ teardown: (remove) => process.on('exit', remove) });
let made = 0;

/** A path that nothing has yet. */
export const fresh = (extension = '.zarr') => join(folder, `${made++}${extension}`);

/** The path of a new Zarr array with a tensor's values. */
export async function stored(tensor, chunks, options = {}) {
  const path = fresh();
  await save(path, tensor, { chunks, ...options });
  return path;
}

/** The most memory at which some stage of a job has `tasks` tasks, or else the least at which the job is taken. */
export function memoryFor(arrays, tasks, options = {}) {
  for (let memory = 2 ** 21, last = 2 ** 26; ; [last, memory] = [memory, Math.floor(memory / 1.5)]) {
    try {
      const stages = chunked(rt, { memory }).plan(arrays, options);
      if (stages.some((stage) => stage.tasks >= tasks)) return memory;
    } catch (error) {
      if (error.code !== 'OUT_OF_MEMORY') throw error;
      return last;
    }
  }
}
