import type { FamilyParts } from '../define-family.js';
import { concatenation } from './concat.js';
import cpu from './cpu/index.js';
import { cropping } from './crop.js';
import { flipping } from './flip.js';
import { padding } from './pad.js';
import { rolling } from './roll.js';
import { transposition } from './transpose.js';

/** Functions that only move elements. */
export default {
  portable: [transposition, flipping, rolling, concatenation, padding, cropping],
  tuned: [cpu],
} satisfies FamilyParts;
