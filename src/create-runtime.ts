import { OpyardError, Runtime, describeValue, suggestion, type Plugin } from '@opyard/core';
import { cpuDevicePlugin } from '@opyard/cpu';
import { gpuDevicePlugin, type GpuOptions } from '@opyard/gpu';
import type { FunctionFamily } from '@opyard/ops';
import arrays from '@opyard/ops/arrays';
import type { Container } from 'inversify';

/** What `createRuntime` takes. */
export interface RuntimeOptions {
  /** The device types that are required. Without 'gpu' among them, no adapter is asked for. The CPU is always there. */
  readonly devices?: readonly string[] | undefined;
  /** For `opyard/core`: the built-in families to add, each the default export of `opyard/ops/<family>`. */
  readonly families?: readonly FunctionFamily[] | undefined;
  readonly plugins?: readonly Plugin[] | undefined;
  /** How many threads the CPU computes on, the caller's included. */
  readonly threads?: number | undefined;
  /** Kernels of this name win wherever they accept. */
  readonly prefer?: string | undefined;
  readonly gpu?: GpuOptions | undefined;
  /** The application's inversify container, for kernels to take services from. */
  readonly parent?: Container | undefined;
}

const OPTION_KEYS = ['devices', 'families', 'plugins', 'threads', 'prefer', 'gpu', 'parent'];

function checkOptions(options: RuntimeOptions): RuntimeOptions {
  const refuse = (reason: string) => new OpyardError('BAD_CONFIG', `createRuntime: ${reason}`);
  if (typeof options !== 'object' || options === null)
    throw refuse(`its options are an object, not ${describeValue(options)}.`);
  const unknown = Object.keys(options).find((key) => !OPTION_KEYS.includes(key));
  if (unknown) throw refuse(`unknown option '${unknown}'.${suggestion(unknown, OPTION_KEYS)}`);
  for (const key of ['devices', 'families', 'plugins'] as const) {
    if (!Array.isArray(options[key] ?? [])) throw refuse(`'${key}' must be an array.`);
  }
  if (options.families?.some((family) => !Array.isArray(family?.plugins))) {
    throw refuse("each of 'families' must be the default export of an 'opyard/ops/<family>'.");
  }
  return options;
}

/** The plug-in with the GPU device, or why there is none. */
async function findGpu({ devices, gpu }: RuntimeOptions): Promise<Plugin | string> {
  if (devices && !devices.includes('gpu')) return "createRuntime's 'devices' did not name it.";
  try {
    return await gpuDevicePlugin(gpu);
  } catch (error) {
    if (error instanceof OpyardError && error.code === 'NO_DEVICE') return error.reason;
    throw error;
  }
}

/** A runtime with the array Functions, the `included` families and whatever the options add. */
export async function assembleRuntime(included: readonly FunctionFamily[], options: RuntimeOptions): Promise<Runtime> {
  const { devices = [], families = [], plugins = [], threads, prefer, parent } = checkOptions(options);
  const builtIns = new Set([arrays, ...included, ...families].flatMap((family) => family.plugins));
  // The caller may change its lists while the GPU is being found.
  const [required, added] = [[...devices], [...plugins]];
  const gpu = await findGpu(options);
  const [found, missing] = typeof gpu === 'string' ? [[], { gpu }] : [[gpu], {}];
  // Devices come first, since binding one binds every plug-in before it.
  const rt = new Runtime({ plugins: [cpuDevicePlugin(threads), ...found, ...builtIns], prefer, parent, missing });
  try {
    for (const plugin of added) rt.use(plugin);
    for (const type of required) rt.device(type);
  } catch (error) {
    await rt.dispose();
    throw error;
  }
  return rt;
}
