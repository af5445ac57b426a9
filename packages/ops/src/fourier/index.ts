import { defineFamily } from '../define-family.js';
import cpu from './cpu/index.js';
import { transform } from './fft.js';
import gpu from './gpu/index.js';
import { shifting } from './shift.js';

export * from './functions.js';

/** Fourier transforms. */
export default defineFamily('fourier', { portable: [transform, shifting], tuned: [cpu, gpu] });
