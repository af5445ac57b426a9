// What the layers' portable kernels have in common.
import { kernel } from '@opyard/core';
import type { AnyFunction, BufferArgs, ConfigInput, ConfigOutput, DType, Kernel } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL } from '../function-group.js';
import { Generate, Map } from '../primitives/functions.js';

/** The config of a Reduce that adds up. */
export const SUM = { code: '(a, b) => a + b', identity: 0, commutative: true };

/** The code of a layer. `T` is the dtype to compute in, which kernel code also knows as a cast. */
type Lowering<Fn extends AnyFunction> = (
  T: DType,
  config: ConfigOutput<Fn['config']>,
  inputs: BufferArgs,
) => ConfigInput<typeof Map.config>;

function lowered<Fn extends AnyFunction>(primitive: AnyFunction, fn: Fn, lower: Lowering<Fn>): Kernel {
  return kernel(fn as AnyFunction, 'any', {
    handles: HANDLES_ALL,
    plan(inputs, outputs, { config }) {
      const { dtype, shape } = outputs.at(0);
      return {
        ...lower(workingDType(dtype), config as never, inputs),
        dtype,
        ...(primitive === Generate && { shape }),
      };
    },
    calc: (inputs, outputs, { plan, calc }) => calc(primitive, inputs.all, outputs, plan),
  });
}

/** The portable kernel of a Function that is one Map. */
export const asMap = <Fn extends AnyFunction>(fn: Fn, lower: Lowering<Fn>): Kernel => lowered(Map, fn, lower);

/** The portable kernel of a Function that is one Generate. */
export const asGenerate = <Fn extends AnyFunction>(fn: Fn, lower: Lowering<Fn>): Kernel => lowered(Generate, fn, lower);
