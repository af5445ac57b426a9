// A call of Reduce or Scan as the loop nest that its levels start from.
import type { FedRoutine, FoldProgram } from '../lower/program.js';
import { rowMajorStrides } from '../shape/layout.js';
import type { Shape } from '../shape/shapes.js';
import type { LoopBackend, Operand } from './loop.js';
import { scheduleMap, type Schedule } from './map-schedule.js';
import { inputOperands, outputOperands, type Call } from './operands.js';
import { Levels, withStrides } from './levels.js';

const levelsFor = ({ inputs, outputs }: Call, program: FoldProgram, commutative: boolean, backend: LoopBackend) =>
  new Levels(program, commutative, backend, inputs.length + outputs.length);

/** The levels of a Reduce over `axes` of `shape`. */
export function scheduleReduce(
  call: Call,
  program: FoldProgram,
  { shape, axes, commutative }: { shape: Shape; axes: readonly number[]; commutative: boolean },
  backend: LoopBackend,
): Schedule {
  const folded = axes.toSorted((a, b) => a - b);
  const kept = [...shape.keys()].filter((axis) => !folded.includes(axis));
  if (call.outputs[0]!.layout.size === 0) return { program, loops: [], scratch: [] };
  if (shape.includes(0)) return scheduleMap(call, { ...program, routine: storedIdentity(program) }, 'empty');

  const pick = (values: Shape, picked: readonly number[]) => picked.map((axis) => values[axis]!);
  const flat = rowMajorStrides(pick(shape, folded));
  const inputs = inputOperands(call, program.load, shape, () =>
    shape.map((_, axis) => flat[folded.indexOf(axis)] ?? 0),
  );
  const order = [...kept, ...folded];
  const extras = inputOperands(call, program.store, call.outputs[0]!.layout.shape, () => []);
  const outputs = [...extras.map((x): Operand => ({ ...x, role: 'carry' })), ...outputOperands(call)].map((x) =>
    x.strides.length > kept.length ? withStrides(x, pick(x.strides, kept)) : x,
  );
  const levels = levelsFor(call, program, commutative, backend);
  levels.reduce(
    { shape: pick(shape, order), operands: inputs.map((x) => withStrides(x, pick(x.strides, order))) },
    kept.length,
    outputs,
  );
  return levels;
}

/** `store(identity())` as one routine. A program's routines never share a register. */
function storedIdentity({ identity, store }: FoldProgram): FedRoutine {
  const handOver = identity!.outputs.map(
    (cell, i) => ({ op: 'compute', to: store.inputs[i]!, opcode: 'copy', args: [cell] }) as const,
  );
  return {
    ...store,
    inputs: store.inputs.slice(handOver.length),
    body: [...identity!.body, ...handOver, ...store.body],
  };
}

/** The levels of a Scan along `axis`. */
export function scheduleScan(
  call: Call,
  program: FoldProgram,
  {
    axis,
    commutative,
    exclusive,
    reverse,
  }: { axis: number; commutative: boolean; exclusive: boolean; reverse: boolean },
  backend: LoopBackend,
): Schedule {
  const { shape } = call.outputs[0]!.layout;
  const inputs = inputOperands(call, program.load, shape, () => shape.map((_, each) => Number(each === axis)));
  const backwards = ({ offset, strides, ...rest }: Operand): Operand => ({
    ...rest,
    offset: offset + (shape[axis]! - 1) * strides[axis]!,
    strides: strides.with(axis, 0 - strides[axis]!),
  });
  const operands = [...inputs, ...outputOperands(call)];
  const levels = levelsFor(call, program, commutative, backend);
  if (!shape.includes(0))
    levels.scan({ shape, operands: reverse ? operands.map(backwards) : operands }, axis, exclusive);
  return levels;
}
