import { definePlugin } from 'opyard';
import { Interpolate, interpolate } from './interpolate.js';
import { Normalize, normalize } from './normalize.js';
import { Snake, snake, snakeByHand } from './snake.js';

export default definePlugin({
  name: 'opyard-signals',
  functions: [Snake, Normalize, Interpolate],
  kernels: [snake, snakeByHand, normalize, interpolate],
});

// Gives rt.call('Snake', ...) its types in every program that imports this package.
declare module 'opyard' {
  interface KnownFunctions {
    Snake: typeof Snake;
    Normalize: typeof Normalize;
    Interpolate: typeof Interpolate;
  }
}
