// LAPACK overwrites its matrices and wants them by columns, so a call works on copies. As in NumPy, they are in double
// precision whatever the dtype.
import { BufferArg, OpyardError, broadcastShapes, kindOf, partsOf, sizeOf } from '@opyard/core';
import type { BufferArgs, DType, KernelContext, Shape, Tensor } from '@opyard/core';
import { Cast, Generate, Map, Reduce } from '@opyard/ops';
import type { Matrix } from '../library/lapack.js';
import { turned } from '../products/multiply.js';

/** Why a matrix has no result. It completes the sentence "The matrix ...". */
export class Unsuitable extends Error {}

/** A matrix for each member of a batch. */
export interface Stack {
  /** They lie in this, which has the matrices transposed. */
  readonly tensor: Tensor;
  readonly at: (index: number) => Matrix;
}

/** What becomes of an output: a Stack, its values as a tensor, or a function that writes it. */
export type Result = Stack | Tensor | ((output: BufferArg) => void);

const GREATEST = { load: '(x) => abs(x)', code: '(a, b) => maximum(a, b)', identity: 0, commutative: true, axis: 1 };

function stackOf(tensor: Tensor): Stack {
  const cells = new BufferArg(tensor).array('cpu') as Float64Array;
  const [columns, rows] = tensor.shape.slice(-2) as [number, number];
  const parts = tensor.dtype === 'complex128' ? 2 : 1;
  const each = rows * columns * parts;
  return { tensor, at: (index) => ({ cells: cells.subarray(index * each, (index + 1) * each), rows, columns, parts }) };
}

/** An input as matrices: a vector is a column. */
export const matricesOf = ({ tensor, shape }: BufferArg): Tensor =>
  shape.length === 1 ? tensor.reshape([...shape, 1]) : tensor;

/** The working copies of one call. */
export class Batch {
  private constructor(
    readonly shape: Shape,
    readonly dtype: 'float64' | 'complex128',
    private readonly context: Pick<KernelContext, 'call' | 'calc' | 'empty'>,
  ) {}

  static of({ all }: BufferArgs, context: Batch['context']): Batch {
    const dtype = all.some(({ dtype: own }) => kindOf(own) === 'complex') ? 'complex128' : 'float64';
    return new Batch(broadcastShapes(...all.map(({ shape }) => shape.slice(0, -2))), dtype, context);
  }

  /** The same for one input alone, whose matrices are then not repeated for the members that share them. */
  ownTo(matrices: Tensor): Batch {
    return new Batch(matrices.shape.slice(0, -2), this.dtype, this.context);
  }

  /** A copy of some matrices. */
  read(matrices: Tensor): Stack {
    const spread = turned(matrices.broadcastTo([...this.shape, ...matrices.shape.slice(-2)]));
    return stackOf(this.context.call(Cast, [spread], { dtype: this.dtype })[0]);
  }

  /** The transposes of matrices that will not be overwritten. They are copied only if they must be. */
  borrowTransposes(matrices: Tensor): Stack {
    const fits = matrices.dtype === this.dtype && sizeOf(matrices.shape.slice(0, -2)) === sizeOf(this.shape);
    return fits && matrices.layout.contiguous ? stackOf(matrices) : this.read(turned(matrices));
  }

  zeros(rows: number, columns: number, dtype: DType = this.dtype): Stack {
    return stackOf(this.context.empty([...this.shape, columns, rows], dtype));
  }

  /** For each member, the greatest magnitude of a cell, or NaN if one is NaN. */
  magnitudes({ tensor }: Stack): Float64Array {
    const count = sizeOf(this.shape);
    const cells = tensor.view({ dtype: 'float64', shape: [count, (tensor.size * partsOf(tensor.dtype)) / count] });
    const [greatest] = this.context.call(Reduce, [cells], GREATEST);
    return new BufferArg(greatest!).array('cpu', 'float64');
  }

  /** The result that has `code`, of an entry, its row and its column, for a top left corner of each matrix. */
  mapped({ tensor }: Pick<Stack, 'tensor'>, code: string): Result {
    const { call, calc } = this.context;
    const counting = (length: number) => call(Generate, [], { shape: [length], code: '([i]) => i' })[0]!;
    return (output) => {
      const [rows, columns] = output.shape.slice(-2) as [number, number];
      const corner = turned(tensor).slice(...this.shape.map(() => null), [0, rows], [0, columns]);
      const inputs = [corner, counting(rows).reshape([rows, 1]), counting(columns)];
      calc(Map, inputs, [output], { code, dtype: output.dtype });
    };
  }

  /** The result that is the upper triangle of each matrix. */
  upper(stack: Stack): Result {
    return this.mapped(stack, '(x, i, j) => i <= j ? x : 0');
  }

  /** Computes each member, and names the one that has no result. */
  each(compute: (index: number) => void): void {
    for (let index = 0, count = sizeOf(this.shape); index < count; index++) {
      try {
        compute(index);
      } catch (error) {
        if (!(error instanceof Unsuitable)) throw error;
        const which = this.shape.length > 0 ? `Matrix ${index} of the batch` : 'The matrix';
        throw new OpyardError('BAD_ARGUMENT', `${which} ${error.message}.`);
      }
    }
  }

  /** Moves the results to the outputs. It comes last, so that a call that fails leaves those as they were. */
  write(outputs: BufferArgs, ...results: Result[]): void {
    outputs.all.forEach((output, i) => {
      const result = results[i]!;
      if (typeof result === 'function') return result(output);
      const matrices = 'at' in result ? turned(result.tensor) : result;
      this.context.calc(Cast, [matrices.reshape(output.shape)], [output], { dtype: output.dtype });
    });
  }
}
