import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePorts, startValkey, startWorker, stopAll } from '../../scripts/services.js';
import { median } from '../harness/timing.js';

const COUNTS = [1, 2, 4, 8, 16];
const valueAt = (z, y, x) => (Math.imul(z * 7919 + y * 104_729 + x, 0x9e3779b1) >>> 20) & 0xfff;

/** Runs `work` with a folder of its own, and a real queue with `count` workers of one thread each. */
async function withWorkers(count, work) {
  const [folder, [port]] = [mkdtempSync(join(tmpdir(), 'opyard-')), await freePorts(1)];
  try {
    const queue = count > 0 ? `redis://127.0.0.1:${port}` : undefined;
    if (queue) await startValkey(port);
    await Promise.all(Array.from({ length: count }, () => startWorker(['--queue', queue, '--root', folder])));
    return await work(folder, queue);
  } finally {
    await stopAll();
    rmSync(folder, { recursive: true });
  }
}

/** Writes a uint16 volume whose chunks divide it. */
async function generate(path, shape, chunks) {
  const draft = await (await import('opyard/io')).createZarr(path, { shape, chunks, dtype: 'uint16' });
  const [[depth, height, width], values] = [chunks, new Uint16Array(chunks[0] * chunks[1] * chunks[2])];
  for (let front = 0; front < shape[0]; front += depth) {
    for (let top = 0; top < shape[1]; top += height) {
      for (let left = 0; left < shape[2]; left += width) {
        for (let z = 0, i = 0; z < depth; z++) {
          for (let y = 0; y < height; y++)
            for (let x = 0; x < width; x++) values[i++] = valueAt(front + z, top + y, left + x);
        }
        await draft.writeChunk([front / depth, top / height, left / width], new Uint8Array(values.buffer));
      }
    }
  }
  await draft.finish();
}

/** Runs a call from Zarr to Zarr, and gives its time and its number of tasks. */
async function timedCall(rt, queue, name, config, from, to) {
  const { chunked } = await import('opyard/chunked');
  rmSync(to, { recursive: true, force: true });
  let tasks;
  const start = performance.now();
  const job = chunked(rt, { queue, onProgress: (progress) => ({ tasks } = progress) });
  await job.call(name, [await job.open(from)], config)[0].save(to);
  return { ms: performance.now() - start, tasks };
}

/** Compares a line across the whole volume, which lies on the edges of chunks, with a plain loop. */
async function checkMedian(path, shape, [z, y], radius) {
  const bytes = await (await (await import('opyard/io')).openZarr(path)).read([z, y, 0], [1, 1, shape[2]]);
  const around = (at, axis) =>
    Array.from({ length: 2 * radius + 1 }, (_, i) => Math.max(0, Math.min(shape[axis] - 1, at + i - radius)));
  new Uint16Array(bytes.buffer).forEach((found, x) => {
    const box = around(z, 0).flatMap((k) => around(y, 1).flatMap((j) => around(x, 2).map((i) => valueAt(k, j, i))));
    if (found !== median(box)) throw new Error(`the median at [${z}, ${y}, ${x}] is ${median(box)}, not ${found}`);
  });
}

/** The processor time that Valkey has used, in microseconds. */
async function serverTime(queue) {
  const client = new (await import('ioredis')).Redis(queue);
  const times = (await client.info('cpu').finally(() => client.disconnect())).matchAll(/^used_cpu_(?:sys|user):(.*)/gm);
  return 1e6 * [...times].reduce((sum, [, seconds]) => sum + Number(seconds), 0);
}

const ownTime = () => process.cpuUsage().user + process.cpuUsage().system;

/** How much a clock advances for each task of a job whose tasks have next to nothing to do. */
const perTinyTask = (count, clock) => (rt) =>
  withWorkers(1, async (folder, queue) => {
    const [from, to] = [join(folder, 'in.zarr'), join(folder, 'out.zarr')];
    await generate(from, [1, 1, 4 * count], [1, 1, 4]);
    await timedCall(rt, queue, 'Negative', {}, from, to);
    const before = await clock(queue);
    let tasks = 0;
    for (let round = 0; round < 2; round++) tasks += (await timedCall(rt, queue, 'Negative', {}, from, to)).tasks;
    return ((await clock(queue)) - before) / tasks;
  });

export default {
  title: 'Workers of one thread, through a queue',
  jobs({ device, scale }) {
    if (device !== 'cpu') return [];
    const [shape, chunks] =
      scale === 'smoke'
        ? [
            [8, 16, 16],
            [4, 8, 8],
          ]
        : [
            [128, 1024, 1024],
            [32, 128, 128],
          ];
    const [size, radius, tiny] = [`${shape.join('x')} uint16`, 2, scale === 'smoke' ? 8 : 256];
    const filtered = (count) => (rt) =>
      withWorkers(count, async (folder, queue) => {
        const [small, from, to] = ['small', 'in', 'out'].map((name) => join(folder, `${name}.zarr`));
        // Each worker compiles its kernels in a small job first.
        await generate(small, [4 * count * chunks[0], chunks[1], chunks[2]], chunks);
        await timedCall(rt, queue, 'MedianFilter', { radius }, small, to);
        await generate(from, shape, chunks);
        const { ms } = await timedCall(rt, queue, 'MedianFilter', { radius }, from, to);
        await checkMedian(to, shape, chunks, radius);
        return { ms };
      });
    const copied = (rt) =>
      withWorkers(0, async (folder) => {
        const [from, to] = [join(folder, 'in.zarr'), join(folder, 'out.zarr')];
        await generate(from, shape, chunks);
        const times = [];
        // The same reads and writes, with a filter that takes next to no time.
        for (let round = 0; round < 3; round++)
          times.push((await timedCall(rt, undefined, 'MaximumFilter', { radius }, from, to)).ms);
        return { ms: median(times) };
      });
    return [
      ...COUNTS.filter((count) => count <= availableParallelism()).map((count) => ({
        name: `median-${count}`,
        size,
        measure: filtered(count),
        versus: count > 1 ? 'median-1' : undefined,
        target: count === 8 ? { slowdown: 0.166 } : undefined,
      })),
      { name: 'store-alone', size, threads: 1, bytes: 4 * shape[0] * shape[1] * shape[2], measure: copied },
      { name: 'task-round-trip', unit: 'us', measure: perTinyTask(tiny, () => 1000 * performance.now()) },
      { name: 'task-in-queue', unit: 'us', measure: perTinyTask(tiny, serverTime) },
      { name: 'task-in-job', unit: 'us', measure: perTinyTask(tiny, ownTime) },
    ];
  },
};
