// Runs a contraction for a kernel: in the better of its two forms, on complex numbers too, and in parts if it is deep.
import { bytesOf, partsOf, realOf, type BufferArg, type DType, type KernelContext, type Tensor } from '@opyard/core';
import { addressOf, type CpuDevice } from '@opyard/cpu';
import { Sum } from '../../reduction/functions.js';
import { cyclesOf, depthSpanOf, lengthOf, swapped, type Axis, type Contraction, type Element } from './contraction.js';
import { prepareGemm, type DepthParts, type Gemm } from './gemm.js';

/** The axes of a contraction, with strides that count elements. */
export type Indices = Pick<Contraction, 'batch' | 'rows' | 'columns' | 'depth'>;

/** Computes a planned contraction of two tensors into an output. */
export type Summation = (
  a: Tensor,
  b: Tensor,
  output: BufferArg,
  context: Pick<KernelContext, 'calc' | 'empty'>,
) => void;

/** What a real dtype, or each part of a complex one, is computed as. */
export const elementOf = (dtype: DType) => realOf(dtype).replace('uint', 'int') as Element;

function real(device: CpuDevice, contraction: Contraction, parts: DepthParts | undefined): Gemm {
  const other = swapped(contraction);
  if (cyclesOf(contraction) <= cyclesOf(other)) return prepareGemm(device, contraction, parts);
  const gemm = prepareGemm(device, other, parts);
  return (a, b, c) => gemm(b, a, c);
}

/** Four real products, of the parts where they lie. */
function complex(device: CpuDevice, whole: Contraction, parts: DepthParts | undefined): Gemm {
  const doubled = (axes: readonly Axis[]) =>
    axes.map(({ length, a, b, c }) => ({ length, a: 2 * a, b: 2 * b, c: 2 * c }));
  const { element, batch, rows, columns, depth } = whole;
  const indices = { batch: doubled(batch), rows: doubled(rows), columns: doubled(columns), depth: doubled(depth) };
  const [first, add, subtract] = ([whole.mode, 'add', 'subtract'] as const).map((mode) =>
    real(device, { ...indices, element, mode }, parts && { ...parts, stride: 2 * parts.stride }),
  );
  const imaginary = bytesOf(element);
  return (a, b, c) => {
    first!(a, b, c);
    subtract!(a + imaginary, b + imaginary, c);
    first!(a, b + imaginary, c + imaginary);
    add!(a + imaginary, b, c + imaginary);
  };
}

/** Plans the contraction of two tensors of the output's dtype. */
export function planSummation(device: CpuDevice, indices: Indices, { dtype, layout, mode }: BufferArg): Summation {
  const contraction = { ...indices, element: elementOf(dtype), mode };
  const compile = partsOf(dtype) === 2 ? complex : real;
  const span = depthSpanOf(contraction);
  const count = Math.ceil(lengthOf(indices.depth) / span);
  if (count === 1 || !layout.contiguous) {
    const gemm = compile(device, contraction, undefined);
    return (a, b, output) => gemm(addressOf(a), addressOf(b), addressOf(output.tensor));
  }
  const gemm = compile(device, { ...contraction, mode: 'assign' }, { span, stride: layout.size });
  return (a, b, output, { calc, empty }) => {
    const partials = empty([count, ...layout.shape], dtype);
    gemm(addressOf(a), addressOf(b), addressOf(partials));
    calc(Sum, [partials], [output], { axis: 0, dtype });
  };
}
