import { OpyardError, Tensor, describeValue, formatSpec, suggestion, type DType } from '@opyard/core';
import type { Graph } from './graph/graph.js';
import { Runner } from './run/runner.js';
import type { Setting } from './run/stage.js';
import { copyOf, release, retained, tensorOf, valueOf, type Value } from './run/value.js';

/** An input or an output of a model. */
export interface OnnxValueInfo {
  readonly name: string;
  /** Undefined only for an output whose type the file leaves out. */
  readonly dtype: DType | undefined;
  /** A symbolic length is its name, and one with no name is null. Undefined if the file gives no rank. */
  readonly shape: readonly (number | string | null)[] | undefined;
}

/** What a model takes and gives. */
export type Signature = Pick<OnnxModel, 'inputs' | 'outputs'>;

function checkInput({ name, dtype, shape }: OnnxValueInfo, tensor: unknown, device: string): Tensor {
  if (!(tensor instanceof Tensor))
    throw new OpyardError('BAD_ARGUMENT', `The input '${name}' must be a tensor, not ${describeValue(tensor)}.`);
  if (tensor.disposed) throw new OpyardError('DISPOSED', `The input '${name}' has been disposed.`);
  if (tensor.device !== device) {
    const reason = `The input '${name}' is on the ${tensor.device}, but the model is on the ${device}.`;
    throw new OpyardError('DEVICE_MISMATCH', `${reason} Move it with .to('${device}').`);
  }
  const wanted = `${dtype}${shape ? `[${shape.map((length) => length ?? '?').join(',')}]` : ''}`;
  const reason = `The input '${name}' must be ${wanted}, but is ${formatSpec(tensor)}.`;
  if (tensor.dtype !== dtype) throw new OpyardError('DTYPE_MISMATCH', reason);
  const fits = (length: unknown, axis: number) => typeof length !== 'number' || length === tensor.shape[axis];
  if (shape && (shape.length !== tensor.shape.length || !shape.every(fits)))
    throw new OpyardError('SHAPE_MISMATCH', reason);
  return tensor;
}

/** A loaded model, with its weights on one device. `loadOnnx` makes one. */
export class OnnxModel implements Disposable {
  readonly inputs: readonly OnnxValueInfo[];
  readonly outputs: readonly OnnxValueInfo[];
  readonly device: string;
  readonly #setting: Setting;
  readonly #graph: Graph;
  readonly #runner: Runner;
  /** The end of the last run that was asked for. */
  #queue: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(setting: Setting, graph: Graph, { inputs, outputs }: Signature, cache: number) {
    [this.inputs, this.outputs, this.device] = [inputs, outputs, setting.device];
    [this.#setting, this.#graph, this.#runner] = [setting, graph, new Runner(setting, cache)];
  }

  /** The outputs by name, in new tensors that the caller owns. Write to no input until it resolves. Runs take turns. */
  async run(inputs: Readonly<Record<string, Tensor>> = {}): Promise<Record<string, Tensor>> {
    this.#runner.checkOpen();
    const values = this.#check(inputs).map((tensor) => retained(valueOf(tensor)));
    const turn = this.#queue.then(() => this.#run(values)).finally(() => release(values));
    this.#queue = turn.catch(() => {});
    return turn;
  }

  /** Frees the weights and the recordings. A run under way rejects with `DISPOSED`. Safe to repeat. */
  dispose(): void {
    this.#runner.dispose();
  }
  [Symbol.dispose](): void {
    this.dispose();
  }

  #check(given: Readonly<Record<string, Tensor>>): Tensor[] {
    const names = this.inputs.map(({ name }) => name);
    const takes = `It takes ${names.map((name) => `'${name}'`).join(', ') || 'none'}.`;
    if (typeof given !== 'object' || given === null || given instanceof Tensor || Array.isArray(given))
      throw new OpyardError('BAD_ARGUMENT', `A model's inputs come in an object, by name. ${takes}`);
    const stray = Object.keys(given).find((name) => !names.includes(name));
    if (stray !== undefined)
      throw new OpyardError('BAD_ARGUMENT', `The model has no input '${stray}'. ${takes}${suggestion(stray, names)}`);
    const missing = names.find((name) => !Object.hasOwn(given, name));
    if (missing !== undefined) throw new OpyardError('BAD_ARGUMENT', `The input '${missing}' is missing. ${takes}`);
    return this.inputs.map((input) => checkInput(input, given[input.name], this.device));
  }

  async #run(inputs: readonly Value[]): Promise<Record<string, Tensor>> {
    const { rt, device, constants } = this.#setting;
    const results = await this.#runner.run(this.#graph, inputs);
    // An output may be an input, a weight or another output. The caller gets memory that nothing else sees.
    const others = [...inputs, ...constants.values()].flatMap(({ tensor }) => tensor ?? []);
    const own = (value: Value) => {
      const { tensor } = value;
      if (!tensor) return tensorOf(rt, value, device);
      const isShared = !tensor.layout.contiguous || others.some((other) => other.sharesStorage(tensor));
      others.push(tensor);
      return isShared ? copyOf(rt, tensor) : tensor.retain();
    };
    try {
      const named = new Map(this.outputs.map(({ name }, i) => [name, results[i]!]));
      return Object.fromEntries(Array.from(named, ([name, value]) => [name, own(value)]));
    } finally {
      release(results);
    }
  }
}
