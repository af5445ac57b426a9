import { bytesOf, kindOf, type DType } from '@opyard/core';
import { add, atLeast, less, shuffle, sub, type Expr, type FunctionBuilder, type Instruction } from '@opyard/cpu';

/** The bytes of a vector. */
export const VECTOR = 16;
/** Independent results, enough to hide the latency of an addition. */
export const UNROLL = 8;

/** An instruction on the lanes of a dtype's own width, such as `i16x8.sub` for `sub` and uint16. */
export function lanewise(dtype: DType, name: string): Instruction {
  const size = bytesOf(dtype);
  return `${kindOf(dtype) === 'float' ? 'f' : 'i'}${8 * size}x${VECTOR / size}.${name}` as Instruction;
}

/**
 * Emits the writing of `bytes` at `target`, and not one more. `results` emits some vectors that start `done` bytes in;
 * their loads may overshoot.
 */
export function writeRun(
  fn: FunctionBuilder,
  { target, bytes, unroll }: { target: Expr; bytes: Expr; unroll: number },
  results: (vectors: number, done: Expr) => Expr[],
): void {
  const done = fn.let(0);
  const store = (value: Expr, i = 0) => fn.store('v128.store', add(target, done), value, VECTOR * i);
  if (unroll > 1) {
    fn.while(atLeast(sub(bytes, done), VECTOR * unroll), () => {
      results(unroll, done).forEach(store);
      fn.increment(done, VECTOR * unroll);
    });
  }
  fn.while(less(done, bytes), () => {
    const value = fn.let(results(1, done)[0]!);
    const nextByte = Array.from({ length: VECTOR }, (_, byte) => byte + 1);
    fn.if(
      atLeast(sub(bytes, done), VECTOR),
      () => store(value),
      () =>
        fn.for(done, bytes, 1, (byte) => {
          fn.store('v128.store8_lane', add(target, byte), value, 0, 0);
          fn.set(value, shuffle(value, value, nextByte));
        }),
    );
    fn.increment(done, VECTOR);
  });
}
