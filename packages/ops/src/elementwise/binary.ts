import { defineDifferentiable } from './define.js';

export const binary = defineDifferentiable(['a', 'b'], {
  Add: { doc: 'a + b.', code: '(a, b) => a + b', example: { inputs: [[1, 2], 3], outputs: [[4, 5]] } },
  Subtract: { doc: 'a - b.', code: '(a, b) => a - b', example: { inputs: [[1, 2], 3], outputs: [[-2, -1]] } },
  Multiply: { doc: 'a * b.', code: '(a, b) => a * b', example: { inputs: [[1, 2], 3], outputs: [[3, 6]] } },
  Divide: {
    doc: 'a / b. Integers give float64.',
    code: '(a, b) => a / b',
    example: { inputs: [[1, 2], 4], outputs: [[0.25, 0.5]] },
  },
  FloorDivide: {
    doc: 'a / b, rounded down. An integer over zero gives 0.',
    code: '(a, b) => floorDivide(a, b)',
    example: { inputs: [[7, -7], 2], outputs: [[3, -4]] },
  },
  Remainder: {
    doc: 'What FloorDivide leaves. It has the sign of b.',
    code: '(a, b) => remainder(a, b)',
    example: { inputs: [[7, -7], 3], outputs: [[1, 2]] },
  },
  Power: {
    doc: 'a to the power b. An integer to a negative power is truncated.',
    code: '(a, b) => a ** b',
    example: { inputs: [[2, -2], 3], outputs: [[8, -8]] },
  },
  Minimum: {
    doc: 'The lesser of a and b. A NaN wins.',
    code: '(a, b) => min(a, b)',
    example: { inputs: [[1, 5], 3], outputs: [[1, 3]] },
  },
  Maximum: {
    doc: 'The greater of a and b. A NaN wins.',
    code: '(a, b) => max(a, b)',
    example: { inputs: [[1, 5], 3], outputs: [[3, 5]] },
  },
  Atan2: {
    doc: 'The angle of the point (b, a), from -pi to pi.',
    code: '(a, b) => atan2(a, b)',
    example: { inputs: [[1, 0], -1], outputs: [[2.3561945, 3.1415927]] },
  },
  Hypot: {
    doc: 'sqrt(a^2 + b^2), without overflow on the way.',
    code: '(a, b) => hypot(a, b)',
    example: { inputs: [[5, 9], 12], outputs: [[13, 15]] },
  },
});

export const { Add, Subtract, Multiply, Divide, FloorDivide, Remainder, Power, Minimum, Maximum, Atan2, Hypot } =
  binary.functions;
