import type { ServiceIdentifier } from 'inversify';
import type { Device } from '../device.js';
import type { KernelContext } from '../registry/kernel.js';
import type { Workspace } from '../runtime/workspace.js';
import { BufferArgs } from './buffer-args.js';
import type { Resolution } from './dispatcher.js';

type Context = KernelContext<object, unknown>;

/** The context of one run of a kernel. Its members are made on demand, since most kernels use one or two. */
export class RunContext implements Context {
  readonly config: object;
  readonly device: Device;
  plan: unknown;
  readonly #resolution: Resolution;
  readonly #caller: Workspace;
  #scope: Workspace | undefined;
  #inputs: BufferArgs | undefined;
  #outputs: BufferArgs | undefined;
  #count = 0;

  constructor(resolution: Resolution, caller: Workspace) {
    this.#resolution = resolution;
    this.#caller = caller;
    this.config = resolution.config;
    this.device = resolution.residence.device;
  }

  /** Owns the temporaries, and puts what has no device of its own on the kernel's. */
  get scope(): Workspace {
    return (this.#scope ??= this.#caller.open(this.#resolution.residence.type));
  }

  get call(): Context['call'] {
    return this.scope.call.bind(this.scope);
  }
  get calc(): Context['calc'] {
    return (target, inputs, outputs, config) => {
      const { dispatcher, executor } = this.#caller;
      const args = BufferArgs.from(inputs);
      const results = BufferArgs.from(outputs);
      const own = this.#resolution;
      const handsOn = args === this.#inputs && results === this.#outputs && args.size + results.size === this.#count;
      const next = handsOn
        ? dispatcher.forward(own, target, args, results, config)
        : dispatcher.resolve(target, args, results, config, undefined, own.residence.type);
      executor.run(next, args, results, this.#caller);
      if (handsOn && own.kernel.forwards && !own.staging) own.shortcut = { ...(next.shortcut ?? next), fn: own.fn };
    };
  }
  get empty(): Context['empty'] {
    return (shape, dtype) => this.scope.zeros(shape, { dtype });
  }
  get tensor(): Context['tensor'] {
    return this.scope.tensor.bind(this.scope);
  }
  get service(): Context['service'] {
    return <Service>(identifier: ServiceIdentifier<Service>) =>
      this.#caller.dispatcher.registry.container.get(identifier);
  }

  /** Notes the kernel's own arguments, whose signature is known when it hands them on. */
  receive(inputs: BufferArgs, outputs: BufferArgs): void {
    this.#inputs = inputs;
    this.#outputs = outputs;
    this.#count = inputs.size + outputs.size;
  }

  close(): void {
    this.#scope?.close();
  }
}
