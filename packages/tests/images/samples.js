import { rt } from '../support/runtime.js';
import { sizeOf } from './reference.js';

const RANGES = {
  int8: [-128, 127],
  uint8: [0, 255],
  int16: [-32768, 32767],
  uint16: [0, 65535],
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [0, 2 ** 32 - 1],
};

/** An image whose values spread over its dtype's range, or for floats over about -100 to 100. */
export function randomImage(random, shape, dtype = 'float32') {
  const wide = () => (BigInt(random.int(0, 2 ** 32 - 1)) << 32n) | BigInt(random.int(0, 2 ** 32 - 1));
  const draw = {
    bool: () => Number(random() < 0.6),
    int64: () => BigInt.asIntN(64, wide()),
    uint64: wide,
    float16: () => random.int(-800, 800) / 8,
    float32: () => Math.fround(200 * random() - 100),
    float64: () => 200 * random() - 100,
  }[dtype];
  return { shape, dtype, data: Array.from({ length: sizeOf(shape) }, draw ?? (() => random.int(...RANGES[dtype]))) };
}

/** Calls a Function on plain images, into outputs that start wrong, and gives each output's values. */
export function compute(device, name, images, config = {}, options = {}) {
  return rt.scope(async (scope) => {
    const inputs = images.map(({ data, shape, dtype }) => scope.tensor(data, { shape, dtype, device }));
    const outputs = rt.infer(name, inputs, config).map(({ shape, dtype }) => {
      const data = Array.from({ length: sizeOf(shape) }, () => 77);
      return scope.tensor(data, { shape, dtype, device });
    });
    scope.calc(name, inputs, outputs, config, options);
    return Promise.all(outputs.map(async (output) => Array.from(await output.read())));
  });
}
