import { bytesOf, kernel } from '@opyard/core';
import { add, addressOf, less, load, min, mul, prepare, sub, type FunctionBuilder } from '@opyard/cpu';
import { around, positionsOf } from '../indices.js';
import { Take } from '../take.js';
import { ROW_WORK, moveRow, rowBytesOf, rowKindOf, type RowKind } from './rows.js';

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
  plan(inputs, _, { config, device }) {
    const [outer, length, inner] = around(inputs.at(0).shape, config.axis);
    const [count, rowBytes] = [inputs.at(1).size, inner * bytesOf(inputs.at(0).dtype)];
    const kind = rowKindOf(rowBytes);
    const run = prepare(device, {
      addresses: ['x', 'positions', 'y'],
      words: { length, count, rowBytes },
      tasks: outer * count,
      work: outer * count * (ROW_WORK + rowBytes),
      emit: emitTake,
      variant: kind,
    });
    return { length, run };
  },
  calc(inputs, outputs, context) {
    const { plan } = context;
    const positions = positionsOf(context, inputs.at(1), plan.length, 'int32');
    const y = outputs.at(0).tensor;
    if (y.size > 0) plan.run(addressOf(inputs.at(0).tensor), addressOf(positions), addressOf(y));
  },
});
