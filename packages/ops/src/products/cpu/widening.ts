import { bytesOf, isInexact, kernel, resultType } from '@opyard/core';
import type { AnyFunction, BufferArg, DType, Kernel } from '@opyard/core';
import { Cast } from '../../elementwise/functions.js';

/** The dtype that a sum of products of these inputs is computed in. Narrow integers wrap the same in wider ones. */
function computedAs(inputs: readonly BufferArg[]): DType {
  const dtype = resultType(...inputs);
  return bytesOf(dtype) >= 4 ? dtype : isInexact(dtype) ? 'float32' : 'int32';
}

/** What a tuned kernel answers first: it takes inputs that are not empty, and have the dtype that it computes in. */
export function acceptsFactors(inputs: readonly BufferArg[]): true | string {
  if (inputs.some(({ size }) => size === 0)) return 'it needs inputs that are not empty';
  return inputs.every(({ dtype }) => dtype === computedAs(inputs)) || `it needs both inputs in ${computedAs(inputs)}`;
}

/**
 * The kernel that casts narrow or mixed inputs, calls the Function again, and casts the result back.
 * `worthwhile` says whether a tuned kernel will then take the call.
 */
export function wideningKernel<Config>(
  fn: AnyFunction,
  worthwhile: (inputs: readonly BufferArg[], config: Config) => true | string,
): Kernel {
  return kernel(fn, 'cpu', {
    name: 'wasm-widened',
    handles: { strided: true, add: true, overlap: true, wholeOutput: true },
    accepts(inputs: readonly BufferArg[], config) {
      if (inputs.every(({ dtype }) => dtype === computedAs(inputs))) return 'there is nothing to widen';
      return worthwhile(inputs, config as Config);
    },
    calc(inputs, outputs, { config, call, calc }) {
      const dtype = computedAs(inputs.all);
      const wide = inputs.all.map((input) => (input.dtype === dtype ? input : call(Cast, [input], { dtype })[0]));
      calc(Cast, call(fn, wide, 'dtype' in config ? { ...config, dtype } : config), outputs, {
        dtype: outputs.at(0).dtype,
      });
    },
  });
}
