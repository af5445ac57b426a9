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
  /** In a fused recording: the user's calls that this one serves, which messages name in its place. */
  readonly serves?: readonly UserCall[];
}

/** A call that a recorded function made. `order` counts them. */
export interface UserCall {
  readonly name: string;
  readonly inputs: readonly string[];
  readonly order: number;
}

/** A call, as it will be named once it has been fused. */
export const userCallOf = ({ fn }: Resolution, inputs: Iterable<unknown>, order: number): UserCall => ({
  name: fn.name,
  inputs: Array.from(inputs, String),
  order,
});

/** A resolved call as messages show it. */
export function describeResolved({ fn, place, serves }: Resolution, inputs: Iterable<unknown>): string {
  if (!serves) return describeCall(fn.name, inputs, place.type);
  return `${serves.map((call) => describeCall(call.name, call.inputs)).join(' + ')} on ${place.type}`;
}

/** A call as messages show it. */
export function describeCall(name: string, inputs: Iterable<unknown>, device?: string): string {
  return `${name}(${Array.from(inputs, String).join(', ')})${device ? ` on ${device}` : ''}`;
}
