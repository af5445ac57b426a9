// The first run of a fused recording. Each temporary has memory only from its first use to its last.
import type { Executor } from '../dispatch/executor.js';
import type { Scope } from '../dispatch/scope.js';
import { Sketch, fuse, type Step } from '../fusion/index.js';
import type { Storage } from '../memory/storage.js';
import { tensorsByStorage, tensorsIn } from './reachable.js';
import { writeStored } from '../tensor/transfer.js';
import type { Recorder } from './recorder.js';

const storagesOf = ({ reads, writes }: Step) => new Set([...reads, ...writes].map(({ storage }) => storage));

function run({ launch, bytes, writes, calls }: Step, executor: Executor, scope: Scope): void {
  if (!launch) return writeStored(writes[0]!, bytes!);
  const call = { ...launch.call, serves: calls };
  if (call.launch === launch.call) call.launch = call;
  executor.run(call, launch.inputs, launch.outputs, scope);
}

/** Runs `work` for its calls, and fuses them. What it returns makes the launches that are to be recorded. */
export function sketched(executor: Executor, recorder: Recorder, scope: Scope, work: () => unknown): () => void {
  const sketch = (recorder.sketch = new Sketch(executor));
  const { made } = sketch;
  let returned: ReadonlyMap<Storage, unknown>;
  // Until it has memory, a storage counts as disposed: so it stays if the recording fails, or has no use for it.
  const setFreed = (freed: boolean) => made.forEach((storage) => (storage.freed = freed));
  let fused, uses, constantUses;
  try {
    returned = tensorsByStorage(tensorsIn(sketch.draw(work)));
    setFreed(false);
    fused = fuse(sketch.steps, (storage) => made.has(storage) && !returned.has(storage), executor.dispatcher);
    [uses, constantUses] = [fused.steps.map(storagesOf), fused.once.map(storagesOf)];
  } finally {
    recorder.sketch = undefined;
    setFreed(true);
  }
  const { once, constants, steps } = fused;
  const lastUse = new Map(
    [...constantUses, ...uses].flatMap((used) => Array.from(used, (each) => [each, used] as const)),
  );

  const waiting = new Set(made);
  function provide(storage: Storage): void {
    if (!waiting.delete(storage)) return;
    if (constants.has(storage)) recorder.recordOf(storage.place).memory.keep(storage);
    else recorder.lend(storage);
    storage.freed = false;
  }
  function runAll(some: readonly Step[], used: readonly Set<Storage>[]): void {
    some.forEach((step, i) => {
      used[i]!.forEach(provide);
      run(step, executor, scope);
      for (const storage of used[i]!) {
        const isSpent = made.has(storage) && lastUse.get(storage) === used[i] && !returned.has(storage);
        if (isSpent && !(some === steps && constants.has(storage))) storage.free();
      }
    });
  }

  executor.observer = undefined;
  runAll(once, constantUses);
  constants.forEach(provide);
  executor.observer = recorder;
  return () => {
    runAll(steps, uses);
    for (const storage of returned.keys()) provide(storage);
  };
}
