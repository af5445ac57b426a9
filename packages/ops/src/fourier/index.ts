import type { Family } from '../family.js';
import { transform } from './fft.js';
import { shifting } from './shift.js';

export { Fft } from './fft.js';
export { FftShift } from './shift.js';

export default [transform, shifting] satisfies Family[];
