import { AbstractMatrix } from 'ml-matrix';

// ml-matrix declares the size as constructor arguments of a class whose real constructor takes none.
const Base = AbstractMatrix as unknown as abstract new () => AbstractMatrix;

const SLAB_LENGTH = 4096;
let slab = new Float64Array(0);
let used = 0;

/** Fresh zeros. Short arrays are cut from a slab, since allocating one costs more than a 3 by 3 matrix's arithmetic. */
function zeros(length: number): Float64Array {
  if (length > SLAB_LENGTH / 16) return new Float64Array(length);
  if (used + length > slab.length) [slab, used] = [new Float64Array(SLAB_LENGTH), 0];
  return slab.subarray(used, (used += length));
}

/**
 * An ml-matrix matrix in one array, column after column. Reflections and rotations run along columns, and ml-matrix's
 * own class, with an array for each row, fills the JavaScript heap when there are millions of rows.
 */
export class ColumnMatrix extends Base {
  constructor(
    override readonly rows: number,
    override readonly columns: number,
    readonly cells: Float64Array = zeros(rows * columns),
  ) {
    super();
  }

  override get(row: number, column: number): number {
    return this.cells[column * this.rows + row]!;
  }

  override set(row: number, column: number, value: number): this {
    this.cells[column * this.rows + row] = value;
    return this;
  }

  /** A view of a column, from the row `start` down. */
  column(index: number, start = 0): Float64Array {
    return this.cells.subarray(index * this.rows + start, (index + 1) * this.rows);
  }

  /** A copy, with rows for columns. */
  transposed(): ColumnMatrix {
    const result = new ColumnMatrix(this.columns, this.rows);
    for (let j = 0; j < this.columns; j++) for (let i = 0; i < this.rows; i++) result.set(j, i, this.get(i, j));
    return result;
  }
}

/** Ones on the diagonal, and zeros elsewhere. */
export function identity(rows: number, columns = rows): ColumnMatrix {
  const result = new ColumnMatrix(rows, columns);
  for (let k = 0; k < Math.min(rows, columns); k++) result.set(k, k, 1);
  return result;
}
