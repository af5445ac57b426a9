import type { FamilyParts } from '../define-family.js';
import { ranges } from './arange.js';
import { filling } from './full.js';

/** Tensors that are made from nothing. */
export default { portable: [filling, ranges] } satisfies FamilyParts;
