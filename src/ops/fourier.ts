import cpu from '@opyard/cpu/kernels/fourier/index';
import gpu from '@opyard/gpu/kernels/fourier/index';
import portable from '@opyard/ops/fourier/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/fourier/index';

/** Fourier transforms. */
export default defineFamily('fourier', { portable, tuned: [cpu, gpu] });
