// These codecs hold their thread while they run, so large chunks go to threads of their own. Those read and write
// shared memory, which is where CPU tensors lie, so the main thread need not copy a chunk.
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { isShared } from './copy.js';
import { gateFor } from './lanes.js';
import { applyZstd } from './zstd.js';

/** Bytes for Zstd, or for a codec of zarrita's registry. With `size` they are decoded, to that many; without, encoded. */
export interface CodecJob {
  readonly name: string;
  readonly configuration: unknown;
  readonly bytes: Uint8Array;
  readonly size?: number;
  /** Where the decoded bytes are wanted. If they were put there, this is the result. */
  readonly into?: Uint8Array | undefined;
}

const LIBRARIES = {
  zarrita: () => import('zarrita'),
  zlib: (): Promise<unknown> => import('node:zlib'),
  // Its types lack the default export that Node gives it.
  zstd: (): Promise<unknown> => import('@foxglove/wasm-zstd' as string),
};

/** What a codec may load. */
export type Libraries = typeof LIBRARIES;

/** The threads run this from its source, so it uses nothing from outside. */
async function applyZarrita({ name, configuration, bytes, size }: CodecJob, libraries: Libraries): Promise<Uint8Array> {
  const entry = await (await libraries.zarrita()).registry.get(`numcodecs.${name}`)!();
  const codec = entry.fromConfig(configuration, undefined as never);
  return size === undefined ? codec.encode(bytes) : codec.decode(bytes);
}

/** Below this many bytes, the work takes less than the messages would. */
const LEAST_FOR_A_THREAD = 2 ** 17;

// A small result may lie in Node's pool of buffers, which cannot be sent away. A closed port frees what is sent to it.
const PROGRAM = `
  const { parentPort, workerData, MessageChannel } = require('node:worker_threads');
  const libraries = Object.fromEntries(Object.entries(workerData).map(([name, url]) => [name, () => import(url)]));
  const nowhere = new MessageChannel().port1;
  nowhere.close();
  parentPort.on('message', async (sent) => {
    const job = { ...sent, bytes: new Uint8Array(...sent.bytes), into: sent.into && new Uint8Array(...sent.into) };
    const result = await (job.name === 'zstd' ? ${String(applyZstd)} : ${String(applyZarrita)})(job, libraries);
    const bytes = result.length < ${LEAST_FOR_A_THREAD} ? new Uint8Array(result) : result;
    const placed = bytes.length === job.into?.length;
    if (placed) job.into.set(bytes);
    else parentPort.postMessage(bytes, [bytes.buffer]);
    if (placed) parentPort.postMessage(null);
    const spent = [job.bytes.buffer, placed && bytes.buffer];
    nowhere.postMessage(null, spent.filter((buffer) => buffer instanceof ArrayBuffer));
  });`;

/** An idle thread collects no garbage, and so would keep alive all the shared memory that it has seen. */
const IDLE_MILLISECONDS = 2000;

const gate = gateFor(Math.min(availableParallelism(), 8));
const idle: { readonly thread: Worker; readonly timer: NodeJS.Timeout }[] = [];

function takeThread(): Worker {
  const waiting = idle.pop();
  clearTimeout(waiting?.timer);
  if (waiting) return waiting.thread;
  const [zarrita, zstd] = ['zarrita', '@foxglove/wasm-zstd'].map((name) => import.meta.resolve(name));
  return new Worker(PROGRAM, { eval: true, workerData: { zarrita, zstd, zlib: 'node:zlib' }, execArgv: [], env: {} });
}

function putBack(thread: Worker): void {
  function end(): void {
    idle.splice(
      idle.findIndex((each) => each.thread === thread),
      1,
    );
    void thread.terminate();
  }
  thread.unref();
  idle.push({ thread, timer: setTimeout(end, IDLE_MILLISECONDS).unref() });
}

/** A view of a memory of a full 4 GiB cannot be sent as it is. */
const partsOf = ({ buffer, byteOffset, length }: Uint8Array) => [buffer, byteOffset, length];

/** A thread whose codec throws ends, so one with a damaged heap is never used again. */
function onThread(job: CodecJob): Promise<Uint8Array> {
  const [thread, into] = [takeThread(), job.into && isShared(job.into) ? job.into : undefined];
  return new Promise((resolve, reject) => {
    thread.once('error', reject).once('message', (bytes: Uint8Array | null) => {
      putBack(thread.off('error', reject));
      resolve(bytes ?? into!);
    });
    thread.ref();
    const sent = { ...job, bytes: partsOf(job.bytes), into: into && partsOf(into) };
    thread.postMessage(sent, isShared(job.bytes) ? [] : [job.bytes.buffer as ArrayBuffer]);
  });
}

/** Runs a codec. It may take the buffer of the bytes away, unless that is shared. */
export function runCodec(job: CodecJob): Promise<Uint8Array> {
  if ((job.size ?? job.bytes.length) >= LEAST_FOR_A_THREAD) return gate(() => onThread(job));
  return (job.name === 'zstd' ? applyZstd : applyZarrita)(job, LIBRARIES);
}
