export { Concat } from './concat.js';
export { Crop, CropGrad, Paste } from './crop.js';
export { Flip } from './flip.js';
export { Pad, PadGrad } from './pad.js';
export { Roll } from './roll.js';
export { Transpose } from './transpose.js';
