// float32 operations for `math: 'fast'`, on a device whose hardware has functions of its own.
import { constant, type Builder } from '../ir/builder.js';
import type { HardwareFunction, Term } from '../ir/ir.js';
import { MACHINE_OPERATIONS } from './machine-operations.js';

function hardware(b: Builder, name: HardwareFunction, x: Term): Term {
  const to = b.register('float32');
  b.emit({ op: 'hardware', to, name, args: [x] });
  return to;
}

const exp = (b: Builder, x: Term) => hardware(b, 'exp2', b.op('mul', x, Math.LOG2E));

const FUNCTIONS = new Map<string, (b: Builder, x: Term) => Term>([
  ['exp', exp],
  ['log', (b, x) => b.op('mul', hardware(b, 'log2', x), Math.LN2)],
  ['log10', (b, x) => b.op('mul', hardware(b, 'log2', x), Math.LN2 * Math.LOG10E)],
  // Past 10 it is 1 in float32, and the exponential would overflow further on.
  [
    'tanh',
    (b, x) =>
      b.op(
        'sub',
        constant('float32', 1),
        b.op('div', constant('float32', 2), b.op('add', exp(b, b.op('mul', b.op('min', x, 10), 2)), 1)),
      ),
  ],
  ...(['exp2', 'log2', 'rsqrt', 'sin', 'cos'] as const).map(
    (name) => [name, (b: Builder, x: Term) => hardware(b, name, x)] as const,
  ),
]);

/** An operation in loose statements and the hardware's functions, if it can be done so. */
export function lowerFast(b: Builder, name: string, x: Term, y = x): Term | undefined {
  return b.withLoose(
    true,
    () => FUNCTIONS.get(name)?.(b, x) ?? MACHINE_OPERATIONS.get(name)?.float?.(b, 'float32', x, y),
  );
}
