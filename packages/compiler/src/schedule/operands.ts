// A call's arguments as the operands of a loop nest. Slots number the inputs, then the outputs, then the scratch.
import { partsOf } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { FedRoutine } from '../lower/program.js';
import { cellOf } from '../lower/representation.js';
import type { Layout } from '../shape/layout.js';
import type { Shape } from '../shape/shapes.js';
import { broadcast } from '../shape/views.js';
import { POSITION } from './loop.js';
import type { Operand } from './loop.js';

/** What a schedule knows of an argument. Views of one allocation have the same `allocation`. */
interface CallArgument {
  readonly layout: Layout;
  readonly allocation: unknown;
}

/** The arguments of one call of a primitive. */
export interface Call {
  readonly inputs: readonly CallArgument[];
  readonly outputs: readonly CallArgument[];
}

/** One part of each element of a layout: a complex number's parts are two operands. */
export function operandOf(
  role: Operand['role'],
  slot: number,
  { dtype, offset, strides }: Layout,
  part: number,
): Operand {
  const parts = partsOf(dtype);
  return {
    role,
    slot,
    cell: cellOf(dtype),
    offset: offset * parts + part,
    strides: strides.map((stride) => stride * parts),
    step: 0,
  };
}

/** An operand whose value is the sum of each index times its stride. */
export function positionOperand(role: Operand['role'], strides: readonly number[]): Operand {
  return { role, slot: POSITION, cell: 'int32', offset: 0, strides, step: 0 };
}

/** The operands that feed a routine over `shape`. `positionStrides` defines what a position it asks for counts. */
export function inputOperands(
  { inputs, outputs }: Call,
  routine: FedRoutine,
  shape: Shape,
  positionStrides: (index: number) => number[],
): Operand[] {
  return routine.feeds.map((feed) => {
    if (feed.from === 'position') {
      const strides = positionStrides(feed.index);
      if (shape.some((length, axis) => length * strides[axis]! > 2 ** 31)) {
        throw new OpyardError('LIMIT', 'Kernel code can be given an index only along axes of at most 2^31 elements.');
      }
      return positionOperand('input', strides);
    }
    const arg = (feed.from === 'input' ? inputs : outputs)[feed.index]!;
    // An input that is also an output is reached through the output's slot: a GPU cannot bind a buffer both ways.
    const output = outputs.findIndex(({ allocation }) => allocation === arg.allocation);
    return operandOf(
      'input',
      output < 0 ? feed.index : inputs.length + output,
      broadcast(arg.layout, shape),
      feed.part,
    );
  });
}

/** The operands that take a routine's results. */
export function outputOperands({ inputs, outputs }: Call): Operand[] {
  return outputs.flatMap(({ layout }, i) =>
    Array.from({ length: partsOf(layout.dtype) }, (_, part) => operandOf('output', inputs.length + i, layout, part)),
  );
}
