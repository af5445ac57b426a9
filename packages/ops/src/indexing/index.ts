import type { Family } from '../family.js';
import { counted } from './counted.js';
import { scattering } from './scatter.js';
import { taking } from './take.js';

export { NonZero, Unique } from './counted.js';
export { Scatter } from './scatter.js';
export { Take } from './take.js';

export default [taking, scattering, counted] satisfies Family[];
