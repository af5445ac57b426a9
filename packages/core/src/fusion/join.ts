// The two ways to make one formula of a formula and one that reads it.
import { sameShape, sizeOf } from '@opyard/compiler';
import type { Tensor } from '../tensor/tensor.js';
import { formOf } from './forms.js';
import { isHead, leavesOf, nodesOf, replaced, valuesOf, type Formula, type Value } from './formula.js';
import { backTo, repeats, sameElements, through, type Move } from './views.js';

/** Below this many elements a launch costs more than computing some of them again. */
const FEW = { cpu: 2 ** 10, other: 2 ** 16 };

/** Whether a formula is for the CPU, where arithmetic costs more than a launch or a pass over a cache. */
export const isOnCpu = ({ outputs }: Formula): boolean => outputs[0]!.tensor.device === 'cpu';

const moved = (move: Move) => (tensor: Tensor) => {
  const layout = move(tensor.layout);
  return layout && tensor.viewAs(layout);
};

const outputIn = ({ outputs }: Formula, read: Tensor) => outputs.find(({ tensor }) => tensor.sharesStorage(read));

/** A formula without a head or a fold, over the space of the output of `first` that it reads. */
function movedTo(first: Formula, second: Formula): Formula['outputs'] | undefined {
  const read = leavesOf(second).find((leaf) => outputIn(first, leaf));
  if (!read || second.axes || nodesOf(valuesOf(second)).some(isHead)) return undefined;
  const move = backTo(outputIn(first, read)!.tensor.layout, read.layout);
  const values = move && replaced(valuesOf(second), moved(move));
  const tensors = move && second.outputs.map(({ tensor }) => moved(move)(tensor));
  if (!values || tensors!.includes(undefined)) return undefined;
  return values.map((value, i) => ({ value, tensor: tensors![i]! }));
}

function agreed(first: Formula, second: Formula): Pick<Formula, 'settings'> | undefined {
  const [a, b] = [first.settings, second.settings];
  return !a || !b || (a.math === b.math && a.strict === b.strict) ? { settings: a ?? b } : undefined;
}

/** Both in the space of the first, where each element is computed once. It still writes all that the first does. */
export function appended(first: Formula, second: Formula): Formula | undefined {
  const axes = first.axes ?? second.axes;
  const sameSpace = sameShape(first.shape, second.shape) && sameShape(axes ?? [], second.axes ?? axes ?? []);
  const [settings, outputs] = [agreed(first, second), movedTo(first, second) ?? (sameSpace && second.outputs)];
  if (!settings || !outputs) return undefined;
  const values = replaced(
    outputs.map(({ value }) => value),
    (leaf) => {
      const output = outputIn(first, leaf);
      if (!output) return leaf;
      return repeats(leaf.layout, output.tensor.layout) ? output.value : undefined;
    },
  );
  if (!values) return undefined;
  const kept = first.outputs.filter(
    (a) =>
      !outputs.some(({ tensor }) => tensor.sharesStorage(a.tensor) && sameElements(tensor.layout, a.tensor.layout)),
  );
  const added = outputs.map(({ tensor }, i) => ({ tensor, value: values[i]! }));
  return { shape: first.shape, axes, ...settings, outputs: [...kept, ...added] };
}

/** The second, computing each element of the first where it reads it, through any view. It writes nothing of the first. */
export function inlined(first: Formula, second: Formula): Formula | undefined {
  const settings = agreed(first, second);
  if (!settings || formOf(first) !== 'map' || leavesOf(first).length === 0) return undefined;
  const copies = new Map<string, Value[] | undefined>();
  let computed = 0;
  const values = replaced(valuesOf(second), (leaf) => {
    const output = outputIn(first, leaf);
    if (!output) return leaf;
    const { whole, layout } = output.tensor;
    if (!whole || !layout.contiguous || layout.dtype !== leaf.dtype) return undefined;
    const { key } = leaf.layout;
    if (!copies.has(key)) {
      copies.set(key, replaced(valuesOf(first), moved(through(leaf.layout))));
      computed += leaf.size;
    }
    return copies.get(key)?.[first.outputs.indexOf(output)];
  });
  if (!values || computed > Math.max(isOnCpu(first) ? FEW.cpu : FEW.other, sizeOf(first.shape))) return undefined;
  return { ...second, ...settings, outputs: second.outputs.map(({ tensor }, i) => ({ tensor, value: values[i]! })) };
}
