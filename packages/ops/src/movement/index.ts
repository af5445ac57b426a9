import type { Family } from '../family.js';
import { concatenation } from './concat.js';
import { cropping } from './crop.js';
import { flipping } from './flip.js';
import { padding } from './pad.js';
import { rolling } from './roll.js';
import { transposition } from './transpose.js';

export { Concat } from './concat.js';
export { Crop, CropGrad, Paste } from './crop.js';
export { Flip } from './flip.js';
export { Pad, PadGrad } from './pad.js';
export { Roll } from './roll.js';
export { Transpose } from './transpose.js';

export default [transposition, flipping, rolling, concatenation, padding, cropping] satisfies Family[];
