import { OpyardError, describeValue, suggestion } from '@opyard/compiler';
import { Container } from 'inversify';
import type { Device } from '../device.js';
import type { AnyFunction } from './function.js';
import type { Kernel } from './kernel.js';
import { Plugin, bindingOf } from './plugin.js';

/** One runtime's Functions, kernels and devices, as bindings in an inversify container. */
export class Registry {
  readonly container: Container;
  readonly #plugins = new Set<Plugin>();

  constructor(parent?: Container) {
    this.container = new Container(parent ? { parent } : {});
  }

  /** Loads a plug-in, whole or not at all. */
  load(plugin: Plugin): void {
    if (!(plugin instanceof Plugin)) {
      const foreign = Array.isArray((plugin as Partial<Plugin> | undefined)?.kernels) && 'load' in plugin;
      const reason = foreign
        ? 'This plug-in was made by another copy of opyard. Have it list opyard as a peer dependency, or use the opyard of its own folder.'
        : `A plug-in is what definePlugin returns, not ${describeValue(plugin)}.`;
      throw new OpyardError('BAD_ARGUMENT', reason);
    }
    const duplicate = (what: string) =>
      new OpyardError('DUPLICATE', `The plug-in '${plugin.name}' cannot load: ${what} is already registered.`);
    if (this.#plugins.has(plugin)) throw duplicate('it');
    const names = new Set(this.names());
    for (const { name } of plugin.functions) {
      if (names.has(name)) throw duplicate(`a Function named ${name}`);
      names.add(name);
    }
    for (const type of Object.keys(plugin.devices)) {
      if (type === 'any' || this.container.isCurrentBound(bindingOf.device(type)))
        throw duplicate(`a '${type}' device`);
    }
    const orphan = plugin.kernels.find((each) => !names.has(each.function))?.function;
    if (orphan !== undefined) {
      const reason = `The plug-in '${plugin.name}' has a kernel for '${orphan}', which is not a Function here.`;
      throw new OpyardError('UNKNOWN_FUNCTION', reason + (suggestion(orphan, names) || " List it in 'functions'."));
    }
    this.container.load(plugin);
    this.#plugins.add(plugin);
  }

  unload(plugin: Plugin): void {
    if (!this.#plugins.delete(plugin)) {
      throw new OpyardError('BAD_ARGUMENT', `The plug-in ${describeValue(plugin?.name)} is not in use.`);
    }
    this.container.unload(plugin);
  }

  names(): string[] {
    return [...this.#plugins].flatMap((plugin) => plugin.functions.map((fn) => fn.name)).sort();
  }

  function(name: string): AnyFunction {
    if (typeof name === 'string' && this.container.isCurrentBound(bindingOf.function(name))) {
      return this.container.get(bindingOf.function(name));
    }
    const hint = suggestion(String(name), this.names()) || ' rt.functions() lists them.';
    throw new OpyardError('UNKNOWN_FUNCTION', `There is no Function named ${describeValue(name)}.${hint}`);
  }

  /** A Function's kernels for one device type, or the portable ones for 'any', oldest first. */
  kernels(name: string, device: string): Kernel[] {
    const tag = { key: 'device', value: device };
    // inversify 8.3 adds a later binding to every lookup that it has cached, whatever the tag.
    return this.container
      .getAll<Kernel>(bindingOf.kernel(name), { tag, optional: true })
      .filter((each) => each.device === device);
  }

  device(type: string): Device {
    return this.container.get(bindingOf.device(type));
  }
}
