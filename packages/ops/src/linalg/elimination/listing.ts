import type { DType } from '@opyard/core';

/** The numbers from 0 to before `length`. */
export const range = (length: number): number[] => [...Array(length).keys()];

/** Kernel code that is being written out for matrices of one size. Each value is a constant of its own. */
export class Listing {
  readonly #lines: string[] = [];

  constructor(
    readonly size: number,
    readonly dtype: DType,
  ) {}

  get text(): string {
    return this.#lines.join('\n');
  }

  /** The name of a new value. */
  let(expression: string): string {
    const name = `v${this.#lines.length}`;
    this.#lines.push(`const ${name} = ${expression};`);
    return name;
  }

  /** An entry of an input. */
  read(input: string, ...index: number[]): string {
    return this.let(`${this.dtype}(${input}.at(${index.join(', ')}))`);
  }
}
