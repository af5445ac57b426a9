// How a call's arguments reach kernel code.
import { typeOfScalar } from '../dtype/promotion.js';
import { partsOf, type DType } from '../dtype/table.js';
import { known, type CallValues, type Known } from '../tree/known.js';
import type { InputType, Origin } from '../tree/program.js';
import type { Local } from '../tree/tree.js';
import type { Checker } from './checker.js';
import { Scope } from './scope.js';
import { computed, type Computed, type Value } from './values.js';

/** Collects the inputs of a function that starts from the call's arguments. */
export class Entry {
  readonly inputs: Local[] = [];
  readonly origins: Origin[] = [];

  constructor(private readonly checker: Checker) {}

  /** `lengthOf` gives the length that a name or a number in a signature stands for. `first` is the first input's number. */
  arguments(inputs: readonly InputType[], lengthOf?: (axis: string | number) => Known, first = 0): Value[] {
    return inputs.map((input, i) => {
      const index = first + i;
      if (input.as === 'element') return this.element('input', index, input.dtype);
      if (input.as === 'tile')
        return this.#add(this.checker.local(input.dtype, input.axes.map(lengthOf!)), { from: 'input', index });
      if (input.as === 'scalar') {
        const scalar = known(input.type, `input${index}`, 'argument', (call) => call.inputs[index]!.scalar!);
        return { ...scalar, big: input.big === true };
      }
      const perAxis = (key: 'shape' | 'strides', scale: number) =>
        Array.from({ length: input.rank }, (_, axis) =>
          known(
            'weakInt',
            `input${index}.${key}[${axis}]`,
            'config',
            (call) => scale * call.inputs[index]!.layout[key][axis]!,
          ),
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

  element(from: 'input' | 'output', index: number, dtype: DType): Computed {
    return this.#add(this.checker.local(dtype), { from, index });
  }

  position(index: number): Computed {
    return { ...this.#add(this.checker.local('weakInt'), { from: 'position', index }), exact: true, small: true };
  }

  #add(local: Local, origin: Origin): Computed {
    this.inputs.push(local);
    this.origins.push(origin);
    return computed(local);
  }
}

/** The names that a call's `constants` define. */
export function scopeOf(constants: CallValues['constants'] = {}): Scope {
  const scope = new Scope();
  for (const [name, value] of Object.entries(constants)) {
    const constant = known(typeOfScalar(value), name, 'config', (call) => call.constants[name]!);
    scope.define(name, { ...constant, big: typeof value === 'bigint' });
  }
  return scope;
}
