// One call for each kind of shader, hand-written or generated, large enough to take several workgroups of it.
import { sizeOf } from 'opyard';
import { seeded } from './random.js';

/** Makes the arguments of a call. Floats have fractions, so that the order of a sum shows in its bits. */
function makerFor(scope, device) {
  const random = seeded(7);
  function x(shape, dtype = 'float32', high = 100) {
    const next = dtype.startsWith('float') ? () => random() - 0.5 : () => random.int(0, dtype === 'bool' ? 1 : high);
    return scope.tensor(Array.from({ length: sizeOf(shape) }, next), { shape, dtype, device });
  }
  function sparse(rows, columns, each) {
    const indptr = Int32Array.from({ length: rows + 1 }, (_, row) => row * each);
    const indices = Int32Array.from({ length: rows * each }, (_, k) => (k % each) * 3 + (Math.floor(k / each) % 3));
    const values = Float32Array.from(indices, () => random() - 0.5);
    return scope.sparse({ format: 'csr', shape: [rows, columns], indptr, indices, values, device });
  }
  return { x, sparse };
}

const padded = { paddings: [1, 1] };
const window = { window: [3, 3], strides: [2, 2] };

/** By title, a function that gives the name, the inputs and the config of a call. */
export const TOUR = {
  'a map of vectors': ({ x }) => ['Add', [x([9001]), x([9001])]],
  'a map of broadcast bytes': ({ x }) => ['Add', [x([3001, 3], 'uint8'), x([3], 'uint8')]],
  'a map of float64': ({ x }) => ['Divide', [x([700], 'float64'), x([700], 'float64')]],
  'a map in tiles': ({ x }) => ['Transpose', [x([132, 100])]],
  'a map in ragged tiles': ({ x }) => ['Transpose', [x([131, 77], 'int16')]],
  'a sum along rows': ({ x }) => ['Sum', [x([5, 20011])], { axis: 1 }],
  'a sum down columns': ({ x }) => ['Sum', [x([301, 260])], { axis: 0 }],
  'a sum down short rows': ({ x }) => ['Sum', [x([40001, 3])], { axis: 0 }],
  'a scan along a row': ({ x }) => ['CumSum', [x([30001])]],
  'a scan down columns': ({ x }) => ['CumSum', [x([203, 77], 'int32')], { axis: 0 }],
  'a tiled product': ({ x }) => ['MatMul', [x([132, 300]), x([300, 140])]],
  'a tiled product of integers': ({ x }) => ['MatMul', [x([3, 37, 21], 'int32'), x([21, 45], 'int32')]],
  'a thin product along rows': ({ x }) => ['MatMul', [x([3, 1200]), x([70, 1200], 'float16')], { transposeB: true }],
  'a thin product down columns': ({ x }) => ['MatMul', [x([8, 700]), x([700, 100])]],
  'a thin product of codes': ({ x }) => ['QuantizedMatMul', [x([2, 512]), x([70, 256], 'uint8', 255), x([70, 16])]],
  'a tiled Conv': ({ x }) => ['Conv', [x([2, 3, 12, 13]), x([8, 3, 3, 3])], padded],
  'a Conv of packed weights': ({ x }) => ['Conv', [x([1, 16, 92, 92]), x([8, 16, 1, 2])]],
  'a direct Conv': ({ x }) => ['Conv', [x([2, 4, 20, 21]), x([4, 1, 3, 3])], { ...padded, groups: 4 }],
  'a tiled ConvGradFilter': ({ x }) => [
    'ConvGradFilter',
    [x([2, 8, 20, 20]), x([2, 3, 20, 20])],
    { ...padded, filterShape: [8, 3, 3, 3] },
  ],
  'a direct ConvGradFilter': ({ x }) => [
    'ConvGradFilter',
    [x([2, 2, 20, 20]), x([2, 3, 20, 20])],
    { ...padded, filterShape: [2, 3, 3, 3] },
  ],
  MaxPool: ({ x }) => ['MaxPool', [x([2, 3, 21, 25])], window],
  AveragePool: ({ x }) => ['AveragePool', [x([2, 3, 21, 25])], window],
  MaxPoolGrad: ({ x }) => ['MaxPoolGrad', [x([2, 3, 10, 12]), x([2, 3, 21, 25])], window],
  AveragePoolGrad: ({ x }) => ['AveragePoolGrad', [x([2, 3, 10, 12])], { ...window, inputShape: [2, 3, 21, 25] }],
  Softmax: ({ x }) => ['Softmax', [x([3, 2500])]],
  SoftmaxCrossEntropy: ({ x }) => ['SoftmaxCrossEntropy', [x([70, 101]), x([70], 'int32')]],
  SoftmaxCrossEntropyGrad: ({ x }) => ['SoftmaxCrossEntropyGrad', [x([70]), x([70, 101]), x([70], 'int32')]],
  'a Sort of short rows': ({ x }) => ['Sort', [x([50, 100])]],
  'an ArgSort of short rows': ({ x }) => ['ArgSort', [x([3, 1000], 'float64')]],
  'a Sort of long rows': ({ x }) => ['Sort', [x([2, 5000], 'int64')]],
  'an ArgSort of long rows': ({ x }) => ['ArgSort', [x([5000])]],
  'a Take of rows': ({ x }) => ['Take', [x([101, 16]), x([300], 'int32')]],
  'an Fft of rows': ({ x }) => ['Fft', [x([40, 256])]],
  'an Fft of columns': ({ x }) => ['Fft', [x([60, 90])], { axes: [0] }],
  'a sparse product': ({ x, sparse }) => ['MatMul', [sparse(300, 60, 16), x([60])]],
  SampledMatMul: ({ x, sparse }) => ['SampledMatMul', [x([100, 16]), x([16, 60]), sparse(100, 60, 5)]],
  GaussianBlur: ({ x }) => ['GaussianBlur', [x([60, 100])], { sigma: 1 }],
  'GaussianBlur of odd rows': ({ x }) => ['GaussianBlur', [x([61, 99])], { sigma: 1, border: 'reflect' }],
  Histogram: ({ x }) => ['Histogram', [x([40000], 'uint8')], { bins: 20 }],
  Label: ({ x }) => ['Label', [x([3, 90, 70], 'bool')], { connectivity: 2 }],
  LabelStatistics: ({ x }) => ['LabelStatistics', [x([130, 150], 'int32', 9), x([130, 150])], { count: 9 }],
};

/** The values of each output of one of the tour's calls. */
export function visit(rt, title, device) {
  return rt.scope((scope) => {
    const [name, inputs, config] = TOUR[title](makerFor(scope, device));
    return Promise.all(scope.call(name, inputs, config).map((y) => y.read()));
  });
}
