import { OpyardError, bytesOf, defineFunction, kindOf, sizeOf } from '@opyard/core';
import type { TensorSpec } from '@opyard/core';
import { Generate, Map, Reduce, Scan } from '../primitives/functions.js';
import { countBetween, edgesOf, extremesOf, tally, type CallOn } from './histogram.js';
import { REAL_DTYPES } from './image.js';

const FLOAT_BINS = 256;
/** An integer image has a bin for each value, and their number is fixed before its range is known. */
const MAX_INTEGER_BINS = 2 ** 20;

/** The threshold that best splits an image's values in two. */
export const OtsuThreshold = defineFunction({
  name: 'OtsuThreshold',
  doc: "Otsu's threshold, which best splits the values in two. The foreground is what lies above it.",
  inputs: ['x'],
  outputs: ['threshold'],
  dtypes: REAL_DTYPES,
  infer([x]) {
    if (sizeOf(x.shape) === 0) throw new OpyardError('BAD_ARGUMENT', 'An empty image has no threshold.');
    return [{ shape: [], dtype: x.dtype }];
  },
  chunking: {
    calls: ([x], _, call): TensorSpec[] => call(...otsu(x, call, (edges) => countBetween(x, edges, call))),
  },
  examples: [{ inputs: [{ data: [1, 2, 3, 50, 52], dtype: 'uint8' }], outputs: [{ data: 3, dtype: 'uint8' }] }],
});

/** The first bin after which a split gives the greatest variance between the two classes. */
function bestSplit<Array extends TensorSpec>(counts: Array, call: CallOn<Array>): Array {
  // The sums are exact, so a run of empty bins ties exactly.
  const sums = call(Scan, [counts], {
    axis: 0,
    load: '(count, bin) => ({ weight: int64(count), moment: int64(count) * bin })',
    code: '(a, b) => ({ weight: a.weight + b.weight, moment: a.moment + b.moment })',
    store: '(r) => [r.weight, r.moment]',
  });
  const variances = call(Generate, [counts, ...sums], {
    shape: counts.shape,
    code: /* js */ `(counts, weights, moments, [bin]) => {
      const last = counts.shape[0] - 1;
      const [below, above] = [weights.at(bin), weights.at(last) - weights.at(bin)];
      if (counts.at(bin) === 0 || above === 0) return float64(0);
      const gap = moments.at(bin) / below - (moments.at(last) - moments.at(bin)) / above;
      return float64(below) * float64(above) * gap * gap;
    }`,
  });
  return call(Reduce, variances, {
    load: '(variance, bin) => ({ variance, bin: int32(bin) })',
    code: '(a, b) => b.variance > a.variance ? b : a',
    store: '(r) => r.bin',
  })[0]!;
}

/** The last call of those that give the threshold as scikit-image does. `count` gives the histogram of floats. */
export function otsu<Array extends TensorSpec>(
  x: Array,
  call: CallOn<Array>,
  count: (edges: Array) => Array,
): [fn: typeof Map | typeof Generate, inputs: Array[], config: object] {
  const [low, high] = extremesOf(x, call) as [Array, Array];
  if (kindOf(x.dtype) === 'float') {
    const edges = edgesOf(x.dtype, FLOAT_BINS, [low, high], call);
    const bin = bestSplit(count(edges), call);
    const code = /* js */ `(edges, bin, low, high, index) => {
      const centre = edges.at(bin.at()) / 2 + edges.at(bin.at() + 1) / 2;
      return low.at() === high.at() ? low.at() : ${x.dtype}(centre);
    }`;
    return [Generate, [edges, bin, low, high], { shape: [], code }];
  }
  const bins = Math.min(MAX_INTEGER_BINS, 256 ** bytesOf(x.dtype));
  const wide = bytesOf(x.dtype) === 8 ? 'uint64' : 'uint32';
  const binOf = /* js */ `(x, low) => {
    const offset = ${wide}(x) - ${wide}(low);
    ${bins < MAX_INTEGER_BINS ? '' : `check(offset < ${bins}, 'The values span over ${bins} integers. Cast them to floats.');`}
    return int32(offset);
  }`;
  const code = `(low, bin) => ${x.dtype}(${wide}(low) + ${wide}(bin))`;
  return [Map, [low, bestSplit(tally([x, low], bins, binOf, call), call)], { code }];
}
