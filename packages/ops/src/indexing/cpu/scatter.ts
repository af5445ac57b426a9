import { bytesOf, kernel, kindOf, realOf, type ConfigOutput, type DType } from '@opyard/core';
import { add, addressOf, isInstruction, less, load, mul, op, prepare, sub } from '@opyard/cpu';
import type { CpuDevice, Expr, FunctionBuilder, Instruction } from '@opyard/cpu';
import { around, positionsOf } from '../indices.js';
import { Scatter, updatesOf } from '../scatter.js';
import { ROW_WORK, moveRow, rowBytesOf, rowKindOf, type RowKind } from './rows.js';

type Combine = ConfigOutput<typeof Scatter.config>['combine'];

/** With shorter rows, reading every index costs a thread about as much as the updates that it spares the others. */
const SHARED_ROW_BYTES = 32;

/** The one SIMD instruction that combines elements of a dtype, if there is one. */
function instructionOf(dtype: DType, combine: Combine): Instruction | undefined {
  const [kind, bytes] = [kindOf(dtype), bytesOf(realOf(dtype))];
  if (kind === 'bool') return combine === 'min' ? 'v128.and' : 'v128.or';
  if (kind === 'complex' && combine !== 'add') return undefined;
  const float = kind === 'float' || kind === 'complex';
  const sign = float || combine === 'add' ? '' : kind === 'int' ? '_s' : '_u';
  const name = `${float ? 'f' : 'i'}${8 * bytes}x${16 / bytes}.${combine}${sign}`;
  return isInstruction(name) ? name : undefined;
}

/** A task owns a range of the positions of one outer index, and applies their updates in order. */
function emitScatter(
  fn: FunctionBuilder,
  { kind, combine }: { kind: RowKind; combine: Instruction | undefined },
): void {
  const [rowBytes, count, share] = [rowBytesOf(fn, kind), fn.word('count'), fn.word('share')];
  fn.for(fn.from, fn.to, 1, (task) => {
    const [outer, part] = fn.unravel(task, [0, fn.word('parts')]);
    const first = fn.let(mul(part!, share));
    const y = fn.let(add(fn.word('y'), mul(mul(outer!, fn.word('length')), rowBytes)));
    const updates = fn.let(add(fn.word('updates'), mul(mul(outer!, count), rowBytes)));
    fn.for(0, count, 1, (k) => {
      const position = fn.let(load('i32.load', add(fn.word('positions'), mul(k, 4))));
      const addresses = [add(updates, mul(k, rowBytes)), add(y, mul(position, rowBytes))] as const;
      fn.if(less(sub(position, first), share), () =>
        moveRow(fn, kind, addresses, combine && ((old: Expr, update: Expr) => op(combine, old, update))),
      );
    });
  });
}

/** Scatter with the updates applied one after another, as NumPy does, whatever the number of threads. */
export const scatter = kernel(Scatter, 'cpu', {
  name: 'rows',
  handles: { wholeOutput: true, overlap: 'elementwise' },
  accepts: ([{ dtype }], { combine }) =>
    combine === 'assign' || Boolean(instructionOf(dtype, combine)) || `WebAssembly has no ${combine} of ${dtype}`,
  plan(inputs, _, { config, device }) {
    const [{ shape, dtype }, count] = [inputs.at(0), inputs.at(1).size];
    const [outer, length, inner] = around(shape, config.axis);
    const rowBytes = inner * bytesOf(dtype);
    const kind = rowKindOf(rowBytes);
    const combine = config.combine === 'assign' ? undefined : instructionOf(dtype, config.combine);
    const parts = rowBytes < SHARED_ROW_BYTES ? 1 : Math.ceil((device as CpuDevice).threads / outer);
    const run = prepare(device, {
      addresses: ['updates', 'positions', 'y'],
      words: { length, count, rowBytes, parts, share: Math.ceil(length / parts) },
      tasks: outer * parts,
      work: outer * count * (ROW_WORK + rowBytes),
      emit: emitScatter,
      variant: { kind, combine },
    });
    return { length, run };
  },
  calc(inputs, outputs, { plan, config, call, calc }) {
    const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
    const positions = positionsOf(call, inputs.at(1), plan.length, 'int32');
    if (y.size === 0) return;
    const given = updatesOf(call, inputs, config.axis);
    const updates = given.layout.contiguous && !given.sharesStorage(y) ? given : call('Copy', [given])[0];
    if (!x.sharesStorage(y)) calc('Copy', [x], [y]);
    plan.run(addressOf(updates), addressOf(positions), addressOf(y));
  },
});
