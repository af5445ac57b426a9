import { BufferArg, BufferArgs, type Arguments } from '../dispatch/buffer-args.js';
import type { CallOptions } from '../dispatch/dispatcher.js';
import { Tensor } from '../tensor/tensor.js';
import type { Workspace } from './workspace.js';

/** A Function with its config, ready to be called into given outputs: what `rt.create` gives. */
export class ConfiguredFunction {
  /** @internal */
  constructor(
    private readonly workspace: Workspace,
    readonly name: string,
    private readonly config: object | undefined,
    private readonly options: CallOptions,
  ) {}

  /** Validates a call and compiles its kernels, without blocking and without writing to the outputs. */
  async prepareFor(inputs: Arguments, outputs: Arguments): Promise<void> {
    const { dispatcher, executor, defaultDevice } = this.workspace;
    const [args, results] = [BufferArgs.from(inputs), BufferArgs.from(outputs)];
    const resolution = dispatcher.resolve(this.name, args, results, this.config, this.options, defaultDevice);
    const { device } = resolution.residence;
    const scope = this.workspace.open(undefined);
    executor.rehearsing = true;
    try {
      const run = () => executor.run(resolution, ...standIns(scope, args, results), scope);
      if (device.rehearse) device.rehearse(run);
      else run();
    } finally {
      executor.rehearsing = false;
      device.verdicts?.splice(0);
      scope.close();
    }
    await device.compile?.();
  }

  /** Computes the outputs. On a GPU it only enqueues the work. */
  calc(inputs: Arguments, outputs: Arguments): void {
    this.workspace.calc(this.name, inputs, outputs, this.config, this.options);
  }
}

/** The same arguments, with the outputs' storages replaced by scratch ones, since a portable kernel may write. */
function standIns(scope: Workspace, inputs: BufferArgs, outputs: BufferArgs): [BufferArgs, BufferArgs] {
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
