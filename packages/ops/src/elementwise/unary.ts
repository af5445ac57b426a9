import { defineDifferentiable, defineElementwise } from './define.js';

const complex = (...data: number[]) => ({ data, dtype: 'complex64', shape: [1] }) as const;

export const unary = defineDifferentiable(['x'], {
  Negative: { doc: '-x.', code: '(x) => -x', example: { inputs: [[1, -2]], outputs: [[-1, 2]] } },
  Abs: {
    doc: 'The magnitude of x. It is real for a complex x.',
    code: '(x) => abs(x)',
    example: { inputs: [[1, -2]], outputs: [[1, 2]] },
  },
  Sign: {
    doc: '-1, 0 or 1; for a complex x, x / |x|.',
    code: '(x) => sign(x)',
    example: { inputs: [[3, 0, -2]], outputs: [[1, 0, -1]] },
  },
  Square: { doc: 'x * x.', code: '(x) => square(x)', example: { inputs: [[3, -2]], outputs: [[9, 4]] } },
  Sqrt: { doc: 'The square root.', code: '(x) => sqrt(x)', example: { inputs: [[4, 2.25]], outputs: [[2, 1.5]] } },
  Floor: { doc: 'x rounded down.', code: '(x) => floor(x)', example: { inputs: [[1.5, -1.5]], outputs: [[1, -2]] } },
  Ceil: { doc: 'x rounded up.', code: '(x) => ceil(x)', example: { inputs: [[1.5, -1.5]], outputs: [[2, -1]] } },
  Trunc: {
    doc: 'x rounded toward zero.',
    code: '(x) => trunc(x)',
    example: { inputs: [[1.5, -1.5]], outputs: [[1, -1]] },
  },
  Round: {
    doc: 'The nearest whole number; a tie goes to the even one.',
    code: '(x) => round(x)',
    example: { inputs: [[1.5, 2.5]], outputs: [[2, 2]] },
  },
});

export const complexParts = defineElementwise(['x'], {
  Conj: {
    doc: 'The complex conjugate.',
    code: '(x) => conj(x)',
    example: { inputs: [complex(3, 4)], outputs: [complex(3, -4)] },
  },
  Real: { doc: 'The real part.', code: '(x) => real(x)', example: { inputs: [complex(3, 4)], outputs: [[3]] } },
  Imag: { doc: 'The imaginary part.', code: '(x) => imag(x)', example: { inputs: [complex(3, 4)], outputs: [[4]] } },
});

export const { Negative, Abs, Sign, Square, Sqrt, Floor, Ceil, Trunc, Round } = unary.functions;
export const { Conj, Real, Imag } = complexParts.functions;
