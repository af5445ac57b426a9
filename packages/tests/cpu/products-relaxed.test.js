import { setFlagsFromString } from 'node:v8';
import test from 'ava';
import { testProducts } from './products.js';

if (Number.parseInt(process.versions.node) < 22) setFlagsFromString('--experimental-wasm-relaxed-simd');
await testProducts(test, { fused: true });
