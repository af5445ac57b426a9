import { availableParallelism, cpus } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { ThreadHost } from './protocol.js';

export const host: ThreadHost = {
  parallelism: availableParallelism(),
  canWait: true,
  processor: () => cpus()[0]?.model.trim() ?? 'CPU',
  start(source, workerData) {
    const program = `(${source})(require('node:worker_threads').workerData)`;
    const worker = new Worker(program, { eval: true, workerData, execArgv: [], env: {} });
    // A worker that cannot start claims nothing, and the caller does its share.
    worker.on('error', () => {});
    worker.unref();
    return worker;
  },
};
