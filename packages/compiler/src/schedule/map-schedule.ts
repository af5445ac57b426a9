import { partsOf } from '../dtype/table.js';
import { statementsOf } from '../ir/ir.js';
import type { ElementwiseProgram, Program } from '../lower/program.js';
import type { Shape } from '../shape/shapes.js';
import type { Lookup, Loop, TeamLoop } from './loop.js';
import { extentOf, simplify } from './nest.js';
import { inputOperands, operandOf, outputOperands, type Call } from './operands.js';

/** The loops that one call of a primitive runs, in order, and the bytes of each scratch slot that they need. */
export interface Schedule {
  readonly program: Program;
  readonly loops: readonly (Loop | TeamLoop)[];
  readonly scratch: readonly number[];
}

/** A Map or a Generate is one loop over its outputs' shape. */
export function scheduleMap(call: Call, program: ElementwiseProgram, variant = 'map'): Schedule {
  const { routine } = program;
  const shape: Shape = call.outputs[0]!.layout.shape;
  const unit = (index: number) => shape.map((_, axis) => Number(axis === index));
  const operands = [...inputOperands(call, routine, shape, unit), ...outputOperands(call)];
  const read = new Set(
    statementsOf(routine.body).flatMap((statement) => (statement.op === 'read' ? statement.input : [])),
  );
  const lookups = Array.from(read, (input): Lookup => {
    const { layout } = call.inputs[input]!;
    const { cell, offset, strides } = operandOf('input', input, layout, 0);
    const [low, high] = layout.size > 0 ? extentOf(offset, layout.shape, strides) : [0, 0];
    return { input, slot: input, cell, offset, extent: [low, high + partsOf(layout.dtype) - 1] };
  });
  const loop: Loop = { kind: 'map', key: `${program.id} ${variant}`, program, routine, lookups, shape, operands };
  return { program, loops: shape.includes(0) ? [] : [simplify(loop, 'output')], scratch: [] };
}
