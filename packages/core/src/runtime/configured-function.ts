import { BufferArg, BufferArgs, type Arguments } from '../contract/buffer-args.js';
import type { CallOptions } from '../contract/call-types.js';
import type { AnyFunction } from '../contract/function.js';
import { Tensor } from '../tensor/tensor.js';
import type { Workspace } from './workspace.js';

/** A Function with its config, ready to be called into given outputs: what `rt.create` gives. */
export class ConfiguredFunction {
  readonly name: string;

  /** @internal */
  constructor(
    private readonly workspace: Workspace,
    private readonly target: string | AnyFunction,
    private readonly config: object | undefined,
    private readonly options: CallOptions,
  ) {
    this.name = typeof target === 'string' ? target : target.name;
  }

  /** Validates a call and compiles its kernels, without blocking and without writing to the outputs. */
  async prepareFor(inputs: Arguments, outputs: Arguments): Promise<void> {
    const { dispatcher, executor, defaultDevice } = this.workspace;
    const [args, results] = [BufferArgs.from(inputs), BufferArgs.from(outputs)];
    const resolution = dispatcher.resolve(this.target, args, results, this.config, this.options, defaultDevice);
    const { device } = resolution.place;
    const scope = this.workspace.open(undefined);
    executor.compileOnly = true;
    try {
      const run = () => executor.run(resolution, ...withScratch(scope, args, results), scope);
      if (device.rehearse) device.rehearse(run);
      else run();
    } finally {
      executor.compileOnly = false;
      device.verdicts?.splice(0);
      scope.close();
    }
    await device.compile?.();
  }

  /** Computes the outputs. On a GPU it only enqueues the work. */
  calc(inputs: Arguments, outputs: Arguments): void {
    this.workspace.calc(this.target, inputs, outputs, this.config, this.options);
  }
}

/** The same arguments, with the outputs' storages replaced by scratch ones, since a portable kernel may write. */
function withScratch(scope: Workspace, inputs: BufferArgs, outputs: BufferArgs): [BufferArgs, BufferArgs] {
  const scratch = new Map(
    outputs.args.flatMap((output) => {
      if (!output) return [];
      const { storage, device } = output.tensor;
      return [[storage, scope.zeros([storage.bytes], { dtype: 'uint8', device }).storage] as const];
    }),
  );
  const replace = (arg: BufferArg | null) => {
    const storage = arg?.value instanceof Tensor && scratch.get(arg.value.storage);
    return storage && !arg.sparse ? new BufferArg(new Tensor(scope, storage, arg.layout, false), arg.mode) : arg;
  };
  return [BufferArgs.from(inputs.args.map(replace)), BufferArgs.from(outputs.args.map(replace))];
}
