import { defineElementwise } from './define.js';

export const binary = defineElementwise(['a', 'b'], {
  Add: { doc: 'a + b.', code: '(a, b) => a + b', example: { inputs: [[1, 2], 3], outputs: [[4, 5]] } },
  Subtract: { doc: 'a - b.', code: '(a, b) => a - b', example: { inputs: [[1, 2], 3], outputs: [[-2, -1]] } },
  Multiply: { doc: 'a * b.', code: '(a, b) => a * b', example: { inputs: [[1, 2], 3], outputs: [[3, 6]] } },
  Divide: {
    doc: 'a / b. Integers give float64.',
    code: '(a, b) => a / b',
    example: { inputs: [[1, 2], 4], outputs: [[0.25, 0.5]] },
  },
});

export const { Add, Subtract, Multiply, Divide } = binary.functions;
