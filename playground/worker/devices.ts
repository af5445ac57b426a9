import { createRuntime, type Runtime } from 'opyard';
import { reacquireGpu, standInDevice } from 'opyard/gpu';

/** A runtime that always has a 'gpu'. If `noGpu` gives a reason, that one only writes shaders and runs none. */
export interface Devices {
  readonly rt: Runtime;
  readonly noGpu: string | undefined;
  readonly summary: string;
}

/** Finds the devices. */
export async function openDevices(): Promise<Devices> {
  const rt = await createRuntime();
  const [noGpu, gpu] = [rt.missingDevices.gpu, rt.devices.find(({ type }) => type === 'gpu')];
  if (noGpu) await reacquireGpu(rt, { device: standInDevice() });
  const gpuName = gpu ? `${gpu.name}${gpu.software ? ' (software)' : ''}` : 'none';
  const threads = String(rt.device('cpu').info.threads);
  return { rt, noGpu, summary: `CPU: WebAssembly SIMD on ${threads} thread(s). GPU: ${gpuName}.` };
}
