// A convolution's config for one, two or three spatial axes, and the shape of its result.
import { OpyardError, z, type ConfigOutput, type Shape } from '@opyard/core';

/** These keep positions within an int32. */
const [LONGEST, WIDEST_PADDING] = [2 ** 30, 2 ** 29];

const steps = z.array(z.int().min(1).max(LONGEST)).min(1).max(3).readonly().default([1, 1]);

/** The config that Conv and its gradients share. The defaults are written for two axes, and serve any number. */
export const convolution = z.object({
  strides: steps.describe("The filter's step along each spatial axis."),
  paddings: z
    .array(z.int().min(0).max(WIDEST_PADDING))
    .min(1)
    .max(6)
    .readonly()
    .default([0, 0])
    .describe(
      'The padding of each spatial axis; or all that come before, then all that come after, as in [top, left, bottom, right].',
    ),
  dilations: steps.describe("The distance between the filter's taps along each spatial axis."),
  groups: z.int().min(1).default(1).describe('Splits the channels and the filters into this many separate groups.'),
});

export type Convolution = ConfigOutput<typeof convolution>;

/** How filters move along one spatial axis. */
export type Axis = Readonly<Record<'stride' | 'dilation' | 'before' | 'after', number>>;

const SIDES = [
  '[width] or [left, right]',
  '[height, width] or [top, left, bottom, right]',
  '[depth, height, width] or [front, top, left, back, bottom, right]',
];
const AXES = ['width', 'height, width', 'depth, height, width'];

/** The spatial axes of a convolution of `x` by `w`. Refuses shapes, or a config, for another number of them. */
export function axesOf(x: Shape, w: Shape, config: Convolution): Axis[] {
  const count = [w, x].map(({ length }) => length - 2).find((each) => each >= 1 && each <= 3) ?? 2;
  for (const [name, shape, first] of [
    ['x', x, 'batch, channels'],
    ['w', w, 'filters, channels / groups'],
  ] as const) {
    if (shape.length !== count + 2)
      throw new OpyardError(
        'SHAPE_MISMATCH',
        `'${name}' must be [${first}, ${AXES[count - 1]}], not [${shape.join(',')}].`,
      );
  }
  function valuesOf(key: 'strides' | 'dilations' | 'paddings', usual: number, lengths: number[], form: string) {
    const values = config[key];
    if (lengths.includes(values.length)) return values;
    if (values.join() === `${usual},${usual}`) return Array<number>(count).fill(usual);
    throw new OpyardError('BAD_CONFIG', `'${key}' must be ${form}, not [${values.join(',')}].`);
  }
  const [strides, dilations] = (['strides', 'dilations'] as const).map((key) =>
    valuesOf(key, 1, [count], `[${AXES[count - 1]}]`),
  );
  const paddings = valuesOf('paddings', 0, [count, 2 * count], SIDES[count - 1]!);
  return strides!.map((stride, i) => ({
    stride,
    dilation: dilations![i]!,
    before: paddings[i]!,
    after: paddings.at(i - count)!,
  }));
}

/** The config for some spatial axes. */
export const configOf = (axes: readonly Axis[], groups: number): Convolution => ({
  strides: axes.map(({ stride }) => stride),
  dilations: axes.map(({ dilation }) => dilation),
  paddings: [...axes.map(({ before }) => before), ...axes.map(({ after }) => after)],
  groups,
});

/** The shape of the convolution of images by filters of these shapes, or an error if they do not fit. */
export function resultShape(x: Shape, w: Shape, config: Convolution): Shape {
  const [axes, { groups }] = [axesOf(x, w, config), config];
  const [[batch, channels, ...lengths], [filters, groupChannels, ...taps]] = [x, w] as [
    [number, number, ...Shape],
    [number, number, ...Shape],
  ];
  const refuse = (reason: string) =>
    new OpyardError('SHAPE_MISMATCH', `Filters [${w.join(',')}] do not fit images [${x.join(',')}]: ${reason}.`);

  if (groupChannels * groups !== channels)
    throw refuse(`with groups = ${groups} they read ${groupChannels * groups} channels, not ${channels}`);
  if (filters % groups !== 0) throw refuse(`${filters} filters do not divide into ${groups} groups`);
  if (taps.includes(0)) throw refuse('they have no taps');
  const spans = axes.map(({ dilation }, i) => (taps[i]! - 1) * dilation + 1);
  const rooms = axes.map(({ before, after }, i) => before + lengths[i]! + after);
  if (spans.some((span, i) => span > rooms[i]!))
    throw refuse(`they span ${spans.join('x')}, and a padded image is ${rooms.join('x')}`);
  return [batch, filters, ...axes.map(({ stride }, i) => Math.floor((rooms[i]! - spans[i]!) / stride) + 1)];
}
