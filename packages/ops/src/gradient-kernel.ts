// Kernels for gradients that `gradient: 'auto'` declares, where deriving them is refused, wrong or slow.
import { kernel, kindOf, sameShape } from '@opyard/core';
import type { AnyFunction, BufferArg, ConfigOutput, Kernel, KernelContext, Shape, Tensor } from '@opyard/core';
import { Full } from './creation/full.js';
import { copyInto } from './movement/parts.js';
import { Sum } from './reduction/totals.js';

/**
 * Sets the gradient of one input, if that can have one. `compute` gets the output, and writes to it or gives another
 * tensor. That is summed along the axes that the input was broadcast along.
 */
export type Give = (input: number, compute: (output: Tensor) => Tensor | void) => void;

/** A gradient summed down to a shape that broadcasts to its own. */
export function summedTo(gradient: Tensor, shape: Shape, call: KernelContext['call']): Tensor {
  const added = gradient.shape.length - shape.length;
  const axis = [...gradient.shape.keys()].filter((each) => gradient.shape[each] !== (shape[each - added] ?? 1));
  return (axis.length > 0 ? call(Sum, [gradient], { axis })[0] : gradient).reshape(shape);
}

/** The portable kernel of a Function's gradient. Its arguments are those of the outputs, and then the inputs. */
export function gradientKernel<Fn extends AnyFunction>(
  forward: Fn,
  calc: (args: readonly (BufferArg | null)[], give: Give, context: KernelContext<ConfigOutput<Fn['config']>>) => void,
): Kernel {
  return kernel(forward.derived!, 'any', {
    handles: { strided: true, sparse: true, wholeOutput: true },
    calc({ args }, outputs, context) {
      const [seed, ...inputs] = [args[0]!, ...args.slice(forward.outputs.length)];
      const isFloat = (x: BufferArg | null | undefined) => x && !x.isScalar && !x.sparse && kindOf(x.dtype) === 'float';
      const left = new Map(outputs.all.map(({ tensor }, i) => [i, tensor]));
      const give: Give = (input, compute) => {
        const output = left.get(input);
        if (!output?.size || !isFloat(inputs[input])) return;
        const gradient = compute(output);
        left.delete(input);
        if (!gradient) return;
        const fits = sameShape(gradient.shape, output.shape);
        copyInto(context.calc, fits ? gradient : summedTo(gradient, output.shape, context.call), output);
      };
      if (seed.size > 0 && isFloat(seed) && inputs.some(isFloat)) calc(args, give, context as never);
      for (const output of left.values())
        context.calc(Full, [], [output], { shape: output.shape, dtype: output.dtype, value: 0 });
    },
  });
}
