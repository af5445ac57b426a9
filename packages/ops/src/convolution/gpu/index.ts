import { kernel, resultType, sizeOf, type AnyFunction, type BufferArgs, type Kernel } from '@opyard/core';
import { fitsBindings, type GpuTraits } from '@opyard/gpu';
import { computeIn, isAllFloat32, runInParts } from '../../products/gpu/product.js';
import { geometryOf, type Geometry } from '../geometry.js';
import { Conv, ConvGradFilter, ConvGradInput } from '../functions.js';
import { backward, forward, type Correlation } from './correlation.js';
import { MAX_DIRECT_TAPS, directCorrelations, directFilterGradient } from './direct.js';
import { tiledCorrelations, tiledFilterGradient, type Planned } from './tiled.js';
import { winogradKernel } from './winograd.js';

/** With fewer results than this to a position and group, sharing patches in a tile does not pay. */
const FEWEST_FOR_TILES = 5;
/** The gradient of the input takes a dispatch for each phase of the strides. */
const MAX_PHASES = 256;

const isDirect = (c: Correlation) =>
  c.outputs < FEWEST_FOR_TILES && c.taps_down * c.taps_across <= MAX_DIRECT_TAPS && c.channels <= 1024;

function correlate(all: readonly Correlation[], gpu: GpuTraits): Planned {
  return all.every(isDirect) ? directCorrelations(all) : tiledCorrelations(all, gpu);
}

/** `images` is the input that is read in patches. `shapes` picks those of x and w from the two inputs and the output. */
function convolutionKernel(
  fn: AnyFunction,
  images: 0 | 1,
  [x, w]: readonly [number, number],
  plan: (geometry: Geometry, gpu: GpuTraits) => Planned,
): Kernel {
  const geometryFor = (inputs: BufferArgs, outputs: BufferArgs, config: object) => {
    const shapes = [...inputs.all, ...outputs.all].map(({ shape }) => shape);
    return geometryOf(shapes[x]!, shapes[w]!, config as Parameters<typeof geometryOf>[2]);
  };
  return kernel(fn, 'gpu', {
    name: 'wgsl',
    handles: { wholeOutput: true },
    ...(fn === Conv && { takesEpilogue: isAllFloat32 }),
    accepts(inputs, config, { outputs, gpu }) {
      const [first, second] = inputs as unknown as BufferArgs['all'];
      if (!['float16', 'bfloat16', 'float32'].includes(resultType(first!, second!))) return 'it computes in float32';
      if (first!.size === 0 || second!.size === 0) return 'there is nothing to multiply';
      const [down, across] = (config as { strides: [number, number] }).strides;
      if (down * across > MAX_PHASES) return 'the strides are too long';
      return fitsBindings(gpu, ...[first!, second!, outputs[0]!].map(({ shape }) => 4 * sizeOf(shape)));
    },
    plan: (inputs, outputs, { config, gpu }) => outputs.at(0).size && plan(geometryFor(inputs, outputs, config), gpu),
    calc(inputs, outputs, context) {
      const { plan: planned, dispatch } = context;
      if (!planned) return;
      computeIn('float32', inputs, outputs, context, (first, second, result) => {
        const [a, b] = images === 0 ? [second, first] : [first, second];
        runInParts(context, planned.parts, result, (multiply) => {
          for (const { packing, ...launch } of planned.steps) {
            const weights = packing ? context.empty([packing.size], 'float32') : a;
            if (packing) dispatch({ ...packing.launch, buffers: { a, c: weights } });
            multiply(launch, { a: weights, b });
          }
        });
      });
    },
  });
}

export default [
  convolutionKernel(Conv, 0, [0, 1], (geometry, gpu) => correlate([forward(geometry)], gpu)),
  convolutionKernel(ConvGradInput, 0, [2, 1], (geometry, gpu) => correlate(backward(geometry), gpu)),
  convolutionKernel(ConvGradFilter, 1, [1, 2], (geometry, gpu) => {
    const correlation = forward(geometry);
    return isDirect(correlation) ? directFilterGradient(correlation) : tiledFilterGradient(correlation, gpu);
  }),
  winogradKernel,
] satisfies Kernel[];
