import { defineElementwise } from './define.js';

const int32 = (...data: number[]) => ({ data, dtype: 'int32' }) as const;

export const connectives = defineElementwise(['a', 'b'], {
  LogicalAnd: {
    doc: 'Whether a and b are both nonzero.',
    code: '(a, b) => logicalAnd(a, b)',
    example: { inputs: [[0, 2], 3], outputs: [[false, true]] },
  },
  LogicalOr: {
    doc: 'Whether a or b is nonzero.',
    code: '(a, b) => logicalOr(a, b)',
    example: { inputs: [[0, 2], 0], outputs: [[false, true]] },
  },
  LogicalXor: {
    doc: 'Whether just one of a and b is nonzero.',
    code: '(a, b) => logicalXor(a, b)',
    example: { inputs: [[0, 2], 3], outputs: [[true, false]] },
  },
  BitwiseAnd: {
    doc: 'The bits that a and b both have.',
    code: '(a, b) => a & b',
    example: { inputs: [int32(3, 12), 6], outputs: [int32(2, 4)] },
  },
  BitwiseOr: {
    doc: 'The bits that a or b has.',
    code: '(a, b) => a | b',
    example: { inputs: [int32(3, 12), 6], outputs: [int32(7, 14)] },
  },
  BitwiseXor: {
    doc: 'The bits that just one of a and b has.',
    code: '(a, b) => a ^ b',
    example: { inputs: [int32(3, 12), 6], outputs: [int32(5, 10)] },
  },
  LeftShift: {
    doc: 'a shifted left by b bits. A count outside the width gives 0.',
    code: '(a, b) => a << b',
    example: { inputs: [int32(3, -1), 2], outputs: [int32(12, -4)] },
  },
  RightShift: {
    doc: 'a shifted right by b bits, keeping its sign.',
    code: '(a, b) => a >> b',
    example: { inputs: [int32(13, -5), 2], outputs: [int32(3, -2)] },
  },
});

export const { LogicalAnd, LogicalOr, LogicalXor, BitwiseAnd, BitwiseOr, BitwiseXor, LeftShift, RightShift } =
  connectives.functions;

export const negations = defineElementwise(['x'], {
  LogicalNot: {
    doc: 'Whether x is zero.',
    code: '(x) => logicalNot(x)',
    example: { inputs: [[0, 2]], outputs: [[true, false]] },
  },
  Invert: {
    doc: 'x with every bit flipped.',
    code: '(x) => ~x',
    example: { inputs: [int32(0, 5)], outputs: [int32(-1, -6)] },
  },
});

export const { LogicalNot, Invert } = negations.functions;
