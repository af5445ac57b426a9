import type { ServiceIdentifier } from 'inversify';
import type { Device } from '../device.js';
import type { KernelContext } from '../registry/kernel.js';
import type { Workspace } from '../runtime/workspace.js';
import type { Resolution } from './dispatcher.js';

type Context = KernelContext<object, unknown>;

/** The context of one run of a kernel. Its members are made on demand, since most kernels use one or two. */
export class RunContext implements Context {
  readonly config: object;
  readonly device: Device;
  plan: unknown;
  #scope: Workspace | undefined;

  constructor(
    private readonly resolution: Resolution,
    private readonly caller: Workspace,
  ) {
    this.config = resolution.config;
    this.device = resolution.residence.device;
  }

  /** Owns the temporaries, and puts what has no device of its own on the kernel's. */
  get scope(): Workspace {
    return (this.#scope ??= this.caller.open(this.resolution.residence.type));
  }

  get call(): Context['call'] {
    return this.scope.call.bind(this.scope);
  }
  get calc(): Context['calc'] {
    return (target, inputs, outputs, config) => this.scope.calc(target, inputs, outputs, config);
  }
  get empty(): Context['empty'] {
    return (shape, dtype) => this.scope.zeros(shape, { dtype });
  }
  get tensor(): Context['tensor'] {
    return this.scope.tensor.bind(this.scope);
  }
  get service(): Context['service'] {
    return <Service>(identifier: ServiceIdentifier<Service>) =>
      this.caller.dispatcher.registry.container.get(identifier);
  }

  close(): void {
    this.#scope?.close();
  }
}
