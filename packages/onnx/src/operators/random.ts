// Each run draws new values. They come from Philox, so they are not those of another runtime for the same seed.
import { sizeOf, type DType, type Shape, type Tensor } from '@opyard/core';
import { Random } from '@opyard/ops';
import { unsupported } from '../errors.js';
import type { Call, Operators, Unrecorded } from '../run/operator.js';

type Draw = (shape: Shape, dtype: DType, config?: object) => Tensor;

const drawing = (make: (call: Call, draw: Draw) => Tensor): Unrecorded => ({
  unrecorded(call, services) {
    // The seed is a float, so its bits are taken.
    const [seed] = new Uint32Array(Float32Array.of(call.float('seed', Math.random())).buffer);
    const draw: Draw = (shape, dtype, config) =>
      call.one(Random, [], { ...config, shape, dtype, seed, counter: services.draw(sizeOf(shape)) });
    return call.rt.tidy(() => make(call, draw));
  },
});

const uniform = (call: Call) => ({ low: call.float('low', 0), high: call.float('high', 1) });
const normal = (call: Call) => ({ distribution: 'normal', mean: call.float('mean', 0), std: call.float('scale', 1) });

const fresh = (configOf: (call: Call) => object) =>
  drawing((call, draw) => draw(call.ints('shape') ?? [], call.dtype('dtype', 'float32'), configOf(call)));
const like = (configOf: (call: Call) => object) =>
  drawing((call, draw) => draw(call.value(0).shape, call.dtype('dtype', call.value(0).dtype), configOf(call)));

/** Random numbers, and Dropout for inference. */
export const RANDOM: Operators = {
  RandomNormal: fresh(normal),
  RandomNormalLike: like(normal),
  RandomUniform: fresh(uniform),
  RandomUniformLike: like(uniform),
  Bernoulli: drawing((call, draw) => {
    const chance = call.tensor(0);
    return call.map(
      '(chance, u) => u < chance',
      [chance, draw(chance.shape, 'float32')],
      {},
      call.dtype('dtype', chance.dtype),
    );
  }),
  Dropout(call) {
    if (call.number(2, 0) && call.number(1, 0.5) > 0) throw unsupported('Dropout in training mode');
    const x = call.value(0);
    return [x, call.wants(1) && call.full(x.shape, 1, call.opset < 10 ? x.dtype : 'bool')];
  },
};
