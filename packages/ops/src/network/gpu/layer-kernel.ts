import { kernel, sizeOf } from '@opyard/core';
import type { AnyFunction, BufferArg, ConfigOutput, ContextTypes, Kernel, KernelContext } from '@opyard/core';
import { fitsBindings, type GpuTraits } from '@opyard/gpu';

type Config<Fn extends AnyFunction> = ConfigOutput<Fn['config']>;

/** Runs a planned call on its inputs and then its output. */
export type Run = (context: Pick<KernelContext, 'empty'> & ContextTypes['gpu'], args: readonly BufferArg[]) => void;

/** A hand-written kernel of a layer with one output. Its labels, if it has any, must be int32, and the rest float32. */
export function layerKernel<Fn extends AnyFunction>(
  fn: Fn,
  suits: (inputs: readonly BufferArg[], config: Config<Fn>) => true | string,
  plan: (inputs: readonly BufferArg[], config: Config<Fn>, gpu: GpuTraits) => Run,
): Kernel {
  return kernel(fn as AnyFunction, 'gpu', {
    name: 'wgsl',
    handles: { wholeOutput: true },
    accepts(inputs, config, { outputs, gpu }) {
      const typed = ({ dtype, isScalar }: BufferArg, i: number) =>
        !isScalar && dtype === (fn.inputs[i] === 'labels' ? 'int32' : 'float32');
      if (!inputs.every(typed)) return 'it needs float32 tensors, and int32 labels';
      if (inputs.some(({ size }) => size === 0)) return 'it needs inputs that are not empty';
      const fits = fitsBindings(gpu, ...[...inputs, ...outputs].map(({ shape }) => 4 * sizeOf(shape)));
      return fits === true ? suits(inputs, config as never) : fits;
    },
    plan: (inputs, _, { config, gpu }) => plan(inputs.all, config as never, gpu),
    calc: (inputs, outputs, context) => context.plan(context, [...inputs.all, outputs.at(0)]),
  });
}
