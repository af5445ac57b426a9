// The pieces that labelling each block gave, as a union-find that is fed from the store a block at a time.
import { OpyardError, bytesOfArray, sizeOf, type Shape } from '@opyard/core';
import type { ZarrArray } from '@opyard/io';
import { cellAt, cellsIn, clipped, flatOf, gridOf, wholeOf, withRange, type Box } from '../boxes.js';
import { formatBytes } from '../sizes.js';

const BYTES_PER_PIECE = 8;

interface Setting {
  readonly shape: Shape;
  readonly block: Shape;
  readonly memory: number;
  readonly signal: AbortSignal | undefined;
}

type Three = readonly [number, number, number];

/** Every image is gone through as a stack. */
const asStack = (values: readonly number[], fill: number) => [fill, fill, ...values].slice(-3) as unknown as Three;

async function int32sOf(array: ZarrArray, { corner, shape }: Box): Promise<Int32Array> {
  const values = new Int32Array(sizeOf(shape));
  await array.read(corner, shape, bytesOfArray(values));
  return values;
}

/** The steps from a pixel to its neighbours in the next plane along `axis` of a stack. */
function stepsAcross(axis: number, connectivity: number): Three[] {
  const along = (each: number) => (each === axis ? [0] : [-1, 0, 1]);
  const steps = along(0).flatMap((z) => along(1).flatMap((y) => along(2).map((x) => [z, y, x] as const)));
  return steps.filter((step) => step.filter(Boolean).length < connectivity);
}

/** All the pieces of a mask. Piece `n` of a block, from 1, is `starts[block] + n`. */
export class Pieces {
  readonly #grid: Shape;
  readonly #starts: number[] = [];
  readonly #parents: Int32Array;
  readonly #numbers: Int32Array;

  private constructor(
    private readonly rows: ZarrArray,
    private readonly setting: Setting,
    /** How many pieces each block has. */
    readonly counts: readonly number[],
  ) {
    this.#grid = gridOf(setting.shape, setting.block);
    const total = counts.reduce((sum, count) => (this.#starts.push(sum), sum + count), 0);
    const bytes = Pieces.bytesFor(setting.shape, setting.block) + BYTES_PER_PIECE * total;
    if (bytes > setting.memory) {
      const reason = `The blocks hold ${total} pieces of objects, and joining them needs ${formatBytes(bytes)} of memory.`;
      throw new OpyardError('OUT_OF_MEMORY', reason, { call: 'Label' });
    }
    this.#parents = new Int32Array(total + 1).map((_, piece) => piece);
    this.#numbers = new Int32Array(total + 1);
  }

  /** The memory that goes to what is read: a layer of rows, or two faces. */
  static bytesFor(shape: Shape, block: Shape): number {
    const faces = block.map((_, axis) => sizeOf(block.map((length) => length + 2).with(axis, 1)));
    return 4 * Math.max(sizeOf(Pieces.#layerOf(shape, block)), 2 * Math.max(...faces));
  }

  /** The rows of the blocks whose pixels are mingled in row-major order. */
  static #layerOf(shape: Shape, block: Shape): Shape {
    const rows = shape.with(-1, gridOf(shape, block).at(-1)!);
    return shape.length > 1 ? rows.with(0, block[0]!) : rows;
  }

  /** `rows` has the greatest piece of each row of each block. */
  static async of(rows: ZarrArray, setting: Setting): Promise<Pieces> {
    const counts = [];
    for (const { part } of cellsIn(wholeOf(rows.shape), rows.chunks)) {
      setting.signal?.throwIfAborted();
      counts.push((await int32sOf(rows, part)).reduce((a, b) => Math.max(a, b)));
    }
    return new Pieces(rows, setting, counts);
  }

  /** Joins the pieces that touch across the seams along an axis, from each block's last face and its first. */
  async join(axis: number, lasts: ZarrArray, firsts: ZarrArray, connectivity: number): Promise<void> {
    const steps = stepsAcross(axis + 3 - lasts.shape.length, connectivity);
    const margin = connectivity > 1 ? 1 : 0;
    const seams = wholeOf(lasts.shape.with(axis, lasts.shape[axis]! - 1));
    for (const { part } of cellsIn(seams, lasts.chunks)) {
      this.setting.signal?.throwIfAborted();
      const wide = { corner: part.corner.map((at) => at - margin), shape: part.shape.map((n) => n + 2 * margin) };
      const beyond = clipped(withRange(wide, axis, part.corner[axis]! + 1, 1), wholeOf(firsts.shape));
      const [near, far] = await Promise.all([this.#piecesIn(lasts, part), this.#piecesIn(firsts, beyond)]);
      const [[depth, height, width], bounds] = [asStack(part.shape, 1), asStack(beyond.shape, 1)];
      const shift = asStack(part.corner.map((at, each) => at - beyond.corner[each]!).with(axis, 0), 0);
      for (let i = 0; i < depth * height * width; i++) {
        if (near[i] === 0) continue;
        const at = [Math.floor(i / (height * width)), Math.floor(i / width) % height, i % width] as const;
        for (const step of steps) {
          const [z, y, x] = [at[0] + shift[0] + step[0], at[1] + shift[1] + step[1], at[2] + shift[2] + step[2]];
          if (z < 0 || y < 0 || x < 0 || z >= bounds[0] || y >= bounds[1] || x >= bounds[2]) continue;
          const other = far[(z * bounds[1] + y) * bounds[2] + x]!;
          if (other !== 0) this.#parents[this.#rootOf(other)] = this.#rootOf(near[i]!);
        }
      }
    }
  }

  /**
   * Numbers the objects in the order of their first pixels, and gives how many there are. A block's pieces are in that
   * order too, so those that begin in a row are the ones up to its greatest that no earlier row had.
   */
  async number(): Promise<number> {
    const { shape, block, signal } = this.setting;
    const [[, height], [blockDepth, blockHeight]] = [asStack(shape, 1), asStack(block, 1)];
    const [, gridHeight, gridWidth] = asStack(this.#grid, 1);
    const seen = new Int32Array(this.counts.length);
    let [count, next] = [0, 0];
    for (const { part } of cellsIn(wholeOf(this.rows.shape), Pieces.#layerOf(shape, block))) {
      signal?.throwIfAborted();
      for (const greatest of await int32sOf(this.rows, part)) {
        const [row, column] = [Math.floor(next / gridWidth), next++ % gridWidth];
        if (greatest === 0) continue;
        const [z, y] = [Math.floor(row / height / blockDepth), Math.floor((row % height) / blockHeight)];
        const own = (z * gridHeight + y) * gridWidth + column;
        while (seen[own]! < greatest) this.#numbers[this.#rootOf(this.#starts[own]! + ++seen[own]!)] ||= ++count;
      }
    }
    return count;
  }

  /** The label of each piece of a block, after a 0 for the background. */
  numbersOf(block: number): Int32Array {
    const numbers = new Int32Array(this.counts[block]! + 1);
    return numbers.map((_, piece) => piece && this.#numbers[this.#rootOf(this.#starts[block]! + piece)]!);
  }

  /** A box of faces, with each block's own labels turned into pieces. A chunk of faces is that of one block. */
  async #piecesIn(faces: ZarrArray, box: Box): Promise<Int32Array> {
    const values = await int32sOf(faces, box);
    const [, height, width] = asStack(box.shape, 1);
    for (const { part } of cellsIn(box, faces.chunks)) {
      const start = this.#starts[flatOf(cellAt(part.corner, faces.chunks), this.#grid)]!;
      const [front, top, left] = asStack(
        part.corner.map((at, axis) => at - box.corner[axis]!),
        0,
      );
      const [planes, lines, length] = asStack(part.shape, 1);
      for (let line = 0; line < planes * lines; line++) {
        const first = ((front + Math.floor(line / lines)) * height + top + (line % lines)) * width + left;
        for (let i = first; i < first + length; i++) if (values[i] !== 0) values[i]! += start;
      }
    }
    return values;
  }

  #rootOf(piece: number): number {
    const parents = this.#parents;
    while (parents[piece] !== piece) piece = parents[piece] = parents[parents[piece]!]!;
    return piece;
  }
}
