// The kernel language as TypeScript sees it. Every dtype's values are a `number` there.
import type { DType } from '@opyard/compiler';

/** An index or a shape. Its first items are listed, so that `shape[1]` is a number under any compiler options. */
export type Index = [number, number, number, number, number, number, number, number, ...number[]];

/** What an elementwise function takes. */
export type Operand = number | bigint | boolean | Tile;

/** Numbers, given apart or in arrays. */
type Indices = readonly (number | readonly number[])[];
type TileShape = number | readonly number[];

/** A tile if any of the operands is one. */
type Each<Operands, Element> = [Extract<Operands, Tile>] extends [never]
  ? Element
  : 0 extends 1 & Operands
    ? // oxlint-disable-next-line typescript/no-explicit-any -- an operand of unknown type may be either
      any
    : Tile;

type Unary<Element = number> = <X extends Operand>(x: X) => Each<X, Element>;
type Binary<Element = number> = <X extends Operand, Y extends Operand>(x: X, y: Y) => Each<X | Y, Element>;
type Variadic = <Xs extends Operand[]>(...xs: Xs) => Each<Xs[number], number>;

type UnaryName =
  | ('negative' | 'abs' | 'sign' | 'square' | 'floor' | 'ceil' | 'trunc' | 'round' | 'invert' | 'clz' | 'popcount')
  | ('sqrt' | 'rsqrt' | 'cbrt' | 'exp' | 'exp2' | 'expm1' | 'log' | 'log1p' | 'log2' | 'log10')
  | ('sin' | 'cos' | 'tan' | 'asin' | 'acos' | 'atan' | 'sinh' | 'cosh' | 'tanh' | 'asinh' | 'acosh' | 'atanh')
  | ('erf' | 'erfc' | 'lgamma' | 'conj' | 'real' | 'imag');
type BinaryName =
  | ('add' | 'subtract' | 'multiply' | 'divide' | 'truncDivide' | 'floorDivide' | 'fmod' | 'remainder')
  | ('pow' | 'power' | 'copysign' | 'atan2' | 'mulHigh')
  | ('bitwiseAnd' | 'bitwiseOr' | 'bitwiseXor' | 'leftShift' | 'rightShift');
type VariadicName = 'minimum' | 'maximum' | 'hypot';
type TestName = 'isNaN' | 'isNan' | 'isFinite' | 'logicalNot';
type ComparisonName =
  | ('equal' | 'notEqual' | 'less' | 'lessEqual' | 'greater' | 'greaterEqual')
  | ('logicalAnd' | 'logicalOr' | 'logicalXor');

/** A fold gives a number over everything, and a tile along axes. */
interface Fold<Options = unknown, Element = number> {
  (options: Options & ({ axis: number | readonly number[]; keepDims?: boolean } | { keepDims: true })): Tile;
  (options?: Options & { keepDims?: false }): Element;
}

type Combiner = (earlier: number, later: number) => number | boolean;

/** What tiles and tensors share. */
interface Indexed {
  readonly shape: Index;
  readonly rank: number;
  readonly size: number;
  readonly dtype: DType;
  /** One element, or zero out of range. */
  at(...index: Indices): number;
  /** The nearest element. */
  atClamped(...index: Indices): number;
}

/** An input of a Generate or a Tiles, inside kernel code. */
export interface InputTensor extends Indexed {
  /** A block. `corner` has an index for every axis, and `shape` covers the last axes. Out of range it is `fill`, or 0. */
  tile(corner: number | readonly number[], shape: TileShape, fill?: number | bigint | boolean): Tile;
}

/** An array of up to 4 axes, inside kernel code. Each elementwise function is also its method: `t.add(1).exp()`. */
export interface Tile
  extends
    Indexed,
    Record<UnaryName | TestName, () => Tile>,
    Record<BinaryName | VariadicName | ComparisonName, (other: Operand) => Tile>,
    Record<'min' | 'max' | 'argMin' | 'argMax', Fold>,
    Record<'sum' | 'mean', Fold<{ dtype?: DType }>>,
    Record<'any' | 'all', Fold<unknown, boolean>> {
  readonly T: Tile;
  reshape(...shape: Indices): Tile;
  cast(dtype: DType): Tile;
  clip(low: Operand, high: Operand): Tile;
  /** `yes` where this tile is true, and `no` elsewhere. */
  where(yes: Operand, no: Operand): Tile;
  /** Changes one element of this variable alone: the indices, then the value. */
  set(...args: [...index: Indices, value: number | bigint | boolean]): void;
  reduce(combiner: Combiner): number;
  reduce(combiner: Combiner, options: { axis?: number | readonly number[]; keepDims?: boolean }): Tile;
  /** The running sums along the last axis. */
  cumSum(options?: { dtype?: DType }): Tile;
  /** Each prefix along the last axis, combined. */
  scan(combiner: Combiner): Tile;
  /** The int32 positions that sort the last axis, stably. */
  argSort(): Tile;
  /** The `k` greatest along the last axis, greatest first. */
  topK(k: number): [values: Tile, indices: Tile];
}

/** What a message can show. Of a tile, that is its first elements. */
type Shown = string | Operand | readonly Shown[] | { readonly [field: string]: Shown };

/** The functions that all kernel code has. */
export interface Library
  extends
    Record<UnaryName | Exclude<DType, 'bool'> | 'toBits' | 'fromBits', Unary>,
    Record<BinaryName | 'complex' | 'uniform' | 'normal', Binary>,
    Record<VariadicName | 'min' | 'max', Variadic>,
    Record<TestName | 'bool', Unary<boolean>>,
    Record<ComparisonName, Binary<boolean>>,
    Record<'where' | 'clip', <Xs extends [Operand, Operand, Operand]>(...xs: Xs) => Each<Xs[number], number>> {
  readonly PI: number;
  /** `x` in the type of `model`. */
  readonly castLike: <X extends Operand>(model: Operand, x: X) => Each<X, number>;
  /** One block of the random generator, in words of 32 bits. */
  readonly philox: (counter: readonly number[], key: readonly number[]) => [number, number, number, number];
  readonly zeros: (shape: TileShape, dtype?: DType) => Tile;
  readonly full: (shape: TileShape, value: Operand, dtype?: DType) => Tile;
  readonly arange: (length: number) => Tile;
  /** A tile whose elements come from their indices. */
  readonly build: (shape: TileShape, element: (...index: Index) => number | bigint | boolean) => Tile;
  /** NumPy's matmul, for one or two axes. For a number from two rows, write `a.multiply(b).sum()`. */
  readonly dot: (a: Tile, b: Tile, options?: { dtype?: DType }) => Tile;
  /** Fails the call with `OUT_OF_RANGE`, unless the condition holds. Each value fills a `{}` of the message, or follows it. */
  readonly check: (condition: Operand, message: string, ...values: Shown[]) => void;
  /** Shows a line, on any device. */
  readonly print: (...values: Shown[]) => void;
}
