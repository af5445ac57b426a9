import { OpyardError } from '@opyard/compiler';
import { ContainerModule } from 'inversify';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import type { Kernel } from '../contract/kernel.js';

/** What {@link definePlugin} takes. */
export interface PluginDeclaration {
  readonly name: string;
  readonly functions?: readonly AnyFunction[];
  readonly kernels?: readonly Kernel[];
  /** For each new device type, what makes one. Each runtime that uses the plug-in makes and disposes its own. */
  readonly devices?: Readonly<Record<string, () => Device>>;
}

/** The identifiers under which a plug-in's parts are bound. Kernels also carry the tag `device`. */
export const bindingOf = {
  function: (name: string) => `opyard/function/${name}`,
  shadowable: (name: string) => `opyard/shadowable/${name}`,
  kernel: (name: string) => `opyard/kernel/${name}`,
  device: (type: string) => `opyard/device/${type}`,
};

/** Functions, kernels and devices that load together. It holds no state, so runtimes can share it. */
export class Plugin extends ContainerModule implements Required<PluginDeclaration> {
  readonly name: string;
  readonly functions: readonly AnyFunction[];
  readonly kernels: readonly Kernel[];
  readonly devices: Readonly<Record<string, () => Device>>;

  constructor({ name, functions = [], kernels = [], devices = {} }: PluginDeclaration) {
    super(({ bind }) => {
      for (const fn of this.functions)
        bind((fn.shadowable ? bindingOf.shadowable : bindingOf.function)(fn.name)).toConstantValue(fn);
      for (const each of this.kernels) {
        bind(bindingOf.kernel(each.function)).toConstantValue(each).whenTagged('device', each.device);
      }
      for (const [type, make] of Object.entries(this.devices)) {
        bind(bindingOf.device(type)).toDynamicValue(make).inSingletonScope();
      }
    });
    this.name = name;
    this.functions = [...functions];
    this.kernels = [...kernels];
    this.devices = { ...devices };
  }
}

/** Bundles Functions, kernels and devices for `createRuntime({ plugins })` or `rt.use`. */
export function definePlugin(declaration: PluginDeclaration): Plugin {
  const { name, functions = [], kernels = [] } = declaration ?? {};
  const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', `definePlugin: ${reason}`);
  if (typeof name !== 'string') throw refuse("a plug-in needs a 'name'.");
  if (!Array.isArray(functions) || !functions.every((fn) => typeof fn?.infer === 'function' && fn.config)) {
    throw refuse(`the 'functions' of '${name}' must be an array of what defineFunction returns.`);
  }
  if (!Array.isArray(kernels) || !kernels.every((each) => typeof each?.function === 'string')) {
    throw refuse(`the 'kernels' of '${name}' must be an array of what kernel() returns.`);
  }
  return new Plugin(declaration);
}
