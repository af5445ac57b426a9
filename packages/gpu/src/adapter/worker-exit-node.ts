// Dawn aborts the whole process when a worker thread ends while one of Dawn's promises is pending. It settles them in a
// callback that it hands to `setImmediate` for as long as any is left. An exiting thread runs no more immediates, so that
// callback is kept here and called directly.

type Poll = () => void;

/** The callback of each instance of Dawn in this thread. */
const polls = new Map<GPU, Poll>();

/** Runs `work`, and gives the callback that it schedules in place of scheduling it. */
function scheduledBy(work: () => void): Poll | undefined {
  const { setImmediate } = globalThis;
  let poll: Poll | undefined;
  Object.assign(globalThis, { setImmediate: (callback: Poll) => void (poll = callback) });
  try {
    work();
  } finally {
    globalThis.setImmediate = setImmediate;
  }
  return poll;
}

function settle(): void {
  for (const first of polls.values()) for (let poll: Poll | undefined = first; poll;) poll = scheduledBy(poll);
}

/** Another listener may start more work, as `rt.dispose()` does, so this one stays the last. */
function listenLast(): void {
  process.on('exit', settle).on('newListener', (event, listener) => {
    if (event === 'exit' && listener !== settle) queueMicrotask(() => process.off('exit', settle).on('exit', settle));
  });
}

/** Requests a device. A worker thread may then throw, or call `process.exit()`, while the device is at work. */
export function openDevice(gpu: GPU, adapter: GPUAdapter, descriptor: GPUDeviceDescriptor): Promise<GPUDevice> {
  // Not an import, which every program on the CPU would wait for.
  const { isMainThread } = process.getBuiltinModule('node:worker_threads');
  if (isMainThread || polls.has(gpu)) return adapter.requestDevice(descriptor);
  let device!: Promise<GPUDevice>;
  const poll = scheduledBy(() => void (device = adapter.requestDevice(descriptor)));
  if (poll) {
    setImmediate(poll);
    if (polls.size === 0) listenLast();
    polls.set(gpu, poll);
  }
  return device;
}
