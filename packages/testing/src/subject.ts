import { argumentName, definePlugin } from '@opyard/core';
import type { AnyFunction, CallTarget, Kernel, Runtime, TensorSpec } from '@opyard/core';
import type { Input } from './values.js';

/** One kernel on one device. */
export interface Runner {
  readonly kernel: Kernel;
  readonly device: string;
  /** The name that selects this very kernel. */
  readonly pin: string;
}

/** A case without the values of its tensors. */
export interface Specs {
  readonly inputs: readonly (TensorSpec | Input)[];
  readonly config: object;
}

/** Kernels that a check has registered a second time. A check that runs meanwhile passes over them. */
const aliases = new WeakSet<Kernel>();
let aliasCount = 0;

/** A Function under test, with each of its kernels on each device. */
export class Subject implements Disposable {
  readonly fn: AnyFunction;
  /** Portable kernels first, then older ones: the first that takes a call is the reference for the others. */
  readonly runners: readonly Runner[];
  /** How often each runner has run. */
  readonly runs = new Map<Runner, number>();
  readonly #cleanup: (() => void) | undefined;

  constructor(
    readonly rt: Runtime,
    target: CallTarget,
    readonly devices: readonly string[],
  ) {
    const fn = (this.fn = rt.dispatcher.function(target));
    const kernelsOf = (type: string) =>
      rt.dispatcher.registry.kernels(fn, type).filter((kernel) => !aliases.has(kernel));
    const all = ['any', ...devices].flatMap(kernelsOf);
    // A call pins a kernel by name, so one that shares its name, as an override may, gets a copy under another.
    const shared = (kernel: Kernel) =>
      all.some(
        (other) =>
          other !== kernel &&
          other.name === kernel.name &&
          (other.device === kernel.device || other.device === 'any' || kernel.device === 'any'),
      );
    const copies = new Map(
      all.filter(shared).map((each) => [each, { ...each, name: `${each.name} #${++aliasCount}`, priority: -1e9 }]),
    );
    this.runners = all.flatMap((kernel) =>
      (kernel.device === 'any' ? devices : [kernel.device]).map((device) => ({
        kernel,
        device,
        pin: (copies.get(kernel) ?? kernel).name,
      })),
    );
    if (copies.size === 0) return;
    for (const copy of copies.values()) aliases.add(copy);
    const plugin = definePlugin({ name: `opyard/testing #${aliasCount}`, kernels: [...copies.values()] });
    rt.use(plugin);
    this.#cleanup = () => rt.unuse(plugin);
  }

  /** The outputs of a call, or undefined if the declaration refuses it. */
  outputsOf({ inputs, config }: Specs): TensorSpec[] | undefined {
    try {
      return this.rt.infer(this.fn, inputs, config);
    } catch {
      return undefined;
    }
  }

  /** Whether a kernel takes a call. It needs no values, so it is far quicker than a run. */
  accepts({ device, pin }: Runner, { inputs, config }: Specs): boolean {
    const args = inputs.map((input) => {
      if (typeof input !== 'object' || input === null) return input;
      return 'options' in input
        ? this.rt.sparse({ ...input.options(), device })
        : this.rt.zeros(input.shape, { dtype: input.dtype, device });
    });
    try {
      this.rt.explain(this.fn, args, config, { kernel: pin, device });
      return true;
    } catch {
      return false;
    } finally {
      for (const arg of args) if (typeof arg === 'object') arg?.dispose();
    }
  }

  /** The name of an argument, for a message. */
  nameOf(side: 'inputs' | 'outputs', index: number): string {
    return argumentName(this.fn[side], index);
  }

  [Symbol.dispose](): void {
    this.#cleanup?.();
  }
}

/** A runner as a message names it. */
export const formatRunner = ({ kernel, device }: Runner): string => `kernel '${kernel.name}' on ${device}`;
