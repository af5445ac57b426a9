import type { BufferArgs } from '../contract/buffer-args.js';
import type { Device } from '../contract/device.js';
import type { Observer } from '../dispatch/executor.js';
import type { Resolution } from '../dispatch/resolution.js';
import type { AttachedDevice } from '../memory/attached-device.js';
import type { ProfiledCall } from './profile.js';

type Call = Pick<ProfiledCall, 'name' | 'inputs' | 'kernel'>;

/** Times the calls that are made while `rt.profile` runs. */
export class Profiler implements Observer {
  readonly #began = performance.now();
  readonly #calls: { readonly call: ProfiledCall; readonly timing: Timing | undefined }[] = [];

  observe(
    { fn, kernel, place, serves }: Resolution,
    inputs: BufferArgs,
    _: BufferArgs,
    nested: boolean,
    run: () => void,
  ): void {
    if (nested) return run();
    const name = serves?.map((call) => call.name).join(' + ') ?? fn.name;
    this.time({ name, inputs: serves?.[0]!.inputs ?? Array.from(inputs, String), kernel: kernel.name }, place, run);
  }

  time(call: Call, { device, type }: AttachedDevice<Device>, run: () => void): void {
    let [start, end] = [0, 0];
    const clocked = () => {
      start = performance.now();
      run();
      end = performance.now();
    };
    // A lost device has no timestamps, and says so through the reads.
    const timing = device.timed ? device.timed(clocked).catch(() => undefined) : (clocked(), undefined);
    const host = { start: start - this.#began, duration: end - start };
    this.#calls.push({ call: { ...call, device: type, ...host, clock: 'host', host }, timing });
  }

  /** The calls, once their devices have done them. */
  async finish(): Promise<ProfiledCall[]> {
    const timings = await Promise.all(this.#calls.map(async ({ timing }) => timing));
    // A device's clock has an origin of its own. It is set as early as it can be with no work ahead of its call.
    const origins = new Map<string, number>();
    this.#calls.forEach(({ call }, i) => {
      const origin = origins.get(call.device) ?? -Infinity;
      if (timings[i]?.duration) origins.set(call.device, Math.max(origin, call.start - timings[i].start));
    });
    return this.#calls.map(({ call }, i) => {
      const timing = timings[i];
      if (!timing) return call;
      const start = timing.duration ? timing.start + origins.get(call.device)! : call.start;
      return { ...call, start, duration: timing.duration, clock: 'device' };
    });
  }
}

type Timing = Promise<{ start: number; duration: number } | undefined>;
