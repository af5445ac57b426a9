import type { Kernel } from '@opyard/core';
import convolution from './convolution/index.js';
import fourier from './fourier/index.js';
import images from './images/index.js';
import indexing from './indexing/index.js';
import network from './network/index.js';
import order from './order/index.js';
import products from './products/index.js';
import sparse from './sparse/index.js';

/** The kernels that are written for this device by hand, where the primitives are not fast enough. */
export const tunedKernels: readonly Kernel[] = [
  products,
  convolution,
  indexing,
  order,
  network,
  sparse,
  fourier,
  images,
].flat();
