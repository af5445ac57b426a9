// The portable kernels of LabelStatistics. The sums of Accumulate and Scatter are the same on every run, and so are these.
import { kernel, type BufferArg, type KernelContext, type Tensor } from '@opyard/core';
import { needs } from '../function-group.js';
import { Scatter } from '../indexing/functions.js';
import { Accumulate, Generate, Map } from '../primitives/functions.js';
import { namingStrays } from '../strays.js';
import { LabelStatistics, STRAY_LABEL, labelsUpTo } from './statistics.js';

type Context = KernelContext<{ count: number }>;

/** Combines a value of each pixel, which `code` makes from an element of `values`, into one for each region. */
type Collect = (values: Tensor, code: string, combine: 'add' | 'min' | 'max') => Tensor;

function checkedLabels(labels: BufferArg, context: Context): Tensor {
  const { count } = context.config;
  const code = `(label) => { check(label >= 0 && label <= count, "${STRAY_LABEL}"); return int32(label); }`;
  const check = () => context.call(Map, [labels], { constants: { count }, code })[0]!;
  return namingStrays(labels, labelsUpTo(count), context, check);
}

const statistics = (name: string, collectorOf: (labels: Tensor, context: Context) => Collect) =>
  kernel(LabelStatistics, 'any', {
    name,
    accepts: (_, __, offer) => name === 'portable' || needs(Accumulate, offer),
    calc(inputs, outputs, context) {
      const { call, calc } = context;
      const image = inputs.at(1).tensor;
      const [area, mean, least, greatest, centroid] = outputs.all.map(({ tensor }) => tensor);
      const collect = collectorOf(checkedLabels(inputs.at(0), context), context);
      const divide = (sum: Tensor, into: Tensor) =>
        calc(Map, [sum, area], [into], { code: '(a, b) => float32(a / b)' });

      calc(Map, [collect(image, 'int64(1)', 'add')], [area], { code: '(area) => area' });
      divide(collect(image, 'float64(x)', 'add'), mean!);
      image.shape.forEach((length, axis) => {
        const shape = image.shape.map((_, other) => (other === axis ? length : 1));
        const [places] = call(Generate, [], { shape, code: `(index) => index[${axis}]` });
        divide(collect(places!, 'int64(x)', 'add'), centroid!.slice(null, axis));
      });
      calc(Map, [area, collect(image, 'x', 'min'), collect(image, 'x', 'max')], [least, greatest], {
        code: '(area, ...ends) => area > 0 ? ends : [castLike(ends[0], 0), castLike(ends[0], 0)]',
      });
    },
  });

/** The kernel on Scatter is for devices that lack Accumulate. */
export const statisticsKernels = [
  statistics('portable', (labels, { config, call, empty }) => (values, code, combine) => {
    const [updates] = call(Map, [values], { code: `(x) => ${code}` });
    const zeros = empty([config.count + 1], updates!.dtype);
    // An extreme starts from any member of its region. Row 0 collects the background, and is dropped.
    const [start] = combine === 'add' ? [zeros] : call(Scatter, [zeros, labels, updates!]);
    return call(Scatter, [start, labels, updates!], { combine })[0].slice([1, null]);
  }),
  statistics('tiles', (labels, { config, call }) => (values, value, combine) => {
    const code = `(label, x) => ({ at: label - 1, value: ${value} })`;
    return call(Accumulate, [labels, values], { shape: [config.count], combine, code })[0];
  }),
];
