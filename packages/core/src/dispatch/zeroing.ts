// An output to assign starts as zeros. Zeroing is lazy: a storage is only marked blank, and cleared on its first use.
import type { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { KernelContext } from '../contract/kernel.js';
import { Copy } from '../primitives/copy.js';
import { Tensor } from '../tensor/tensor.js';

type Context = Pick<KernelContext, 'calc' | 'empty'>;

/** Zeroes an output to assign, or spares it that if the kernel writes all of it. Returns whether it was blank. */
export function zeroOutput(
  output: BufferArg,
  written: boolean | undefined,
  { args }: BufferArgs,
  context: Context,
): boolean {
  const { tensor } = output;
  const { storage } = tensor;
  const { blank } = storage;
  if (output.mode === 'add' || (written && !blank)) return blank;
  for (let i = 0; i < args.length; i++) {
    const value = args[i]?.value;
    if (value instanceof Tensor && value.sharesStorage(tensor)) return blank;
  }
  if (tensor.whole) storage.blank = !written;
  else if (!written && !blank)
    context.calc(Copy, [context.empty([], tensor.dtype).broadcastTo(tensor.shape)], [output]);
  return blank;
}

/** A kernel that failed before it wrote has left its outputs as they were. */
export function undoZeroing(outputs: readonly BufferArg[], wereBlank: readonly boolean[]): void {
  outputs.forEach(({ tensor }, i) => {
    if (!tensor.disposed && tensor.whole) tensor.storage.blank = wereBlank[i]!;
  });
}

/** A CpuMatrix, or a buffer that was handed out, sees the memory itself, so after a call zeroing cannot wait. */
export function finishZeroing(outputs: readonly BufferArg[]): void {
  for (let i = 0; i < outputs.length; i++) {
    const { storage } = outputs[i]!.tensor;
    if (storage.blank) storage.place.settle(storage.allocation);
  }
}
