import type { Kernel } from '@opyard/core';
import { sparseProductInTiles } from '../product.js';
import { sparseProduct } from './product.js';

// On the CPU, tiles at run-time corners are slower than the Generate.
export default [{ ...sparseProductInTiles, device: 'gpu' }, sparseProduct] satisfies Kernel[];
