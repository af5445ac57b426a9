import {
  bytesOf,
  operandsWith,
  type FoldLoop,
  type Machine,
  type Opcode,
  type Register,
  type Routine,
} from '@opyard/core';

/** Whether a routine is a chain of such operations on integers, each of which takes all that the one before gave. */
function isOnly({ inputs, body, outputs }: Routine, opcodes: readonly Opcode[]): boolean {
  let values: readonly unknown[] = inputs;
  for (const statement of body) {
    if (statement.op !== 'compute' || !opcodes.includes(statement.opcode)) return false;
    if (statement.args.length !== values.length || !values.every((value) => statement.args.includes(value as Register)))
      return false;
    if (!statement.to.type.includes('int')) return false;
    values = [statement.to];
  }
  return outputs.length === 1 && values.length === 1 && outputs[0] === values[0];
}

function routine(opcode: Opcode, from: readonly Machine[], to: Machine): Routine {
  const inputs = from.map((type, id): Register => ({ kind: 'register', type, id }));
  const result: Register = { kind: 'register', type: to, id: from.length };
  return { inputs, body: [{ op: 'compute', to: result, opcode, args: inputs }], outputs: [result] };
}

/**
 * For a 64-bit sum of 8 or 16-bit integers, the routines that add a few of them in 32 bits, which cannot overflow,
 * and widen only that. Widening each element would take most of the time.
 */
export function narrowSum({ load, combine, accumulator, operands }: FoldLoop) {
  const [input] = operandsWith('input', operands);
  const [wide] = accumulator;
  if (!input || bytesOf(input.cell) > 2 || (wide !== 'int64' && wide !== 'uint64')) return undefined;
  if (!isOnly(load, ['convert', 'bitcast', 'copy']) || !isOnly(combine, ['add', 'copy'])) return undefined;
  // A negative number that passed through uint32 would not keep its sign.
  const narrow = load.inputs[0]!.type;
  if (narrow === 'int32' && load.body.some((each) => 'to' in each && each.to.type === 'uint32')) return undefined;
  return {
    load: routine('copy', [narrow], narrow),
    combine: routine('add', [narrow, narrow], narrow),
    finish: routine('convert', [narrow], wide),
  };
}
