import type { Runtime } from '@opyard/core';
import { assembleRuntime, type RuntimeOptions } from './create-runtime.js';
import convolution from './ops/convolution.js';
import fourier from './ops/fourier.js';
import images from './ops/images.js';
import indexing from './ops/indexing.js';
import linalg from './ops/linalg.js';
import network from './ops/network.js';
import order from './ops/order.js';
import products from './ops/products.js';
import random from './ops/random.js';
import sparse from './ops/sparse.js';

export * from './api.js';
// By name, since TypeScript would give a plug-in's declaration a copy of an interface that came through `*`.
export type { ContextTypes, KnownFunctions, MatrixTypes, TraitTypes } from './api.js';

const FAMILIES = [order, indexing, products, convolution, network, sparse, fourier, random, linalg, images];

/** A runtime with every built-in Function, on the CPU and, where there is an adapter, on the GPU. */
export function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  return assembleRuntime(FAMILIES, options);
}
