import { BufferArg, kernel, sizeOf } from '@opyard/core';
import type { AnyFunction, DType, Kernel, KernelContext, Shape, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate, Reduce, Tiles } from '../primitives/functions.js';
import { SUM } from './lowering.js';
import { imagesOf, poolAxes, type PoolAxis, type Pooling } from './pool-axes.js';
import { SMALL_WINDOW, pixelsOf, poolCode, type Planes } from './pool-code.js';
import { AveragePool, AveragePoolGrad, MaxPool, MaxPoolGrad } from './pools.js';

type Step = keyof ReturnType<typeof poolCode>;
type Run = (inputs: Tensor[], output: BufferArg, calc: KernelContext['calc']) => void;
/** Prepares a step that gives a tensor of this shape and dtype. */
type Planner = (step: Step, axes: readonly PoolAxis[], shape: Shape, dtype: DType) => Run;

/** The steps that give one value from each window, as the config of a Reduce. */
const SUMMARIES: Partial<Record<Step, (T: DType) => object>> = {
  maximum: () => ({ code: '(a, b) => max(a, b)', commutative: true }),
  winner: () => ({
    load: '(best, place) => ({ best, place })',
    code: '(a, b) => !(b.best <= a.best) && !isNaN(a.best) ? b : a',
    store: '({ place }) => place',
  }),
  mean: (T) => ({ ...SUM, load: `(x) => ${T}(x)`, store: '(sum) => sum / pixels' }),
};

/** True if the windows are worth sharing among threads, and lie side by side within the image, so that a view gives each its own axes. */
export const suitsReduce = (axes: readonly PoolAxis[]): boolean =>
  pixelsOf(axes) >= SMALL_WINDOW &&
  axes.every(
    ({ length, window, stride, before, count }) =>
      before === 0 && count * window <= length && (count === 1 || stride === window),
  );

const ONE_PLANE: Planes = {
  index: 'n, c',
  read: (input, place) => `${input}.at(n, c, ${place})`,
  zero: (dtype) => `${dtype}(0)`,
};

const byElements: Planner = (step, axes, shape, dtype) => {
  const summary = suitsReduce(axes) && SUMMARIES[step]?.(workingDType(dtype));
  if (!summary) {
    const config = { ...poolCode(axes, workingDType(dtype), ONE_PLANE)[step], shape, dtype };
    return (inputs, output, calc) => calc(Generate, inputs, [output], config);
  }
  const covered = axes.map(({ count, window }) => [0, count * window] as const);
  const split = [...shape.slice(0, 2), ...axes.flatMap(({ count, window }) => [count, window])];
  const config = { ...summary, dtype, constants: { pixels: pixelsOf(axes) }, axis: axes.map((_, k) => 3 + 2 * k) };
  return ([x], output, calc) => calc(Reduce, [x!.slice(null, null, ...covered).reshape(split)], [output], config);
};

/** So many planes share the index arithmetic of one place. */
const PLANES = 4;

const byPlanes: Planner = (step, axes, shape, dtype) => {
  const tile = [PLANES, ...axes.map(() => 1)];
  const planes: Planes = {
    index: 'plane',
    read: (input, place) => `${input}.tile([plane, ${place}], [${tile.join(', ')}])`,
    zero: (T) => `zeros([${tile.join(', ')}], '${T}')`,
  };
  const stacked = (of: Shape) => [sizeOf(of.slice(0, 2)), ...of.slice(2)];
  const stack = (x: Tensor) => x.reshape(stacked(x.shape));
  const config = { ...poolCode(axes, workingDType(dtype), planes)[step], shape: stacked(shape), tile, dtype };
  return (inputs, output, calc) => calc(Tiles, inputs.map(stack), [stack(output.tensor)], config);
};

const STEPS = [
  [MaxPool, 'maximum'],
  [MaxPoolGrad, 'toWinners'],
  [AveragePool, 'mean'],
  [AveragePoolGrad, 'shares'],
] as const;

const axesOf = (inputs: readonly (BufferArg | undefined)[], config: object) =>
  poolAxes(imagesOf(inputs, config), config as Pooling);

/** A kernel for each pool and gradient. */
const kernelsOf = (type: string, planner: Planner, options: Partial<Pick<Kernel, 'name' | 'handles' | 'accepts'>>) =>
  STEPS.map(([fn, step]) =>
    kernel(fn as AnyFunction, type, {
      ...options,
      plan(inputs, outputs, { config }) {
        const [axes, { shape, dtype }] = [axesOf(inputs.all, config), outputs.at(0)];
        const find = step === 'toWinners' && planner('winner', axes, inputs.at(0).shape, 'int32');
        return { find, run: planner(step, axes, shape, dtype) };
      },
      calc(inputs, outputs, { plan: { find, run }, calc, empty }) {
        const first = inputs.at(0).tensor;
        if (!find) return run([first], outputs.at(0), calc);
        const winners = new BufferArg(empty(first.shape, 'int32'));
        find([inputs.at(1).tensor], winners, calc);
        run([first, winners.tensor], outputs.at(0), calc);
      },
    }),
  );

/** The pools and their gradients on Tiles, for a device type where a thread gains by taking several planes. */
export const poolsInTiles = (type: string): Kernel[] =>
  kernelsOf(type, byPlanes, {
    name: 'tiles',
    handles: { wholeOutput: true },
    accepts: (inputs, config) => pixelsOf(axesOf(inputs, config)) <= SMALL_WINDOW || 'the window is too large',
  });

/** The pools and their gradients, with their portable kernels. */
export const pools = {
  functions: { MaxPool, MaxPoolGrad, AveragePool, AveragePoolGrad },
  kernels: kernelsOf('any', byElements, { handles: HANDLES_ALL }),
} satisfies FunctionGroup;
