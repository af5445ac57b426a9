import type { ServiceIdentifier } from 'inversify';
import { BufferArgs } from '../contract/buffer-args.js';
import type { Device } from '../contract/device.js';
import type { KernelContext } from '../contract/kernel.js';
import type { Executor } from './executor.js';
import type { Resolution } from './resolution.js';
import type { Scope } from './scope.js';

type Context = KernelContext<object, unknown>;

/** The context of one run of a kernel. Its members are made on demand, since most kernels use one or two. */
export class RunContext implements Context {
  readonly config: object;
  readonly device: Device;
  plan: unknown;
  readonly #launch: Resolution;
  readonly #caller: Scope;
  readonly #executor: Executor;
  #scope: Scope | undefined;

  constructor(launch: Resolution, caller: Scope, executor: Executor) {
    this.#launch = launch;
    this.#caller = caller;
    this.#executor = executor;
    this.config = launch.config;
    this.device = launch.place.device;
  }

  /** Owns the temporaries, and puts what has no device of its own on the kernel's. */
  get scope(): Scope {
    return (this.#scope ??= this.#caller.open(this.#launch.place.type));
  }

  get call(): Context['call'] {
    return this.scope.call.bind(this.scope);
  }
  get calc(): Context['calc'] {
    return (target, inputs, outputs, config) => {
      const args = BufferArgs.from(inputs);
      const results = BufferArgs.from(outputs);
      const call = this.#executor.dispatcher.resolve(target, args, results, config, undefined, this.#launch.place.type);
      this.#executor.run(call, args, results, this.#caller);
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
      this.#executor.dispatcher.registry.container.get(identifier);
  }

  /** Takes on what the device gives its own kernels, and the kernel's plan for these arguments. */
  prepare(inputs: BufferArgs, outputs: BufferArgs): void {
    const launch = this.#launch;
    const { kernel } = launch;
    const { args } = inputs;
    for (let i = 0; i < args.length; i++) if (args[i]?.isScalar) args[i]!.executor = this.#executor;
    if (kernel.device !== 'any' && this.device.context) Object.assign(this, this.device.context(inputs));
    if (kernel.plan) this.plan = (launch.planned ??= { plan: kernel.plan(inputs, outputs, this) }).plan;
  }

  close(): void {
    this.#scope?.close();
  }
}
