import { availableParallelism, cpus } from 'node:os';
import type { ThreadHost } from './protocol.js';
import { cpuQuota } from './quota-node.js';

/** A worker has a page of JavaScript, and Node would set aside 512 MiB of address space for its machine code. */
const resourceLimits = { codeRangeSizeMb: 16 };

/** Threads in Node. */
export const host: ThreadHost = {
  parallelism: () => Math.max(1, Math.floor(Math.min(availableParallelism(), cpuQuota()))),
  ...(process.permission?.has('worker') === false && { limitation: 'Node runs without --allow-worker' }),
  canWait: true,
  processor: () => cpus()[0]?.model.trim() ?? 'CPU',
  start(source, data) {
    // Not an import, since a program whose calls are small never needs it.
    const { MessageChannel, Worker, receiveMessageOnPort } = process.getBuiltinModule('node:worker_threads');
    // A caller that waits for a worker gets no events. But a port closes when the thread at its other end does, and
    // from then on posting to it gives another answer.
    const { port1: ours, port2: theirs } = new MessageChannel();
    const probe = (): unknown => (receiveMessageOnPort(ours), ours.postMessage(0));
    const whileOpen = probe();
    const program = `(${source})(require('node:worker_threads').workerData)`;
    const workerData = { ...data, theirs };
    const worker = new Worker(program, {
      eval: true,
      workerData,
      transferList: [theirs],
      execArgv: [],
      env: {},
      resourceLimits,
    });
    // A worker that cannot start claims nothing, and the caller does its share.
    worker.on('error', () => {});
    worker.unref();
    return { isAlive: () => probe() === whileOpen, stop: () => worker.terminate() };
  },
};
