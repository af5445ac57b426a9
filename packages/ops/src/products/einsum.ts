import { defineFunction, kernel, resultType, sizeOf, z } from '@opyard/core';
import type { BufferArg, DType, KernelContext, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { Cast } from '../elementwise/functions.js';
import type { FunctionGroup } from '../function-group.js';
import { copyInto } from '../movement/parts.js';
import { Generate } from '../primitives/functions.js';
import { Sum } from '../reduction/functions.js';
import { equationOf, type Equation, type Labels } from './equation.js';
import { MatMul } from './matmul.js';

/** Einstein summation. */
export const Einsum = defineFunction({
  name: 'Einsum',
  doc: "Sums of products over named axes, as NumPy's einsum. Inputs are multiplied two at a time by MatMul, smallest result first.",
  shadowable: true,
  inputs: ['...xs'],
  outputs: ['y'],
  config: z.object({ equation: z.string().describe("The axes of each input and of the output, as in 'ij,jk->ik'.") }),
  infer(xs, { equation }) {
    const { output, lengths } = equationOf(equation, xs);
    return [{ shape: output.map((label) => lengths.get(label)!), dtype: resultType(...xs) }];
  },
  gradient: 'auto',
  examples: [
    { inputs: [{ data: [1, 2, 3, 4], shape: [2, 2] }, [5, 6]], config: { equation: 'ij,i->j' }, outputs: [[23, 34]] },
    { inputs: [{ data: [1, 2, 3, 4], shape: [2, 2] }], config: { equation: 'ii->i' }, outputs: [[1, 4]] },
  ],
});

/** A tensor whose axes have different labels, each at its full length. */
interface Factor {
  readonly tensor: Tensor;
  readonly labels: Labels;
}

type Context = Pick<KernelContext, 'call' | 'calc'> & Equation;

const ordered = ({ tensor, labels }: Factor, order: Labels) =>
  tensor.transpose(order.map((label) => labels.indexOf(label)));
const shapeOf = (labels: Labels, { lengths }: Context) => labels.map((label) => lengths.get(label)!);

/** An input in `dtype`, without the axes that only broadcast, and with a diagonal for those that have one label. */
function factorOf(x: BufferArg, all: Labels, dtype: DType, context: Context): Factor {
  const isFull = (label: string, axis: number) => x.shape[axis] === context.lengths.get(label);
  const labels = [...new Set(all.filter(isFull))];
  const shape = shapeOf(labels, context);
  const cast = x.dtype === dtype && !x.isScalar ? x.tensor : context.call(Cast, [x], { dtype })[0];
  if (labels.length === all.filter(isFull).length) return { tensor: cast.reshape(shape), labels };
  const index = all.map((label, axis) => (isFull(label, axis) ? `i[${labels.indexOf(label)}]` : 0));
  return { tensor: context.call(Generate, [cast], { shape, code: `(x, i) => x.at(${index.join(', ')})` })[0], labels };
}

/** Sums a factor along the axes that nothing else has. */
function summed(factor: Factor, needed: Labels, { call }: Context): Factor {
  const { tensor, labels } = factor;
  const axis = [...labels.keys()].filter((i) => !needed.includes(labels[i]!));
  if (axis.length === 0) return factor;
  return {
    tensor: call(Sum, [tensor], { axis, dtype: tensor.dtype })[0],
    labels: labels.filter((label) => needed.includes(label)),
  };
}

/** The product of two factors, summed along what is not `needed`. It is made in `y` if it is just what that holds. */
function multiplied(a: Factor, b: Factor, needed: Labels, context: Context, y?: Tensor): Factor {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const [batch, rows, columns] = [shared, a.labels, b.labels].map((own, i) =>
    needed.filter((label) => own.includes(label) && shared.includes(label) === (i === 0)),
  ) as [string[], string[], string[]];
  const [inner, labels] = [shared.filter((label) => !needed.includes(label)), [...batch, ...rows, ...columns]];
  const stackOf = (...sides: Labels[]) => [
    ...shapeOf(batch, context),
    ...sides.map((side) => sizeOf(shapeOf(side, context))),
  ];
  const matrices = (x: Factor, ...sides: Labels[]) =>
    ordered(x, [...batch, ...sides.flat()]).reshape(stackOf(...sides));
  const [name, factors] = [
    inner.length > 0 ? MatMul.name : 'Multiply',
    [matrices(a, rows, inner), matrices(b, inner, columns)],
  ];
  if (y?.dtype !== a.tensor.dtype || labels.join() !== context.output.join())
    return { tensor: context.call(name, factors)[0].reshape(shapeOf(labels, context)), labels };
  context.calc(name, factors, [y.reshape(stackOf(rows, columns))]);
  return { tensor: y, labels };
}

const pairwise = kernel(Einsum, 'any', {
  handles: { wholeOutput: true, strided: true },
  plan: (inputs, _, { config }) => equationOf(config.equation, inputs.all),
  calc(inputs, outputs, { plan, call, calc }) {
    const [context, y] = [{ ...plan, call, calc }, outputs.at(0).tensor];
    let factors = inputs.all.map((x, i) => factorOf(x, plan.inputs[i]!, workingDType(y.dtype), context));
    const without = (...taken: Factor[]) => factors.filter((each) => !taken.includes(each));
    const neededBeside = (...taken: Factor[]) => [
      ...new Set([...plan.output, ...without(...taken).flatMap(({ labels }) => labels)]),
    ];
    const costOf = (pair: Factor[]) =>
      sizeOf(
        shapeOf(
          neededBeside(...pair).filter((label) => pair.some(({ labels }) => labels.includes(label))),
          context,
        ),
      );

    factors = factors.map((each) => summed(each, neededBeside(each), context));
    while (factors.length > 1) {
      const pairs = factors.flatMap((a, i) => factors.slice(i + 1).map((b): [Factor, Factor] => [a, b]));
      const [a, b] = pairs.reduce((best, pair) => (costOf(pair) < costOf(best) ? pair : best));
      const target = factors.length === 2 && y.layout.contiguous ? y : undefined;
      factors = [...without(a, b), multiplied(a, b, neededBeside(a, b), context, target)];
    }
    if (factors[0]!.tensor !== y) copyInto(calc, ordered(factors[0]!, plan.output), y);
  },
});

export const summation = { functions: { Einsum }, kernels: [pairwise] } satisfies FunctionGroup;
