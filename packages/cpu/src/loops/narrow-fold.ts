// The sum, the minimum and the maximum of 8 and 16-bit integers. A routine takes four cells at a time, in 32 bits each;
// these take sixteen, in as few bits as will do, and widen only what a few such vectors come to.
import { bytesOf, machineOfCell, operandsWith } from '@opyard/core';
import type { FoldLoop, Machine, Opcode, Routine, Term } from '@opyard/core';
import { load, op, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';
import { walkOf, type Axis } from './cursor.js';
import { inLocals, type Lanes } from './lanes.js';
import { compute } from './operations.js';

/** A fold of at most 128 cells in each of sixteen lanes. */
export interface NarrowFold {
  /** How many times sixteen cells fill a cache line. */
  readonly perLine: number;
  /** The `index`th sixteen cells from an address. */
  load(address: Expr, index?: number): Local[];
  combine(a: Lanes, b: Lanes): Lanes;
  /** Four accumulators of four lanes each. */
  widen(value: Lanes): Lanes[];
}

/** Whether a routine is a chain of such operations on integers, each of which takes all that the one before gave. */
function isOnly({ inputs, body, outputs }: Routine, opcodes: readonly Opcode[]): boolean {
  let values: readonly Term[] = inputs;
  for (const statement of body) {
    if (statement.op !== 'compute' || !opcodes.includes(statement.opcode)) return false;
    const { args, to } = statement;
    if (args.length !== values.length || !values.every((value) => args.includes(value))) return false;
    // A negative number would not survive uint32.
    if (!to.type.includes('int') || (to.type === 'uint32' && inputs[0]!.type === 'int32')) return false;
    values = [to];
  }
  return outputs.length === 1 && values.length === 1 && outputs[0] === values[0];
}

/** The faster way, if a reduction is one of these and its input is dense along `axis`. */
export function narrowFold(fn: FunctionBuilder, loop: FoldLoop, axis: Axis): NarrowFold | undefined {
  const [input] = operandsWith('input', loop.operands);
  if (loop.kind !== 'reduce' || !input || bytesOf(input.cell) > 2 || walkOf(input, axis) !== 'dense') return undefined;
  const opcode = (['add', 'min', 'max'] as const).find((each) => isOnly(loop.combine, [each, 'copy']));
  if (!opcode || !isOnly(loop.load, ['convert', 'bitcast', 'copy'])) return undefined;
  const [narrow, wide] = [machineOfCell(input.cell), loop.combine.inputs[0]!.type] as [Machine, Machine];
  if (opcode !== 'add' && narrow !== wide) return undefined;

  const [bytes, sign] = [bytesOf(input.cell), narrow === 'int32' ? 's' : 'u'];
  const laneBytes = opcode === 'add' ? 2 * bytes : bytes;
  const shapeOf = (width: number) => `i${8 * width}x${16 / width}`;
  const loader = (opcode === 'add' ? `v128.load${8 * bytes}x${8 / bytes}_${sign}` : 'v128.load') as Instruction;
  const combiner = `${shapeOf(laneBytes)}.${opcode === 'add' ? opcode : `${opcode}_${sign}`}` as Instruction;
  const extended = (vectors: Lanes, width: number): Lanes => {
    if (width === 4) return vectors;
    const half = (vector: Expr, which: string) =>
      fn.let(op(`${shapeOf(2 * width)}.extend_${which}_${shapeOf(width)}_${sign}` as Instruction, vector));
    return extended(
      vectors.flatMap((vector) => [half(vector, 'low'), half(vector, 'high')]),
      2 * width,
    );
  };
  return {
    perLine: 4 / bytes,
    load: (address, index = 0) =>
      Array.from({ length: laneBytes }, (_, i) => fn.let(load(loader, address, 16 * bytes * (index + i / laneBytes)))),
    combine: (a, b) => a.map((each, i) => op(combiner, each, b[i]!)),
    widen: (value) =>
      extended(inLocals(fn, value), laneBytes).map((vector) =>
        compute(fn, 'convert', wide, [{ type: narrow, lanes: [vector] }]),
      ),
  };
}
