// Take and Scatter move whole rows: all that lies after the indexed axis, which is contiguous.
import { add, atLeast, load, sub, type Expr, type FunctionBuilder } from '@opyard/cpu';

const PIECES = {
  1: ['v128.load8_splat', 'v128.store8_lane'],
  2: ['v128.load16_splat', 'v128.store16_lane'],
  4: ['v128.load32_zero', 'v128.store32_lane'],
  8: ['v128.load64_zero', 'v128.store64_lane'],
  16: ['v128.load', 'v128.store'],
} as const;

/** Roughly the simple operations that finding a row takes. */
export const ROW_WORK = 16;

type Piece = keyof typeof PIECES;

/** What the code for a row depends on: the bytes of its smallest piece, and whether that is all of it. */
export interface RowKind {
  readonly piece: Piece;
  readonly single: boolean;
}

/** The kind of a row of so many bytes. */
export function rowKindOf(bytes: number): RowKind {
  // The lowest bit that is set.
  const piece = ((bytes | 16) & -(bytes | 16)) as Piece;
  return { piece, single: piece === bytes };
}

/** The bytes of a row, which the kernel's word `rowBytes` holds. */
export const rowBytesOf = (fn: FunctionBuilder, { piece, single }: RowKind) => (single ? piece : fn.word('rowBytes'));

/** Emits the copy of a row, or with `combine`, which works on vectors, the update of one row by another. */
export function moveRow(
  fn: FunctionBuilder,
  kind: RowKind,
  [source, target]: readonly [Expr, Expr],
  combine?: (old: Expr, update: Expr) => Expr,
): void {
  const [from, to] = [fn.let(source), fn.let(target)];
  const move = (piece: Piece, offset: number) => {
    const [read, write] = PIECES[piece];
    const update = fn.let(load(read, from, offset));
    const value = combine ? combine(fn.let(load(read, to, offset)), update) : update;
    fn.store(write, to, value, offset, piece < 16 ? 0 : undefined);
  };
  if (kind.single) return move(kind.piece, 0);

  const rest = fn.let(fn.word('rowBytes'));
  const inSteps = (piece: Piece, count: number) =>
    fn.while(atLeast(rest, piece * count), () => {
      for (let i = 0; i < count; i++) move(piece, i * piece);
      for (const address of [from, to]) fn.set(address, add(address, piece * count));
      fn.set(rest, sub(rest, piece * count));
    });
  inSteps(16, 4);
  inSteps(16, 1);
  if (kind.piece < 16) inSteps(kind.piece, 1);
}
