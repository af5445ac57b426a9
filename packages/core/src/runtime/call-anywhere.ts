import { OpyardError, blame } from '@opyard/compiler';
import { BufferArgs, type Argument, type Arguments } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { CallOptions } from '../contract/call-types.js';
import { copyOfConfig } from '../contract/config.js';
import { deviceOf } from '../dispatch/dispatcher.js';
import { describeCall } from '../dispatch/resolution.js';
import { noKernel, selectKernel } from '../dispatch/selection.js';
import { SparseMatrix } from '../sparse/sparse-matrix.js';
import { Tensor } from '../tensor/tensor.js';
import type { Workspace } from './workspace.js';

/** The devices that have a kernel for a call, `home` first and last resorts last. Nothing is copied to find out. */
function devicesFor(
  { dispatcher }: Workspace,
  fn: AnyFunction,
  inputs: BufferArgs,
  config: unknown,
  home: string,
  pinned?: string,
) {
  const { registry, attached } = dispatcher;
  try {
    const request = dispatcher.request(fn, inputs, config, dispatcher.attachedDevice(home).type, pinned);
    const devices = [...new Set([home, ...attached.keys()])];
    const select = (device: string) =>
      selectKernel(registry, { ...request, device }, dispatcher.attachedDevice(device).device);
    const kernels = devices.map((device) => select(device).kernel);
    const able = [false, true].flatMap((last) =>
      devices.filter((_, i) => kernels[i] && Boolean(kernels[i].lastResort) === last),
    );
    if (able.length === 0) throw noKernel(registry, request, select(home).declined, []);
    return able;
  } catch (error) {
    throw blame(error, describeCall(fn.name, inputs), 'BAD_ARGUMENT');
  }
}

/** Runs a call on the first device that can, and brings the outputs home. All that it reads is as of this call. */
export async function callAnywhere(
  workspace: Workspace,
  target: string | AnyFunction,
  inputs: Arguments,
  given: unknown,
  { ...options }: CallOptions,
): Promise<Tensor[]> {
  const args = BufferArgs.from(inputs);
  const fn = workspace.dispatcher.function(target);
  const home = options.device ?? deviceOf(args) ?? 'cpu';
  const devices = devicesFor(workspace, fn, args, given, home, options.kernel);
  const config = copyOfConfig(given) as object;
  return workspace.scope(async (scope) => {
    let values = args.args.map((arg) => arg?.sparse ?? arg?.value);
    let refusal: unknown;
    for (const device of devices) {
      // Once it has to wait for one input, it needs copies of those that are on the device already too.
      if (values.some((value) => isMovable(value) && value.device !== device))
        values = await copied(scope, values, device);
      try {
        const outputs: Tensor[] = scope.call(fn, BufferArgs.from(values), config, { ...options, device });
        return device === home ? outputs : await copied(scope, outputs, home);
      } catch (error) {
        // A portable kernel accepts anywhere, but may call a Function that this device lacks.
        if (!(error instanceof OpyardError) || error.code !== 'NO_KERNEL') throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  });
}

const isMovable = (value: Argument) => value instanceof Tensor || value instanceof SparseMatrix;

/** Copies of the values on a device, all as of now. They belong to `scope`, even if one of them fails. */
async function copied<Value extends Argument>(scope: Workspace, values: Value[], device: string): Promise<Value[]> {
  const copies = values.map(async (value) => {
    if (!isMovable(value)) return value;
    const copy = await value.to(device);
    for (const part of copy instanceof Tensor ? [copy] : copy.parts) scope.adopt(part);
    return copy as Value;
  });
  await Promise.allSettled(copies);
  return Promise.all(copies);
}
