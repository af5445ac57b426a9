import type { Local } from '../tree/tree.js';
import type { Builtin } from './builtins.js';
import type { Value, ValueType } from './values.js';

/** A name that is assigned to. `site` identifies it across the rounds that work out its type. */
export interface Variable {
  readonly kind: 'variable';
  readonly site: string;
  readonly type: ValueType;
  readonly locals: readonly Local[];
  /** How many assignments, to all of it and to a part, have been checked so far. */
  readonly changes: { whole: number; part: number };
  /** Set for a loop's counter while the body is checked. */
  locked?: boolean;
}

/** A function of the compiler's own that only the library sees. */
export interface Intrinsic {
  readonly kind: 'intrinsic';
  readonly call: Builtin;
}

/** The names that a block of kernel code declares. */
export class Scope {
  readonly #names = new Map<string, Value | Variable>();

  constructor(private readonly parent?: Scope) {}

  define(name: string, meaning: Value | Variable): void {
    this.#names.set(name, meaning);
  }

  /** Whether the name is this block's own. */
  declares(name: string): boolean {
    return this.#names.has(name);
  }

  find(name: string): Value | Variable | Intrinsic | undefined {
    return this.#names.get(name) ?? this.parent?.find(name);
  }

  names(): string[] {
    return [...this.#names.keys(), ...(this.parent?.names() ?? [])];
  }
}
