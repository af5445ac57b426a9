import { kernel, type AnyFunction, type Kernel } from '@opyard/core';
import type { CpuDevice } from '@opyard/cpu';
import type { Library } from './library/index.js';

/** Below every built-in kernel. */
const LAST_RESORT = -100;

type Options<Fn extends AnyFunction, Plan> = Parameters<typeof kernel<Fn, 'cpu', Plan>>[2];
type Accepts<Fn extends AnyFunction> = NonNullable<Options<Fn, unknown>['accepts']>;

/**
 * The kernels of a Function, both named `native`. One takes the calls where it `isFaster` than the built-in kernels. The
 * other comes after those, and takes the rest of what it `accepts`: so a call that pins or prefers it may have any size.
 */
export function nativeKernel<Fn extends AnyFunction, Plan = undefined>(
  library: Library,
  fn: Fn,
  { isFaster, ...options }: Options<Fn, Plan> & { readonly isFaster: (...call: Parameters<Accepts<Fn>>) => boolean },
): Kernel[] {
  const shared: Options<Fn, Plan> = {
    ...options,
    name: 'native',
    calc(inputs, outputs, context) {
      // The count belongs to the process, where other runtimes may set it too.
      library.useThreads((context.device as CpuDevice).threads);
      options.calc(inputs, outputs, context);
    },
  };
  const whereFaster: Accepts<Fn> = (...call) => {
    const answer = options.accepts?.(...call) ?? true;
    return answer === true ? isFaster(...call) || 'the built-in kernels are faster at this size' : answer;
  };
  return [
    kernel<Fn, 'cpu', Plan>(fn, 'cpu', { ...shared, priority: LAST_RESORT }),
    kernel<Fn, 'cpu', Plan>(fn, 'cpu', { ...shared, accepts: whereFaster }),
  ];
}
