import type { ThreadHost } from './protocol.js';

const isolated = globalThis.crossOriginIsolated;

/** Threads in a browser. */
export const host: ThreadHost = {
  parallelism: () => (isolated ? navigator.hardwareConcurrency : 1),
  ...(!isolated && { limitation: 'workers need a cross-origin isolated page' }),
  canWait: false,
  processor: () => 'WebAssembly',
  start(source, data) {
    const url = URL.createObjectURL(
      new Blob([`onmessage = ({ data }) => (${source})(data);`], { type: 'text/javascript' }),
    );
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    worker.postMessage(data);
    return { isAlive: () => true, stop: async () => worker.terminate() };
  },
};
