import type { Arrangement } from './arrangements.js';
import type { ShapeKind } from './shapes.js';

/** How much `checkFunction` tries. Compiling takes most of the time, and each dtype and layout compiles anew. */
export type Effort = 'quick' | 'normal' | 'full';

/** Kinds of shapes to try, each with the arrangements of its arguments beyond the plain one. */
export type Round = readonly (readonly [ShapeKind, ...Arrangement[]])[];

/** What one effort tries. */
export interface Agenda {
  /** For the first example. */
  readonly first: Round;
  /** For each later one. */
  readonly later: Round;
  /** For each other dtype. */
  readonly retyped: Round;
  /** For each other config. */
  readonly reconfigured: Round;
  /** Where the gradients of each example are tried. */
  readonly gradients: readonly ShapeKind[];
  /** How many other configs. */
  readonly configs: number;
  /** How many other dtypes. */
  readonly dtypes: number;
  /** Whether those go with every example, or each with one. */
  readonly everyPair: boolean;
}

const ALL = ['stepped', 'transposed', 'shifted', 'add', 'stepped add', 'in place', 'overlapping'] as const;

const THOROUGH: Round = [
  ['same'],
  ['empty', 'stepped', 'add'],
  ['empty'],
  ['empty'],
  ['single', 'add'],
  ['odd', ...ALL],
  ['odd', 'broadcast'],
  ['even', 'shifted', 'transposed'],
  ['higher', 'stepped'],
  ['lower'],
  ['medium', 'in place'],
  ['medium'],
  ['long'],
  ['large'],
];

/** What each effort tries. */
export const AGENDAS: Record<Effort, Agenda> = {
  quick: {
    first: [['empty'], ['odd', 'stepped', 'add', 'in place'], ['medium']],
    later: [['odd']],
    retyped: [['odd']],
    reconfigured: [['odd']],
    gradients: ['odd'],
    configs: 1,
    dtypes: 1,
    everyPair: false,
  },
  normal: {
    first: THOROUGH,
    later: [['empty'], ['odd', 'stepped', 'add', 'in place'], ['medium']],
    retyped: [['odd', 'stepped add']],
    reconfigured: [['odd']],
    gradients: ['same', 'odd', 'higher'],
    configs: 12,
    dtypes: Infinity,
    everyPair: false,
  },
  full: {
    first: [...THOROUGH, ['even', ...ALL], ['medium', ...ALL], ['long', 'stepped'], ['large', 'transposed', 'add']],
    later: THOROUGH,
    retyped: [['empty'], ['odd', 'stepped', 'shifted', 'add', 'in place'], ['medium']],
    reconfigured: [['empty'], ['odd', 'stepped', 'add'], ['medium']],
    gradients: ['same', 'single', 'odd', 'even', 'higher', 'lower'],
    configs: Infinity,
    dtypes: Infinity,
    everyPair: true,
  },
};
