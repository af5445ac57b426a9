// Compiled against the published declarations, and never run. Each expected error is a mistake that must not compile.
import { createRuntime, defineFunction, kernel, z, type CallTarget, type KnownFunctions, type Tensor } from 'opyard';
import { MatMul, Sum } from 'opyard/ops';
import { checkFunction } from 'opyard/testing';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Wanted>(proof: Same<Actual, Wanted>): void };

const rt = await createRuntime();
const x = rt.tensor([1, 2]);

const Split = defineFunction({
  name: 'Split',
  inputs: ['x', 'bias?'],
  outputs: ['low', 'high'],
  config: z.object({ at: z.number(), mode: z.enum(['hard', 'soft']).default('hard') }),
  infer([input, bias], config) {
    typeOf(config).is<{ at: number; mode: 'hard' | 'soft' }>(true);
    // @ts-expect-error An optional input may be missing.
    console.log(bias.shape);
    return [input, input];
  },
  // @ts-expect-error An example's config is checked too.
  examples: [{ inputs: [[1]], config: { at: 'one' } }],
});

// A handle checks its config and the number of its inputs, and gives a tuple.
typeOf(rt.call(Split, [x], { at: 1 })).is<[Tensor, Tensor]>(true);
typeOf(rt.call(Sum, [x], { axis: [0] })).is<[Tensor]>(true);
rt.call(Split, [x, null], { at: 1, mode: 'soft' });
// @ts-expect-error Too many inputs.
rt.call(Split, [x, x, x], { at: 1 });
// @ts-expect-error Too few.
rt.call(MatMul, [x]);
// @ts-expect-error A misspelt key.
rt.call(Sum, [x], { axsi: 0 });
// @ts-expect-error A value outside the enum.
rt.call(Split, [x], { at: 1, mode: 'firm' });

// Built-in names are known, so an editor offers them, and they are checked as their handles are.
typeOf<Extract<CallTarget, 'Sum' | 'MatMul'>>('Sum').is<'Sum' | 'MatMul'>(true);
typeOf(rt.call('NonZero', [x])).is<[Tensor, Tensor]>(true);
// @ts-expect-error A value of the wrong type.
rt.call('Sum', [x], { keepDims: 1 });
rt.call(String('chosen at run time'), [x, 1], { anything: true });

// A plug-in adds its own names.
declare module 'opyard' {
  interface KnownFunctions {
    Split: typeof Split;
  }
}
typeOf<KnownFunctions['Split']>(Split).is<typeof Split>(true);
typeOf(rt.call('Split', [x], { at: 1 })).is<[Tensor, Tensor]>(true);
// @ts-expect-error The added name is checked.
rt.call('Split', [x], { at: '1' });

// A kernel gets the parsed config, its own plan and its device's types.
kernel(Split, 'cpu', {
  accepts: ([input], { mode }) => (input.size > 0 && mode === 'hard') || 'no',
  plan: (inputs) => ({ half: inputs.at(0).size / 2 }),
  calc(inputs, _, context) {
    typeOf(context.config.mode).is<'hard' | 'soft'>(true);
    typeOf(context.plan).is<{ half: number }>(true);
    typeOf(inputs.at(0).matrix('cpu').height).is<number>(true);
    // @ts-expect-error Only a GPU kernel can dispatch.
    console.log(context.dispatch);
  },
});

typeOf((await checkFunction(rt, Split, { effort: 'quick' })).ok).is<boolean>(true);
