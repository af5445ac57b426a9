import { OpyardError, describeValue, suggestion } from '@opyard/compiler';
import { Container, type ContainerModule } from 'inversify';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import type { Kernel } from '../contract/kernel.js';
import { ourNameFor } from './other-names.js';
import { Plugin, bindingOf } from './plugin.js';

/** What is told of the plug-ins that are handed to the container itself. */
export interface PluginUser {
  use(plugin: Plugin): void;
  unuse(plugin: Plugin): void;
}

/** A container for which loading a plug-in is the same as `rt.use`. Other modules load as in any container. */
class RuntimeContainer extends Container {
  constructor(
    private readonly user: PluginUser,
    parent: Container | undefined,
  ) {
    super(parent ? { parent } : {});
  }

  override load(...modules: ContainerModule[]): void {
    for (const each of modules)
      if (each instanceof Plugin) this.user.use(each);
      else super.load(each);
  }
  override unload(...modules: ContainerModule[]): void {
    for (const each of modules)
      if (each instanceof Plugin) this.user.unuse(each);
      else super.unload(each);
  }
  override async loadAsync(...modules: ContainerModule[]): Promise<void> {
    for (const each of modules)
      if (each instanceof Plugin) this.user.use(each);
      else await super.loadAsync(each);
  }
  override async unloadAsync(...modules: ContainerModule[]): Promise<void> {
    for (const each of modules)
      if (each instanceof Plugin) this.user.unuse(each);
      else await super.unloadAsync(each);
  }
}

const derivedIn = (functions: readonly AnyFunction[]) => functions.flatMap(({ derived }) => derived ?? []);

/** One runtime's Functions, kernels and devices, as bindings in an inversify container. */
export class Registry {
  readonly #container: Container;
  readonly #plugins = new Set<Plugin>();
  /** Binding is slow, so the newest plug-ins wait until one of their names is asked for, or the container is. */
  readonly #unbound: Plugin[] = [];
  #isExposed = false;
  /** The kernels that were registered by name for a shadowable Function. They stay with it when it is shadowed. */
  readonly #forShadowable = new Set<Kernel>();

  constructor(
    user: PluginUser,
    private readonly derivedKernel: (gradient: AnyFunction) => Kernel,
    parent?: Container,
  ) {
    this.#container = new RuntimeContainer(user, parent);
  }

  /** The container, which from now on holds every plug-in's bindings. */
  get container(): Container {
    this.#isExposed = true;
    this.#bindThrough(() => true);
    return this.#container;
  }

  /** Binds the plug-ins that are needed, and those before them, since the order of kernels counts. */
  #bindThrough(isNeeded: (plugin: Plugin) => boolean): void {
    for (const plugin of this.#unbound.splice(0, this.#unbound.findLastIndex(isNeeded) + 1))
      Container.prototype.load.call(this.#container, plugin);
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
    const all = [...this.#plugins].flatMap(({ functions }) => functions);
    const [firm, shadowable] = [false, true].map(
      (wanted) => new Set(all.flatMap((fn) => (Boolean(fn.shadowable) === wanted ? fn.name : []))),
    ) as [Set<string>, Set<string>];
    for (const fn of plugin.functions) {
      const taken = fn.shadowable ? shadowable : firm;
      if (taken.has(fn.name)) throw duplicate(`a Function named ${fn.name}`);
      taken.add(fn.name);
    }
    const names = new Set([
      ...firm,
      ...shadowable,
      ...derivedIn([...all, ...plugin.functions]).map(({ name }) => name),
    ]);
    for (const type of Object.keys(plugin.devices)) {
      if (type === 'any' || this.#container.isCurrentBound(bindingOf.device(type)))
        throw duplicate(`a '${type}' device`);
    }
    const orphan = plugin.kernels.find((each) => !names.has(each.function))?.function;
    if (orphan !== undefined) {
      const reason = `The plug-in '${plugin.name}' has a kernel for '${orphan}', which is not a Function here.`;
      throw new OpyardError('UNKNOWN_FUNCTION', reason + (suggestion(orphan, names) || " List it in 'functions'."));
    }
    this.#unbound.push(plugin);
    this.#bindThrough(({ devices }) => this.#isExposed || Object.keys(devices).length > 0);
    for (const each of plugin.kernels) if (!firm.has(each.function)) this.#forShadowable.add(each);
    this.#plugins.add(plugin);
  }

  unload(plugin: Plugin): void {
    if (!this.#plugins.delete(plugin)) {
      throw new OpyardError('BAD_ARGUMENT', `The plug-in ${describeValue(plugin?.name)} is not in use.`);
    }
    for (const each of plugin.kernels) this.#forShadowable.delete(each);
    this.#bindThrough((each) => each === plugin);
    Container.prototype.unload.call(this.#container, plugin);
  }

  names(): string[] {
    return [
      ...new Set(
        [...this.#plugins].flatMap((plugin) =>
          [...plugin.functions, ...derivedIn(plugin.functions)].map((fn) => fn.name),
        ),
      ),
    ].sort();
  }

  /** The Function of a name or a handle. A shadowed one is found only by its handle. */
  function(target: string | AnyFunction): AnyFunction {
    const name: unknown = typeof target === 'object' ? target?.name : target;
    const bindings = typeof name === 'string' ? [bindingOf.function(name), bindingOf.shadowable(name)] : [];
    this.#bindThrough(({ functions }) => functions.some((fn) => fn.name === name));
    const found = bindings
      .filter((each) => this.#container.isCurrentBound(each))
      .map((each) => this.#container.get<AnyFunction>(each));
    if (typeof name === 'string' && name.endsWith('Grad')) {
      // A derived gradient ranks just under the declared Functions of its forward Function's kind.
      const rank = ({ derivedFrom, shadowable }: AnyFunction) =>
        derivedFrom ? (derivedFrom.shadowable ? 3 : 1) : shadowable ? 2 : 0;
      found.push(
        ...derivedIn([...this.#plugins].flatMap(({ functions }) => functions)).filter((each) => each.name === name),
      );
      found.sort((a, b) => rank(a) - rank(b));
    }
    const fn = typeof target === 'string' ? found[0] : found.find((each) => each === target);
    if (fn) return fn;
    if (found.length > 0)
      throw new OpyardError(
        'UNKNOWN_FUNCTION',
        `This runtime's ${String(name)} is not the one that this handle declares.`,
      );
    const [names, ours] = [this.names(), ourNameFor(String(name))];
    const hint = ours && names.includes(ours) ? ` Did you mean '${ours}'?` : suggestion(String(name), names);
    throw new OpyardError(
      'UNKNOWN_FUNCTION',
      `There is no Function named ${describeValue(name)}.${hint || ' rt.functions() lists them.'}`,
    );
  }

  /** One of the gradients that a Function names. A shadowed Function keeps its own. */
  gradient(forward: AnyFunction, name: string): AnyFunction {
    const own = this.#pluginOf(forward)?.functions.find((each) => each.name === name);
    return forward.derived ?? own ?? this.function(name);
  }

  /** Whether a Function has a gradient with kernels that are not derived. */
  hasWrittenGradient({ gradient, derived }: AnyFunction): boolean {
    return derived ? this.#registered(derived, 'any').length > 0 : gradient !== undefined;
  }

  /** The portable kernels that came in one plug-in with their Function. */
  ownKernels(fn: AnyFunction): Kernel[] {
    const own = this.#pluginOf(fn)?.kernels ?? [];
    return this.kernels(fn, 'any').filter((each) => own.includes(each));
  }

  #pluginOf(fn: AnyFunction): Plugin | undefined {
    return [...this.#plugins].find(({ functions }) => functions.includes(fn));
  }

  /** A Function's kernels for one device type, or the portable ones for 'any', oldest first. */
  kernels(fn: AnyFunction, device: string): Kernel[] {
    const registered = this.#registered(fn, device);
    // A portable kernel that takes every call leaves none for the derived one.
    const derives = fn.derivedFrom && device === 'any' && registered.every((each) => each.accepts !== undefined);
    return derives ? [this.derivedKernel(fn), ...registered] : registered;
  }

  #registered(fn: AnyFunction, device: string): Kernel[] {
    const { name, shadowable = false } = fn;
    const tag = { key: 'device', value: device };
    this.#bindThrough(({ kernels }) => kernels.some((each) => each.function === name));
    // inversify 8.3 adds a later binding to every lookup that it has cached, whatever the tag.
    return this.#container
      .getAll<Kernel>(bindingOf.kernel(name), { tag, optional: true })
      .filter(
        (each) =>
          each.device === device &&
          (each.shadowable !== undefined || this.#forShadowable.has(each)) === shadowable &&
          (each.shadowable ?? fn) === fn,
      );
  }

  device(type: string): Device {
    return this.#container.get(bindingOf.device(type));
  }
}
