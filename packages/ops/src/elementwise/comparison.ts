import { defineElementwise } from './define.js';

export const comparisons = defineElementwise(['a', 'b'], {
  Equal: {
    doc: 'Whether a equals b.',
    code: '(a, b) => a === b',
    example: { inputs: [[1, 2, 3], 2], outputs: [[false, true, false]] },
  },
  NotEqual: {
    doc: 'Whether a differs from b.',
    code: '(a, b) => a !== b',
    example: { inputs: [[1, 2, 3], 2], outputs: [[true, false, true]] },
  },
  Less: {
    doc: 'Whether a < b.',
    code: '(a, b) => a < b',
    example: { inputs: [[1, 2, 3], 2], outputs: [[true, false, false]] },
  },
  LessEqual: {
    doc: 'Whether a <= b.',
    code: '(a, b) => a <= b',
    example: { inputs: [[1, 2, 3], 2], outputs: [[true, true, false]] },
  },
  Greater: {
    doc: 'Whether a > b.',
    code: '(a, b) => a > b',
    example: { inputs: [[1, 2, 3], 2], outputs: [[false, false, true]] },
  },
  GreaterEqual: {
    doc: 'Whether a >= b.',
    code: '(a, b) => a >= b',
    example: { inputs: [[1, 2, 3], 2], outputs: [[false, true, true]] },
  },
});

export const { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual } = comparisons.functions;

export const classes = defineElementwise(['x'], {
  IsNan: {
    doc: 'Whether x is NaN.',
    code: '(x) => isNaN(x)',
    example: { inputs: [[1, NaN]], outputs: [[false, true]] },
  },
  IsFinite: {
    doc: 'Whether x is neither infinite nor NaN.',
    code: '(x) => isFinite(x)',
    example: { inputs: [[1, Infinity]], outputs: [[true, false]] },
  },
});

export const { IsNan, IsFinite } = classes.functions;
