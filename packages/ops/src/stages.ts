import type { KernelContext, Tensor } from '@opyard/core';

/** Runs `step` for each of `count` stages from one tensor to another. They alternate between `to` and one temporary. */
export function inStages(
  count: number,
  { from, to, empty }: { from: Tensor; to: Tensor; empty: KernelContext['empty'] },
  step: (stage: number, from: Tensor, to: Tensor) => void,
): void {
  const targets = [to, count > 1 ? empty(to.shape, to.dtype) : to];
  for (let stage = 0, source = from; stage < count; stage++) {
    const target = targets[(count - 1 - stage) % 2]!;
    step(stage, source, target);
    source = target;
  }
}
