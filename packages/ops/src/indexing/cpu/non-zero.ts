import { kernel } from '@opyard/core';
import { add, addressOf, less, load, mul, op, prepare, sub, v128 } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Local } from '@opyard/cpu';
import { arrayOf } from '../../cpu-tensors.js';
import { NonZero, takesFlags } from '../counted.js';

/** The flags of one task. */
const BLOCK = 2 ** 14;
const ZEROS = v128(new Uint8Array(16));

/** Emits a loop over a task's flags, up to 16 at a time. `body` gets a bit for each, and the first one's position. */
function eachMask(fn: FunctionBuilder, task: Expr, body: (mask: Local, first: Expr) => void): void {
  const [flags, length] = [fn.word('flags'), fn.word('length')];
  const [first, mask] = [fn.let(mul(task, BLOCK)), fn.local('i32')];
  const end = fn.let(add(first, BLOCK));
  fn.while(op('i32.and', less(first, end), less(first, length)), () => {
    const rest = fn.let(sub(length, first));
    const maskAt = (at: Expr) => op('i8x16.bitmask', op('i8x16.ne', load('v128.load', add(flags, at)), ZEROS));
    // The last vector ends with the last flag: the memory may end there, but it never begins with a tensor.
    fn.if(
      less(rest, 16),
      () => fn.set(mask, op('i32.shr_u', maskAt(sub(length, 16)), sub(16, rest))),
      () => fn.set(mask, maskAt(first)),
    );
    body(mask, first);
    fn.increment(first, 16);
  });
}

const entryOf = (fn: FunctionBuilder, task: Expr) => add(fn.word('table'), mul(task, 4));

function emitCount(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (task) => {
    const count = fn.let(0);
    eachMask(fn, task, (mask) => fn.increment(count, op('i32.popcnt', mask)));
    fn.store('i32.store', entryOf(fn, task), count);
  });
}

function emitList(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (task) => {
    const place = fn.let(load('i32.load', entryOf(fn, task)));
    eachMask(fn, task, (mask, first) =>
      fn.while(op('i32.and', op('i32.ne', mask, 0), less(place, fn.word('size'))), () => {
        fn.store('i32.store', add(fn.word('indices'), mul(place, 8)), add(first, op('i32.ctz', mask)));
        fn.increment(place, 1);
        fn.set(mask, op('i32.and', mask, sub(mask, 1)));
      }),
    );
  });
}

/** NonZero of a vector of flags, to which the portable kernels bring every other: count each block, then list it. */
export const nonZero = kernel(NonZero, 'cpu', {
  name: 'compact',
  accepts: takesFlags,
  plan(inputs, outputs, { device }) {
    const [length, size] = [inputs.at(0).size, outputs.at(0).size];
    const tasks = Math.ceil(length / BLOCK);
    const common = { addresses: ['flags', 'table', 'indices'], words: { length, size }, tasks };
    return {
      tasks,
      count: prepare(device, { ...common, work: length / 4, emit: emitCount }),
      list: prepare(device, { ...common, work: 4 * length, emit: emitList }),
    };
  },
  calc(inputs, outputs, { plan, empty }) {
    const table = empty([plan.tasks], 'int32');
    const addresses = [inputs.at(0).tensor, table, outputs.at(0).tensor].map(addressOf);
    plan.count(...addresses);
    const places = arrayOf(table);
    let total = 0;
    places.forEach((count, task) => {
      places[task] = total;
      total += count;
    });
    plan.list(...addresses);
    outputs.at(1).array('cpu')[0] = total;
  },
});
