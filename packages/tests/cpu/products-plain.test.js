import test from 'ava';
import { testProducts } from './products.js';

// Engines before Node 22's have relaxed SIMD only behind a flag.
await testProducts(test, { fused: Number.parseInt(process.versions.node) >= 22 });
