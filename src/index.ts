import type { Runtime } from '@opyard/core';
import convolution from '@opyard/ops/convolution';
import fourier from '@opyard/ops/fourier';
import images from '@opyard/ops/images';
import indexing from '@opyard/ops/indexing';
import linalg from '@opyard/ops/linalg';
import network from '@opyard/ops/network';
import order from '@opyard/ops/order';
import products from '@opyard/ops/products';
import random from '@opyard/ops/random';
import sparse from '@opyard/ops/sparse';
import vision from '@opyard/ops/vision';
import { assembleRuntime, type RuntimeOptions } from './create-runtime.js';

export * from './api.js';
// By name, since TypeScript would give a plug-in's declaration a copy of an interface that came through `*`.
export type { ContextTypes, KnownFunctions, MatrixTypes, TraitTypes } from './api.js';

const FAMILIES = [order, indexing, products, convolution, network, sparse, fourier, random, linalg, images, vision];

/** A runtime with every built-in Function, on the CPU and, where there is an adapter, on the GPU. */
export function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  return assembleRuntime(FAMILIES, options);
}
