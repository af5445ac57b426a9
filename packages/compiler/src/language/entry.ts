// How a call's arguments reach kernel code.
import type { WeakType } from '../dtype/promotion.js';
import { partsOf, type DType } from '../dtype/table.js';
import type { Pass } from './compilation.js';
import { convert } from './conversion.js';
import { machineOfCell, type Cell, type Register, type Routine, type Term } from './ir.js';
import { cellOf, decode } from './representation.js';
import { computed, known, type Value } from './values.js';

/** How code sees an input: one element at a time, as a whole tensor, or as a scalar that is the same throughout. */
export type InputType =
  | { readonly as: 'element'; readonly dtype: DType }
  | { readonly as: 'tensor'; readonly dtype: DType; readonly rank: number }
  | { readonly as: 'scalar'; readonly type: WeakType | 'bool' };

/** What one input of a routine is fed with: a part of an element, or the position along an axis. */
export type Feed =
  | { readonly from: 'input' | 'output'; readonly index: number; readonly part: number }
  | { readonly from: 'position'; readonly index: number };

/** A routine that starts from the call's arguments. It lists only those that it reads. */
export interface FedRoutine extends Routine {
  readonly feeds: readonly Feed[];
}

/** Collects the inputs of a routine that starts from the call's arguments. */
export class Entry {
  readonly #fed = new Map<Register, Feed>();

  constructor(private readonly pass: Pass) {}

  arguments(inputs: readonly InputType[]): Value[] {
    return inputs.map((input, index) => {
      if (input.as === 'element') return this.element('input', index, input.dtype);
      if (input.as === 'scalar') return known(input.type, (call) => call.inputs[index]!.scalar!);
      const perAxis = (key: 'shape' | 'strides', scale: number) =>
        Array.from({ length: input.rank }, (_, axis) =>
          known('weakInt', (call) => scale * call.inputs[index]!.layout[key][axis]!),
        );
      const { dtype } = input;
      return {
        kind: 'tensor',
        input: index,
        dtype,
        shape: perAxis('shape', 1),
        strides: perAxis('strides', partsOf(dtype)),
      };
    });
  }

  element(from: 'input' | 'output', index: number, dtype: DType) {
    const cells = Array.from({ length: partsOf(dtype) }, (_, part) => this.#feed(cellOf(dtype), { from, index, part }));
    return computed(dtype, ...cells.map((cell) => decode(this.pass.builder, cell, dtype)));
  }

  position(index: number): Value {
    const position = computed('int32', this.#feed('int32', { from: 'position', index }));
    return { ...convert(this.pass, position, 'weakInt'), exact: true };
  }

  finish(results: readonly Term[]): FedRoutine {
    const { body, outputs, live } = this.pass.finish(results);
    const inputs = [...this.#fed.keys()].filter((register) => live.has(register));
    return { inputs, body, outputs, feeds: inputs.map((register) => this.#fed.get(register)!) };
  }

  #feed(cell: Cell, feed: Feed): Register {
    const register = this.pass.builder.register(machineOfCell(cell));
    this.#fed.set(register, feed);
    return register;
  }
}
