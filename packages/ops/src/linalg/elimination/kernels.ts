// The portable kernels. They never read a verdict on the host: the pass that writes the outputs checks it.
import { kernel, type BufferArgs, type DType, type Kernel, type KernelContext } from '@opyard/core';
import { HANDLES_ALL, needs, type FunctionGroup } from '../../function-group.js';
import { Generate, Map, Tiles } from '../../primitives/functions.js';
import { testExactly } from './exact-test.js';
import { METHODS, flattened, type Method } from './methods.js';
import { VERDICT } from './verdicts.js';
import type { Work } from './work.js';

/** How a device with teams eliminates in `dtype`. */
export function workIn({ call, calc, empty }: KernelContext<object>, dtype: DType): Work {
  return {
    call,
    calc,
    empty,
    dtype,
    // A launch costs a GPU more than a block's arithmetic does, so its blocks are wide.
    panel: 32,
    unrolledRows: 0,
    // The more instructions an operation takes, the slower such a shader is to compile.
    unrolled: dtype === 'float32' ? 8 : dtype === 'complex128' ? 2 : 4,
    // One team does the whole test of a matrix, and must not keep the GPU for long.
    testable: 256,
    sharesRows: true,
  };
}

/** Runs a method, and checks its verdicts. */
export function runMethod(
  { compute, fault, needsRegular }: Method,
  inputs: BufferArgs,
  outputs: BufferArgs,
  work: Work,
  config: object,
): void {
  if (outputs.all.every(({ size }) => size === 0)) return;
  const { batch, systems } = flattened(inputs);
  const outcome = compute(work, systems, config as never, work.dtype);
  const verdicts = needsRegular ? testExactly(work, systems[0], outcome.verdicts) : outcome.verdicts;

  const isBatch = batch.length > 0;
  const numbers = fault && isBatch ? work.call(Generate, [], { shape: verdicts.shape, code: '([z]) => z' }) : [];
  const message = isBatch ? `'Matrix {} of the batch ${fault}.', number` : `'The matrix ${fault}.'`;
  const code = `(x, verdict${isBatch ? ', number' : ''}) => { check(!(verdict & ${VERDICT.failed}), ${message}); return x; }`;
  outputs.all.forEach((output, i) => {
    const result = outcome.results[i]!.reshape(output.shape);
    if (!fault) return work.calc(Map, [result], [output], { code: '(x) => x' });
    const shape = output.shape.map((_, axis) => batch[axis] ?? 1);
    work.calc(Map, [result, ...[verdicts, ...numbers].map((each) => each.reshape(shape))], [output], { code });
  });
}

const kernels = METHODS.map((method): Kernel =>
  kernel(method.fn, 'any', {
    handles: HANDLES_ALL,
    // Programs count on `callAnywhere` for the CPU's double precision, and for its errors at once.
    lastResort: true,
    accepts: (_, __, offer) => needs(Tiles, offer),
    calc: (inputs, outputs, context) =>
      runMethod(
        method,
        inputs,
        outputs,
        workIn(context as KernelContext<object>, outputs.all.at(-1)!.dtype),
        context.config as object,
      ),
  }),
);

/** Blocked elimination on any device that has tiles. */
export const elimination = { functions: {}, kernels } satisfies FunctionGroup;
