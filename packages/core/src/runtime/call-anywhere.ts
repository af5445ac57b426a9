import { OpyardError, blame } from '@opyard/compiler';
import { BufferArgs, type Argument, type Arguments } from '../dispatch/buffer-args.js';
import { describeCall, deviceOf, type CallOptions } from '../dispatch/dispatcher.js';
import { noKernel, selectKernel } from '../dispatch/selection.js';
import type { AnyFunction } from '../registry/function.js';
import { SparseMatrix } from '../sparse/sparse-matrix.js';
import { Tensor } from '../tensor/tensor.js';
import type { Workspace } from './workspace.js';

/** The devices that have a kernel for a call, `home` first. Nothing is copied to find out. */
function devicesFor(
  { dispatcher }: Workspace,
  fn: AnyFunction,
  inputs: BufferArgs,
  config: unknown,
  home: string,
  pinned?: string,
) {
  const { registry, residences } = dispatcher;
  try {
    const request = dispatcher.request(fn, inputs, config, dispatcher.residence(home).type, pinned);
    const devices = [...new Set([home, ...residences.keys()])];
    const select = (device: string) =>
      selectKernel(registry, { ...request, device }, dispatcher.residence(device).device);
    const able = devices.filter((device) => select(device).kernel);
    if (able.length === 0) throw noKernel(registry, request, select(home).declined, []);
    return able;
  } catch (error) {
    throw blame(error, describeCall(fn.name, inputs), 'BAD_ARGUMENT');
  }
}

/** Runs a call on the first device that can, with copies of the inputs, and brings the outputs home. */
export async function callAnywhere(
  workspace: Workspace,
  target: string | AnyFunction,
  inputs: Arguments,
  config: unknown,
  options: CallOptions,
): Promise<Tensor[]> {
  const args = BufferArgs.from(inputs);
  const fn = workspace.dispatcher.function(target);
  const home = options.device ?? deviceOf(args) ?? 'cpu';
  const values = args.args.map((arg) => arg?.sparse ?? arg?.value);
  let refusal: unknown;
  for (const device of devicesFor(workspace, fn, args, config, home, options.kernel)) {
    try {
      return await workspace.scope(async (scope) => {
        const copies = BufferArgs.from(await moved(scope, values, device));
        const outputs: Tensor[] = scope.call(fn, copies, config as object, { ...options, device });
        return moved(scope, outputs, home);
      });
    } catch (error) {
      // A portable kernel accepts anywhere, but may call a Function that this device lacks.
      if (!(error instanceof OpyardError) || error.code !== 'NO_KERNEL') throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

/** The values on a device, all as of now. The copies belong to `scope`, even if one of them fails. */
async function moved<Value extends Argument>(scope: Workspace, values: Value[], device: string): Promise<Value[]> {
  const copies = values.map(async (value) => {
    if (!(value instanceof Tensor || value instanceof SparseMatrix) || value.device === device) return value;
    const copy = await value.to(device);
    for (const part of copy instanceof Tensor ? [copy] : copy.parts) scope.adopt(part);
    return copy as Value;
  });
  await Promise.allSettled(copies);
  return Promise.all(copies);
}
