import { messageOf } from '@opyard/core';

export { openDevice } from './worker-exit-node.js';

const PRECISE_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';
const EXPERIMENTAL = 'enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia,use_vulkan_memory_model';

/** What the builds in the `webgpu` package ask of each system. */
const NEEDS: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'It needs x64 or arm64 with glibc 2.34 or later, and has no build for musl, as on Alpine.',
  darwin: 'It is built for macOS 26. On macOS 15, override it with webgpu 0.4.0.',
  win32: 'It needs x64 or arm64.',
};

/** Dawn crashes once an instance that is in use is collected, so each is kept for the life of the process. */
const instances = new Map<boolean, GPU>();

function loadFailure(cause: NodeJS.ErrnoException): Error {
  // The loader's reason may take several lines, as on macOS. Node adds the files that asked for the library.
  const reason = messageOf(cause).split('\nRequire stack:')[0]!.replace(/\s+/g, ' ').replace(/\.?$/, '.');
  const advice =
    cause.code === 'ERR_MODULE_NOT_FOUND'
      ? 'It is an optional dependency: install opyard without omitting those.'
      : (NEEDS[process.platform] ?? 'It has builds for Linux, macOS and Windows only.');
  return new Error(`The 'webgpu' package did not load on this platform: ${reason} ${advice}`, { cause });
}

/** Dawn, through the optional `webgpu` package. */
export async function openWebGpu(experimental: boolean): Promise<GPU> {
  const { create } = await import('webgpu').catch((error: Error) => Promise.reject(loadFailure(error)));
  if (!instances.has(experimental)) {
    instances.set(experimental, create([PRECISE_TIMESTAMPS, ...(experimental ? [EXPERIMENTAL] : [])]));
  }
  return instances.get(experimental)!;
}
