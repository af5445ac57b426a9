import { BuiltCode } from '@opyard/compiler';
import type { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import { MAX_CONFIG_DEPTH, checkConfigSize, isRecord } from '../contract/config.js';
import { Tensor } from '../tensor/tensor.js';

export type { Signature };

/** A place in the trie: the signatures that begin with the same parts. */
class Signature<Value> {
  value: Value | undefined;
  // Most nodes have one child, and a loop repeats its last call, so the last step is tried before the map.
  lastPart: unknown = this;
  lastChild: Signature<Value> | undefined;
  children: Map<unknown, Signature<Value>> | undefined;
}

/** What a signature holds of an argument's layout. */
export const keyOf = ({ sparse, layout }: BufferArg): string => (sparse ? sparse.key : layout.key);

const MAX_NODES = 100_000;
const MAX_VALUES = 8192;
const [OPEN_LIST, OPEN_RECORD, CLOSE, NEGATIVE_ZERO] = [Symbol(), Symbol(), Symbol(), Symbol()];

/**
 * Finds what was resolved for a call, by all that resolution depends on: layouts, modes, which arguments share
 * storage, the kinds of scalars, and the config's content. A trie, so that a warm call builds no key.
 */
export class SignatureCache<Value> {
  #root = new Signature<Value>();
  #nodes = 0;
  #values = 0;
  #configSize = 0;

  clear(): void {
    this.#root = new Signature();
    this.#nodes = this.#values = 0;
  }

  /** Stores what was resolved for a signature. A full cache starts anew, which a steady program soon makes up for. */
  fill(signature: Signature<Value>, value: Value): void {
    signature.value = value;
    if (++this.#values > MAX_VALUES) this.clear();
  }

  find(
    target: unknown,
    inputs: BufferArgs,
    outputs: BufferArgs | undefined,
    config: unknown,
    device: string | undefined,
    kernel: string | undefined,
  ): Signature<Value> {
    if (this.#nodes > MAX_NODES) this.clear();
    let node = this.#step(this.#step(this.#step(this.#root, target), device), kernel);
    const { args } = inputs;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      if (arg?.value instanceof Tensor) node = this.#step(this.#step(node, arg.value.storage.place), keyOf(arg));
      else node = this.#step(this.#step(node, arg?.weak), arg?.dtype);
    }
    if (outputs) {
      node = this.#step(node, OPEN_LIST);
      for (const arg of outputs.args) {
        if (!(arg?.value instanceof Tensor)) {
          node = this.#step(node, arg?.dtype);
          continue;
        }
        node = this.#step(this.#step(this.#step(node, arg.value.storage.place), keyOf(arg)), arg.mode);
        node = this.#sharing(this.#sharing(node, arg.value, inputs, 0), arg.value, outputs, inputs.size);
      }
    }
    node = this.#step(node, CLOSE);
    return config === undefined ? node : this.#config(node, config, 0);
  }

  #sharing(node: Signature<Value>, output: Tensor, { args }: BufferArgs, first: number): Signature<Value> {
    for (let i = 0; i < args.length; i++) {
      const other = args[i]?.value;
      if (other instanceof Tensor && other.sharesStorage(output)) node = this.#step(node, first + i);
    }
    return node;
  }

  #config(node: Signature<Value>, value: unknown, depth: number): Signature<Value> {
    checkConfigSize((this.#configSize = depth === 0 ? 1 : this.#configSize + 1));
    // A function is kernel source, and a new closure with the same text is the same source.
    if (typeof value === 'function') return this.#step(this.#step(node, Function), String(value));
    if (typeof value !== 'object' || value === null)
      return this.#step(node, Object.is(value, -0) ? NEGATIVE_ZERO : value);
    if (value instanceof BuiltCode) return this.#step(node, value);
    if (depth < MAX_CONFIG_DEPTH && Array.isArray(value)) {
      node = this.#step(node, OPEN_LIST);
      for (const item of value) node = this.#config(node, item, depth + 1);
    } else if (depth < MAX_CONFIG_DEPTH && isRecord(value)) {
      node = this.#step(node, OPEN_RECORD);
      for (const key in value) node = this.#config(this.#step(node, key), value[key as keyof object], depth + 1);
    } else {
      // Anything else could change unseen, so its call is resolved afresh.
      return new Signature();
    }
    return this.#step(node, CLOSE);
  }

  #step(node: Signature<Value>, part: unknown): Signature<Value> {
    return node.lastPart === part ? node.lastChild! : this.#branch(node, part);
  }

  #branch(node: Signature<Value>, part: unknown): Signature<Value> {
    if (node.lastChild) node.children ??= new Map([[node.lastPart, node.lastChild]]);
    let child = node.children?.get(part);
    if (!child) {
      child = new Signature();
      node.children?.set(part, child);
      this.#nodes++;
    }
    node.lastPart = part;
    return (node.lastChild = child);
  }
}
