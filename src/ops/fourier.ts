import cpu from '@opyard/ops/fourier/cpu/index';
import gpu from '@opyard/ops/fourier/gpu/index';
import portable from '@opyard/ops/fourier/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/fourier/index';

/** Fourier transforms. */
export default defineFamily('fourier', { portable, tuned: [cpu, gpu] });
