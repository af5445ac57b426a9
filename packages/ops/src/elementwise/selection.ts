import { defineDifferentiable } from './define.js';

export const where = defineDifferentiable(['condition', 'a', 'b'], {
  Where: {
    doc: 'a where the condition is nonzero, else b.',
    code: '(condition, a, b) => where(condition, a, b)',
    example: { inputs: [[true, false], [1, 2], 0], outputs: [[1, 0]] },
  },
});

export const { Where } = where.functions;

export const clip = defineDifferentiable(['x', 'low', 'high'], {
  Clip: {
    doc: 'x, but at least low and at most high. A NaN wins.',
    code: '(x, low, high) => clip(x, low, high)',
    example: { inputs: [[1, 5, 9], 2, 6], outputs: [[2, 5, 6]] },
  },
});

export const { Clip } = clip.functions;
