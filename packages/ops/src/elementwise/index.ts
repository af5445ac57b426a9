import type { FamilyParts } from '../define-family.js';
import { binary } from './binary.js';
import { comparisons, classes } from './comparison.js';
import { copies } from './copy.js';
import cpu from './cpu/index.js';
import { connectives, negations } from './logic.js';
import { where, clip } from './selection.js';
import { transcendental } from './transcendental.js';
import { complexParts, unary } from './unary.js';

/** Arithmetic, comparisons, casts and the like, element by element. */
export default {
  portable: [
    binary,
    comparisons,
    classes,
    connectives,
    negations,
    unary,
    complexParts,
    transcendental,
    where,
    clip,
    copies,
  ],
  tuned: [cpu],
} satisfies FamilyParts;
