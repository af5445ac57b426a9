// Convolutions along one axis or three, as those along two, for which the devices have kernels.
import {
  BufferArg,
  kernel,
  type AnyFunction,
  type AxisSlice,
  type Kernel,
  type KernelContext,
  type Shape,
  type Tensor,
} from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL } from '../function-group.js';
import { copyInto } from '../movement/parts.js';
import { axesOf, configOf, type Axis, type Convolution } from './axes.js';
import { factorsOf } from './bias.js';
import { Conv, ConvGradFilter, ConvGradInput } from './declarations.js';

/** The images, the filters and the result of Conv, or the gradient of one. */
type Role = 'x' | 'w' | 'y';
type Context = Pick<KernelContext<object>, 'call' | 'calc' | 'empty'> & { readonly config: Convolution };

/** A Function, what its two inputs and its output are, and the config key that gives the output's shape. */
interface Form {
  readonly fn: AnyFunction;
  readonly roles: readonly [Role, Role, Role];
  readonly shapeKey?: string;
}

const FORMS: readonly Form[] = [
  { fn: Conv, roles: ['x', 'w', 'y'] },
  { fn: ConvGradInput, roles: ['y', 'w', 'x'], shapeKey: 'inputShape' },
  { fn: ConvGradFilter, roles: ['y', 'x', 'w'], shapeKey: 'filterShape' },
];

const planarConfig = ({ shapeKey }: Form, axes: readonly Axis[], { groups }: Convolution, shape: Shape) => ({
  ...configOf(axes, groups),
  ...(shapeKey && { [shapeKey]: shape }),
});

/** A line is an image of one row. */
function alongLines(
  form: Form,
  [a, b, result]: readonly BufferArg[],
  axes: readonly Axis[],
  { config, calc }: Context,
): void {
  const [first, second, target] = [a!, b!, result!].map(({ tensor, shape }) =>
    tensor.reshape(shape.toSpliced(2, 0, 1)),
  );
  const rows = { stride: 1, dilation: 1, before: 0, after: 0 };
  calc(
    form.fn,
    [first, second],
    [new BufferArg(target!, result!.mode)],
    planarConfig(form, [rows, ...axes], config, target!.shape),
  );
}

/** The planes of the images and of the result that a plane of the filters joins. Those on the padding are left out. */
function planesOf(
  { stride, dilation, before }: Axis,
  tap: number,
  depths: Record<Role, number>,
): Record<Role, AxisSlice> | undefined {
  const shift = tap * dilation - before;
  const [first, end] = [
    Math.max(0, Math.ceil(-shift / stride)),
    Math.min(depths.y, Math.ceil((depths.x - shift) / stride)),
  ];
  return first < end
    ? { x: [first * stride + shift, (end - 1) * stride + shift + 1, stride], w: tap, y: [first, end] }
    : undefined;
}

/** Each plane of the filters is one convolution, whose batch is the planes of all the volumes. */
function throughVolumes(
  form: Form,
  tensors: readonly Tensor[],
  [depth, ...axes]: readonly Axis[],
  { config, call, calc }: Context,
): void {
  const { fn, roles } = form;
  const depths = Object.fromEntries(roles.map((role, i) => [role, tensors[i]!.shape[2]])) as Record<Role, number>;
  const batchOf = ({ shape }: Tensor) => (shape.length === 4 ? shape : [shape[0]! * shape[1]!, ...shape.slice(2)]);
  for (let tap = 0; tap < depths.w; tap++) {
    const planes = planesOf(depth!, tap, depths);
    if (!planes) continue;
    const [a, b, target] = roles.map((role, i) => {
      const part = tensors[i]!.slice(null, null, planes[role]);
      return role === 'w' ? part : part.transpose([0, 2, 1, 3, 4]);
    }) as [Tensor, Tensor, Tensor];
    const factors = [a, b].map((each) => each.reshape(batchOf(each)));
    const [sums] = call(fn, factors, planarConfig(form, axes, config, batchOf(target))) as [Tensor];
    calc('Copy', [sums.reshape(target.shape)], [new BufferArg(target, 'add')]);
    for (const each of [...factors, sums]) each.dispose();
  }
}

/** The kernels of Conv and its gradients for one spatial axis and for three. */
export const otherRanks = FORMS.map((form): Kernel =>
  kernel(form.fn, 'any', {
    name: 'planes',
    priority: 1,
    handles: HANDLES_ALL,
    accepts: ([a, , bias]: readonly BufferArg[]) =>
      (a!.shape.length !== 4 && !bias) || 'it is for one spatial axis or three, with no bias',
    calc(inputs, outputs, given) {
      const [context, result] = [given as Context, outputs.at(0)];
      const args = [...inputs.all, result];
      const [x, w] = (['x', 'w'] as const).map((role) => args[form.roles.indexOf(role)]!.shape);
      const axes = axesOf(x!, w!, context.config);
      if (axes.length === 1) return alongLines(form, args, axes, context);
      const sums = context.empty(result.shape, workingDType(result.dtype));
      throughVolumes(form, [...factorsOf(inputs, result.dtype, context), sums], axes, context);
      copyInto(context.calc, sums, result);
    },
  }),
);
