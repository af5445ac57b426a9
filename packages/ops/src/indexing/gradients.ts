// Take and Scatter are each other's gradients.
import type { BufferArg, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { gradientKernel } from '../gradient-kernel.js';
import { Generate, Map } from '../primitives/functions.js';
import { around } from './indices.js';
import { Scatter } from './scatter.js';
import { Take } from './take.js';

type Operand = Tensor | BufferArg;

const take = gradientKernel(Take, ([dy, , indices], give, { config: { axis }, call, calc, empty }) =>
  give(0, (dx) => {
    const [T, adding] = [workingDType(dx.dtype), { axis, combine: 'add' } as const];
    const args = [empty([], T).broadcastTo(dx.shape), indices!, dy!] as const;
    return T === dx.dtype ? calc(Scatter, args, [dx], adding) : call(Scatter, args, adding)[0];
  }),
);

const scatter = gradientKernel(Scatter, ([dy, x, indices, updates], give, { config, call, empty, tensor }) => {
  const { axis, combine } = config;
  const taken = (from: Operand) => call(Take, [from, indices!], { axis })[0];
  const map = (code: string, ...args: [Operand, ...Operand[]]) => call(Map, args, { code })[0]!;
  if (combine === 'add') {
    give(0, () => dy!.tensor);
    give(2, () => taken(dy!));
  } else if (combine === 'assign') {
    give(0, () => call(Scatter, [dy!, indices!, tensor(0, { dtype: dy!.dtype })], { axis })[0]);
    give(2, () => {
      // Of several updates at one place, only the last is in the result.
      const [all, trailing] = [taken(dy!), x!.shape.slice(axis).slice(1).fill(1)];
      const turns = call(Generate, [], { shape: [indices!.size], code: '([i]) => int32(i)' })[0]!.reshape(
        indices!.shape,
      );
      const [winners] = call(Scatter, [empty([around(x!.shape, axis)[1]], 'int32'), indices!, turns]);
      const isLast = map('(a, b) => a === b', turns, ...call(Take, [winners, indices!]));
      return map('(dy, isLast) => (isLast ? dy : 0)', all, isLast.reshape([...indices!.shape, ...trailing]));
    });
  } else {
    const [y] = call(Scatter, [x!, indices!, updates!], config);
    const ties = `(x, y) => int32(${y.dtype}(x) === y)`;
    const [kept, won] = [map(ties, x!, y), map(ties, updates!, taken(y))];
    const [counts] = call(Scatter, [kept, indices!, won], { axis, combine: 'add' });
    const share = '(dy, count, tied) => (tied ? dy / castLike(dy, count) : 0)';
    give(0, () => map(share, dy!, counts, kept));
    give(2, () => map(share, taken(dy!), taken(counts), won));
  }
});

export const gradients = { functions: {}, kernels: [take, scatter] } satisfies FunctionGroup;
