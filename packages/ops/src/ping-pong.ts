import type { KernelContext, Tensor } from '@opyard/core';

/** Runs `step` `count` times, from one tensor to another. The results alternate between `to` and one temporary. */
export function pingPong(
  count: number,
  { from, to, empty }: { from: Tensor; to: Tensor; empty: KernelContext['empty'] },
  step: (index: number, from: Tensor, to: Tensor) => void,
): void {
  const targets = [to, count > 1 ? empty(to.shape, to.dtype) : to];
  for (let index = 0, source = from; index < count; index++) {
    const target = targets[(count - 1 - index) % 2]!;
    step(index, source, target);
    source = target;
  }
}
