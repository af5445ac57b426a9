import { bytesOf, kernel } from '@opyard/core';
import { around, positionsOf } from '@opyard/ops/indexing/indices';
import { Take } from '@opyard/ops/indexing/take';
import type { CpuDevice } from '../../device.js';
import { add, less, load, min, mul, sub } from '../../wasm/expressions.js';
import type { FunctionBuilder } from '../../wasm/function-builder.js';
import { addressOf, launch } from './launch.js';
import { moveRow, rowBytesOf, rowKindOf, type RowKind } from './rows.js';

/** A task is one row of the result. */
function emitTake(fn: FunctionBuilder, kind: RowKind): void {
  const [rowBytes, count] = [rowBytesOf(fn, kind), fn.word('count')];
  const task = fn.let(fn.from);
  fn.while(less(task, fn.to), () => {
    const [outer, first] = fn.unravel(task, [0, count]);
    const end = fn.let(min(count, add(first!, sub(fn.to, task))));
    const x = fn.let(add(fn.word('x'), mul(mul(outer!, fn.word('length')), rowBytes)));
    fn.for(first!, end, 1, (k) => {
      const position = load('i32.load', add(fn.word('positions'), mul(k, 4)));
      moveRow(fn, kind, [add(x, mul(position, rowBytes)), add(fn.word('y'), mul(task, rowBytes))]);
      fn.increment(task, 1);
    });
  });
}

/** Take as copies of rows. */
export const take = kernel(Take, 'cpu', {
  name: 'rows',
  handles: { wholeOutput: true },
  accepts: ([x]) => x.layout.contiguous || 'x is strided, and may be far larger than the result',
  calc(inputs, outputs, { config, device, call }) {
    const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
    const [outer, length, inner] = around(x.shape, config.axis);
    const positions = positionsOf(call, inputs.at(1), length, 'int32');
    if (y.size === 0) return;
    const rowBytes = inner * bytesOf(x.dtype);
    const kind = rowKindOf(rowBytes);
    const count = positions.size;
    const words = { x: addressOf(x), y: addressOf(y), positions: addressOf(positions), length, count, rowBytes };
    const [key, tasks] = [`take ${kind.piece} ${kind.single}`, outer * count];
    launch(device as CpuDevice, key, (fn) => emitTake(fn, kind), words, tasks, tasks * (16 + rowBytes));
  },
});
