import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import type { Kernel } from '../contract/kernel.js';
import type { AttachedDevice } from '../memory/attached-device.js';
import type { Inference } from './inference.js';
import type { StandIns } from './stand-ins.js';

/** All that a signature decides about a call. */
export interface Resolution extends Inference {
  readonly fn: AnyFunction;
  readonly place: AttachedDevice<Device>;
  readonly kernel: Kernel;
  readonly standIns: StandIns | undefined;
  /**
   * What runs for it: itself, or for a kernel that only forwards, such as Add's, the call that it comes to.
   * That takes the outputs, so it is found on the first run.
   */
  launch: Resolution | undefined;
  /** What the kernel's `plan` gave, once it has run. */
  planned: { readonly plan: unknown } | undefined;
}

/** A call as messages show it. */
export function describeCall(name: string, inputs: Iterable<unknown>, device?: string): string {
  return `${name}(${Array.from(inputs, String).join(', ')})${device ? ` on ${device}` : ''}`;
}
