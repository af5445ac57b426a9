import type { Arguments } from '../contract/buffer-args.js';
import type { Call } from '../contract/call-types.js';
import type { AnyFunction } from '../contract/function.js';
import type { Home } from '../tensor/home.js';

/** What a running call needs of the runtime or the scope that it was made through. */
export interface Scope extends Home {
  readonly call: Call;
  calc(target: string | AnyFunction, inputs: Arguments, outputs: Arguments, config?: object): void;
  /** A scope inside this one, in which what has no device of its own goes to `device`. */
  open(device: string | undefined): Scope;
  /** Frees what was made through it. */
  close(): void;
}
