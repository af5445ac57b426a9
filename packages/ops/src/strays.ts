// Says which integer made a check fail. Kernel code can say only that one did, so it is looked for after the failure.
import { BufferArg, OpyardError, type KernelContext, type Tensor } from '@opyard/core';
import { Map } from './primitives/functions.js';

/** The integers that an argument may hold, and what to say of one that is not among them. */
export interface Allowed {
  readonly least: number;
  readonly greatest: number;
  readonly refuse: (stray: bigint) => string;
}

/**
 * Runs what checks that `values` are allowed. If that fails at once, on a device whose memory the host can address, the
 * error names the first that is not. A call that succeeds pays nothing.
 */
export function namingStrays<Result>(
  values: BufferArg | Tensor,
  { least, greatest, refuse }: Allowed,
  { call, device }: Pick<KernelContext, 'call' | 'device'>,
  run: () => Result,
): Result {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof OpyardError && error.code === 'OUT_OF_RANGE' && device.bytes)) throw error;
    const [copy] = call(Map, [values], { code: '(x) => x', dtype: values.dtype === 'uint64' ? 'uint64' : 'int64' });
    const all = new BufferArg(copy!).array(copy!.device) as BigInt64Array;
    const stray = all.find((value) => value < least || value > greatest);
    throw stray === undefined ? error : new OpyardError('OUT_OF_RANGE', refuse(stray));
  }
}
