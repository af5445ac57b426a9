import { defineFamily } from '../define-family.js';
import indexing from '../indexing/index.js';
import { distances } from './distance-transform.js';
import { suppression } from './non-max-suppression.js';
import { resizing } from './resize.js';

export * from './functions.js';

/** What comes before and after a vision model. */
export default defineFamily('vision', { portable: [resizing, suppression, distances], needs: [indexing] });
