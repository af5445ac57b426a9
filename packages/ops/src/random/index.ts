import { defineFamily } from '../define-family.js';
import { randomness } from './random.js';

export * from './functions.js';

/** Random numbers. */
export default defineFamily('random', { portable: [randomness] });
