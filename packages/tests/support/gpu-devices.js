// Devices with less than the adapter can do, and a view of what a device is given.
import { createRuntime } from 'opyard';
import { create } from 'webgpu';

/** Dawn crashes once an instance that is in use is collected. */
const dawn = (globalThis.dawn = create([]));

/** A device with WebGPU's default limits: 256 MiB buffers, 8 bindings of 128 MiB, and 16 KiB of workgroup memory. */
export const defaultDevice = async () => (await dawn.requestAdapter()).requestDevice();

/** A device in compatibility mode, whose workgroups have 128 threads. */
export const compatibilityDevice = async () =>
  (await dawn.requestAdapter({ featureLevel: 'compatibility' })).requestDevice();

/** An object with some members replaced. Dawn's methods need the object itself as `this`. */
export function overriding(target, members) {
  const get = (_, key) => members[key] ?? (typeof target[key] === 'function' ? target[key].bind(target) : target[key]);
  return new Proxy({}, { get });
}

/** A device, and for each of its submissions the workgroups of each dispatch. With `idle`, none of them is run. */
function watched(gpu, idle) {
  const submissions = [];
  function createCommandEncoder() {
    const [encoder, dispatches] = [gpu.createCommandEncoder(), []];
    function beginComputePass(descriptor = {}) {
      const pass = encoder.beginComputePass(descriptor);
      function dispatchWorkgroups(x, y, z) {
        dispatches.push(x * y * z);
        if (!idle) pass.dispatchWorkgroups(x, y, z);
      }
      return overriding(pass, { dispatchWorkgroups });
    }
    function finish() {
      if (dispatches.length > 0) submissions.push(dispatches);
      return encoder.finish();
    }
    return overriding(encoder, { beginComputePass, finish });
  }
  return { device: overriding(gpu, { createCommandEncoder }), submissions };
}

/** A runtime on a device. `watch(work)` gives the workgroups of each dispatch of each submission that `work` makes. */
export async function watchedRuntime(gpu, maxWork, { idle = false } = {}) {
  const { device, submissions } = watched(gpu, idle);
  const rt = await createRuntime({ devices: ['gpu'], gpu: { device, maxWork } });
  async function watch(work) {
    submissions.length = 0;
    await rt.scope(work);
    await rt.sync();
    return [...submissions];
  }
  return { rt, watch };
}
