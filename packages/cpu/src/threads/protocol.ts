// How the caller and the workers share a job, through words in the shared memory. The caller describes the job, then
// sets `unclaimed` to its number of chunks. A thread claims a chunk by decrementing that, and reads the description only
// afterwards: the job cannot end while a chunk is claimed, so a late worker never mixes up two jobs.

/** The place of each word in the control block. The two counters have a cache line each. */
export const WORD = {
  unclaimed: 0,
  finished: 16,
  chunks: 32,
  tasks: 33,
  kernel: 34,
  code: 35,
  codeLength: 36,
  arguments: 37,
  trapped: 38,
} as const;

/** Then each thread has a line, whose first word is 1 from before it claims a chunk until it has finished it. */
export const busyWord = (thread: number) => 48 + 16 * thread;

/** How long an idle thread polls before it sleeps. Waking one costs more than many a call takes. */
export const SPIN_MILLISECONDS = 0.2;

/** What a worker is started with. */
export interface WorkerData {
  readonly memory: WebAssembly.Memory;
  readonly control: number;
  readonly scratch: number;
  readonly busy: number;
}

/** A worker that has been started. */
export interface Thread {
  /** False only if it has certainly ended. It must answer without the event loop's help. */
  isAlive(): boolean;
  stop(): Promise<unknown>;
}

/** What a platform offers for threads. */
export interface ThreadHost {
  /** How many threads can run at once: 1 where workers cannot share memory. */
  readonly parallelism: () => number;
  /** Why no worker can be started, if so. */
  readonly limitation?: string;
  /** Whether the calling thread may sleep. A browser's main thread can only spin. */
  readonly canWait: boolean;
  readonly processor: () => string;
  /** Starts a worker that calls the function whose text is `source`. It must not keep the process alive. */
  start(source: string, data: WorkerData): Thread;
}

/**
 * The worker's program. It is text, so that it needs no file and no bundler can rewrite it. A worker compiles a kernel
 * from its bytes in the shared memory; engines recognise equal bytes, and share the machine code between threads.
 */
export const WORKER_SOURCE = /* js */ `function serve({ memory, control, scratch, busy }) {
  memory.grow(0);
  const words = new Int32Array(memory.buffer, control, busy + 1);
  const kernels = new Map();

  function kernel() {
    const id = words[${WORD.kernel}];
    if (!kernels.has(id)) {
      if (kernels.size >= 256) kernels.clear();
      memory.grow(0); // Refreshes this thread's view of a memory that another has grown.
      const code = new Uint8Array(memory.buffer, words[${WORD.code}] >>> 0, words[${WORD.codeLength}]).slice();
      kernels.set(id, new WebAssembly.Instance(new WebAssembly.Module(code), { env: { memory } }).exports.run);
    }
    return kernels.get(id);
  }

  function work(unclaimed) {
    const chunks = words[${WORD.chunks}], tasks = words[${WORD.tasks}], chunk = chunks - unclaimed;
    try {
      const from = Math.floor((tasks * chunk) / chunks), to = Math.floor((tasks * (chunk + 1)) / chunks);
      kernel()(words[${WORD.arguments}], from, to, scratch);
    } catch {
      Atomics.store(words, ${WORD.trapped}, 1);
    }
    if (Atomics.add(words, ${WORD.finished}, 1) + 1 === chunks) Atomics.notify(words, ${WORD.finished});
  }

  for (let idleSince = performance.now(); ; ) {
    const unclaimed = Atomics.load(words, ${WORD.unclaimed});
    if (unclaimed === 0) {
      if (performance.now() - idleSince < ${SPIN_MILLISECONDS}) continue;
      Atomics.wait(words, ${WORD.unclaimed}, 0);
    } else {
      Atomics.store(words, busy, 1);
      if (Atomics.compareExchange(words, ${WORD.unclaimed}, unclaimed, unclaimed - 1) === unclaimed) work(unclaimed);
      Atomics.store(words, busy, 0);
    }
    idleSince = performance.now();
  }
}`;
