// Conv by 3x3 filters with 16 products for four results, in place of 36. A direct convolution already runs at MatMul's rate.
// Tiles of 2x2 keep its accuracy: the transforms only add and halve, and each result depends on its own window alone.
import { BufferArg, kernel, type KernelContext, type Tensor } from '@opyard/core';
import { addressOf, prepare } from '@opyard/cpu';
import { Copy } from '../../elementwise/functions.js';
import { MatMul } from '../../products/functions.js';
import { Sum } from '../../reduction/functions.js';
import { Conv } from '../functions.js';
import { geometryOf, type Geometry } from '../geometry.js';
import { PANEL, STRIP, TERMS, emitWinograd } from './winograd-tiles.js';

/** With fewer channels or filters, or fewer results for each filter, the transforms cost more than they save. */
const LEAST = { channels: 16, results: 256 };
/** The terms of this many take half of a thread's scratch. */
const MOST_CHANNELS = 1024;

/** The four terms of three taps along one axis. */
const termsOf = ([a, b, c]: readonly number[]) => [a!, (a! + b! + c!) / 2, (a! - b! + c!) / 2, c!];
const UNITS = [0, 1, 2].map((tap) => termsOf([0, 1, 2].map((each) => Number(each === tap))));
/** What each of nine taps gives to each of the terms. */
const FROM_TAPS = UNITS.flatMap((down) => UNITS.map((across) => across.flatMap((a) => down.map((d) => a * d))));

const stripsOf = (g: Geometry) => ({ down: Math.ceil(g.outHeight / 2), across: Math.ceil(g.outWidth / STRIP) });

function suits(g: Geometry): true | string {
  const isPlain = [g.groups, g.strideY, g.strideX, g.dilationY, g.dilationX].every((each) => each === 1);
  if (
    !isPlain ||
    g.filterHeight !== 3 ||
    g.filterWidth !== 3 ||
    Math.max(g.padTop, g.padBottom, g.padLeft, g.padRight) > 2
  )
    return 'it needs 3x3 filters, with no strides, dilations or groups, and paddings of at most 2';
  if (Math.min(g.channels, g.filters) < LEAST.channels || g.channels > MOST_CHANNELS || g.filters % PANEL !== 0)
    return `it needs ${LEAST.channels} to ${MOST_CHANNELS} channels, and ${LEAST.channels} filters or more, in fours`;
  const [{ down, across }, pixels] = [stripsOf(g), g.outHeight * g.outWidth];
  return (g.batch * pixels >= LEAST.results && pixels >= 0.7 * 2 * down * STRIP * across) || 'the images are too small';
}

function weightsOf(w: Tensor, g: Geometry, { tensor, empty, calc }: Pick<KernelContext, 'tensor' | 'empty' | 'calc'>) {
  const weights = empty([g.filters / PANEL, TERMS, g.channels, PANEL], 'float32');
  const taps = w.reshape([-1, PANEL, g.channels, 9]).transpose([0, 2, 3, 1]);
  calc(MatMul, [tensor(FROM_TAPS).T, taps], [weights.transpose([0, 2, 1, 3])]);
  return weights;
}

/** The kernel of Conv for float32 layers with 3x3 filters. */
export const winogradKernel = kernel(Conv, 'cpu', {
  name: 'winograd',
  handles: { wholeOutput: true },
  accepts: ([x, w], config) =>
    x.dtype === 'float32' && w.dtype === 'float32' ? suits(geometryOf(x.shape, w.shape, config)) : 'it needs float32',
  plan([x, w], _, { config, device }) {
    const g = geometryOf(x.shape, w.shape, config);
    const { down, across } = stripsOf(g);
    const [height, width] = [2 * down + 2, STRIP * across + 2];
    const steps = (side: string, planes: number, rows: number, columns: number) => ({
      [`${side}Row`]: 4 * columns,
      [`${side}Plane`]: 4 * columns * rows,
      [`${side}Image`]: 4 * columns * rows * planes,
    });
    const [{ channels, filters }, strips] = [g, g.batch * down * across];
    const run = prepare(device, {
      emit: emitWinograd,
      addresses: ['x', 'w', 'y'],
      words: {
        ...steps('x', channels, height, width),
        ...steps('y', filters, g.outHeight, g.outWidth),
        channels,
        filters,
        down,
        across,
        height: g.outHeight,
        lastStrip: strips - 1,
      },
      tasks: Math.ceil(strips / 2),
      work: 2 * strips * TERMS * channels * filters,
    });
    return { g, run, paddedShape: [g.batch, channels, height, width] };
  },
  calc(inputs, outputs, context) {
    const { plan, config, empty, call, calc } = context;
    const [{ g, run, paddedShape }, [x, w], y] = [plan, inputs, outputs.at(0).tensor];
    const padded = empty(paddedShape, 'float32');
    calc(Copy, [x], [padded.slice(null, null, [g.padTop, g.padTop + g.height], [g.padLeft, g.padLeft + g.width])]);
    run(addressOf(padded), addressOf(weightsOf(w.tensor, g, context)), addressOf(y));
    // The transforms make NaN of an infinity, and may overflow where the sums would not.
    if (!Number.isFinite(new BufferArg(call(Sum, [y])[0]).array('cpu')[0]))
      calc(Copy, call(Conv, inputs, config, { kernel: 'wasm' }), outputs);
  },
});
