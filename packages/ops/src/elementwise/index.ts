import type { Family } from '../family.js';
import { binary } from './binary.js';
import { comparisons, classes } from './comparison.js';
import { copies } from './copy.js';
import { connectives, negations } from './logic.js';
import { where, clip } from './selection.js';
import { transcendental } from './transcendental.js';
import { unary } from './unary.js';

export { Add, Atan2, Divide, FloorDivide, Hypot } from './binary.js';
export { Maximum, Minimum, Multiply, Power, Remainder, Subtract } from './binary.js';
export { Equal, Greater, GreaterEqual, IsFinite, IsNan, Less, LessEqual, NotEqual } from './comparison.js';
export { Cast, Copy } from './copy.js';
export { BitwiseAnd, BitwiseOr, BitwiseXor, Invert, LeftShift } from './logic.js';
export { LogicalAnd, LogicalNot, LogicalOr, LogicalXor, RightShift } from './logic.js';
export { Clip, Where } from './selection.js';
export { Acos, Asin, Atan, Cos, Cosh, Erf, Exp } from './transcendental.js';
export { Expm1, Log, Log1p, Log2, Sin, Sinh, Tan, Tanh } from './transcendental.js';
export { Abs, Ceil, Conj, Floor, Imag, Negative, Real, Round, Sign, Sqrt, Square, Trunc } from './unary.js';

export default [
  binary,
  comparisons,
  classes,
  connectives,
  negations,
  unary,
  transcendental,
  where,
  clip,
  copies,
] satisfies Family[];
