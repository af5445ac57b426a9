import { definePlugin, type Plugin } from '@opyard/core';
import type { Family } from './family.js';
import convolution from './convolution/index.js';
import creation from './creation/index.js';
import elementwise from './elementwise/index.js';
import fourier from './fourier/index.js';
import images from './images/index.js';
import indexing from './indexing/index.js';
import linalg from './linalg/index.js';
import movement from './movement/index.js';
import network from './network/index.js';
import order from './order/index.js';
import primitives from './primitives/index.js';
import products from './products/index.js';
import random from './random/index.js';
import reduction from './reduction/index.js';
import scan from './scan/index.js';
import sparse from './sparse/index.js';

const FAMILIES = [
  ...primitives,
  ...elementwise,
  ...creation,
  ...reduction,
  ...scan,
  ...movement,
  ...indexing,
  ...order,
  ...products,
  ...convolution,
  ...network,
  ...sparse,
  ...fourier,
  ...random,
  ...linalg,
  ...images,
] as const satisfies readonly Family[];

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** Every built-in Function, by name. */
export type BuiltIns = Intersection<(typeof FAMILIES)[number]['functions']>;

/** The built-in Functions and their portable kernels. */
export const builtIns: Plugin = definePlugin({
  name: 'opyard/ops',
  functions: FAMILIES.flatMap((family) => Object.values(family.functions)),
  kernels: FAMILIES.flatMap((family) => family.kernels),
});
