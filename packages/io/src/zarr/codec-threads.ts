// The codecs in WebAssembly hold their thread while they run, so large chunks go to threads of their own.
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { gateFor } from './lanes.js';

/** Bytes for a codec of zarrita's registry. With `size` they are decoded, to that many bytes; without, encoded. */
export interface CodecJob {
  readonly name: string;
  readonly configuration: unknown;
  readonly bytes: Uint8Array;
  readonly size?: number;
}

const LIBRARIES = { zarrita: () => import('zarrita'), zstddec: () => import('zstddec') };

/** The threads run this from its source, so it uses nothing from outside. */
async function apply({ name, configuration, bytes, size }: CodecJob, libraries: typeof LIBRARIES): Promise<Uint8Array> {
  if (name === 'zstd' && size !== undefined) {
    // This one is faster than zarrita's, and stops at the size that it is given.
    const decoder = new (await libraries.zstddec()).ZSTDDecoder();
    await decoder.init();
    return decoder.decode(bytes, size);
  }
  const entry = await (await libraries.zarrita()).registry.get(`numcodecs.${name}`)!();
  const codec = entry.fromConfig(configuration, undefined as never);
  return size === undefined ? codec.encode(bytes) : codec.decode(bytes);
}

// Without fetch, zstddec starts sooner. A closed port frees what is sent to it.
const PROGRAM = `
  const { parentPort, workerData, MessageChannel } = require('node:worker_threads');
  delete globalThis.fetch;
  const libraries = { zarrita: () => import(workerData.zarrita), zstddec: () => import(workerData.zstddec) };
  const nowhere = new MessageChannel().port1;
  nowhere.close();
  parentPort.on('message', async (job) => {
    const bytes = await (${String(apply)})(job, libraries);
    parentPort.postMessage(bytes, [bytes.buffer]);
    nowhere.postMessage(null, [job.bytes.buffer]);
  });`;

/** Below this many bytes, the work takes less than the messages would. */
const LEAST_FOR_A_THREAD = 2 ** 17;
const gate = gateFor(Math.min(availableParallelism(), 8));
const idle: Worker[] = [];

function startThread(): Worker {
  const workerData = { zarrita: import.meta.resolve('zarrita'), zstddec: import.meta.resolve('zstddec') };
  return new Worker(PROGRAM, { eval: true, workerData, execArgv: [], env: {} });
}

/** A thread whose codec throws ends, so one with a damaged heap is never used again. */
function onThread(job: CodecJob): Promise<Uint8Array> {
  const thread = idle.pop() ?? startThread();
  return new Promise((resolve, reject) => {
    thread.once('error', reject).once('message', (bytes: Uint8Array) => {
      thread.off('error', reject).unref();
      idle.push(thread);
      resolve(bytes);
    });
    thread.ref();
    thread.postMessage(job, [job.bytes.buffer as ArrayBuffer]);
  });
}

/** Runs a codec. It may take the buffer of the bytes away. */
export const runCodec = (job: CodecJob): Promise<Uint8Array> =>
  (job.size ?? job.bytes.length) < LEAST_FOR_A_THREAD ? apply(job, LIBRARIES) : gate(() => onThread(job));
