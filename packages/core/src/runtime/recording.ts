import { OpyardError, blame, describeValue } from '@opyard/compiler';
import type { Capture } from '../device.js';
import { attributed } from '../dispatch/execution.js';
import { Verdict } from '../dispatch/verdict.js';
import { Recorder } from './recorder.js';
import type { Track } from './track.js';
import type { Workspace } from './workspace.js';

/** Calls that have run once, and can run again on whatever their tensors then hold: what `rt.record` gives. */
export class Recording<Result> implements Disposable {
  /** What the recorded function returned. Each replay refills the tensors in it. */
  readonly result: Result;
  readonly #root: Workspace;
  readonly #captures = new Map<Track, Capture>();
  #tracks: readonly Track[] | undefined;

  /** @internal */
  constructor(root: Workspace, work: () => Result) {
    if (typeof work !== 'function') {
      throw new OpyardError('BAD_ARGUMENT', `record takes a function that makes calls, not ${describeValue(work)}.`);
    }
    this.#root = root;
    this.#checkIdle('record');
    const recorder = new Recorder(root);
    const tracks = (this.#tracks = [...recorder.tracks.values()]);
    // A lazy zeroing that was captured would wipe, on each replay, whatever had been written there since.
    for (const { residence } of tracks) if (residence.device.capture) residence.settleAll();
    let result!: Result;
    root.executor.recorder = recorder;
    try {
      this.#capture(tracks, () => {
        result = work();
        for (const track of tracks) track.settle();
      });
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new OpyardError('BAD_ARGUMENT', 'record cannot take an async function. Await what it needs beforehand.');
      }
    } catch (error) {
      this.dispose();
      throw error;
    } finally {
      root.executor.recorder = undefined;
    }
    this.result = result;
    this.#tracks = tracks.filter(({ idle }) => !idle);
  }

  /** Runs the recorded calls and writes again. On a GPU it only enqueues them. */
  replay(): void {
    const tracks = this.#tracks;
    if (!tracks) throw new OpyardError('DISPOSED', 'This recording has been disposed.');
    this.#checkIdle('replay');
    for (const track of tracks) track.checkLive();
    const { profiler } = this.#root.executor;
    for (const track of tracks) {
      const capture = this.#captures.get(track);
      if (!capture) track.runSteps();
      else if (!profiler) replayCapture(track, capture);
      else profiler.time(REPLAY, track.residence, () => replayCapture(track, capture));
    }
  }

  /** Frees every tensor that was made while recording, those of `result` included. Safe to repeat. */
  dispose(): void {
    for (const [{ residence }, capture] of this.#captures) if (residence.open) capture.dispose();
    this.#captures.clear();
    for (const track of this.#tracks ?? []) track.dispose();
    this.#tracks = undefined;
  }
  [Symbol.dispose](): void {
    this.dispose();
  }

  #capture([track, ...others]: readonly Track[], run: () => void): void {
    if (!track) return run();
    const { device } = track.residence;
    const within = () => this.#capture(others, run);
    if (device.capture) this.#captures.set(track, device.capture(within));
    else within();
  }

  #checkIdle(action: string): void {
    const { dispatcher, executor } = this.#root;
    dispatcher.checkOpen();
    if (executor.recorder || executor.running) {
      throw new OpyardError('BAD_ARGUMENT', `${action} cannot be called inside a recording or a kernel.`);
    }
  }
}

const REPLAY = { name: 'replay', inputs: [], kernel: 'recorded' };

/** The device cannot tell which command failed, so every result depends on every source. */
function replayCapture({ residence, sources, targets, lasting }: Track, capture: Capture): void {
  const { verdicts } = residence.device;
  const earlier = verdicts?.length ?? 0;
  let verdict = lasting;
  for (const source of sources) verdict = Verdict.both(verdict, source.verdict);
  try {
    capture.replay();
    if (verdicts?.[earlier])
      verdict = Verdict.both(verdict, attributed(verdicts.slice(earlier), `replay() on ${residence.type}`));
  } catch (error) {
    throw blame(error, `replay() on ${residence.type}`, 'KERNEL_FAILED');
  } finally {
    verdicts?.splice(0);
  }
  for (const target of targets) target.verdict = verdict;
}
