// Which primitive can run a formula, if one can and would gain by it.
import { reshaped, sameShape, sizeOf, type Layout } from '@opyard/compiler';
import { Tensor } from '../tensor/tensor.js';
import { isHead, leavesOf, nodesOf, valuesOf, type Formula } from './formula.js';
import { sameElements } from './views.js';

/** `epilogue` is a kernel with a Map after it, and `rows` a Vectorize. */
export type Form = 'map' | 'generate' | 'epilogue' | 'reduce' | 'rows';

/** Longer code compiles slowly and runs out of registers. */
const MAX_NODES = 48;
/** Every WebGPU adapter can bind this many buffers. Past its limit they would be copied together first. */
const MAX_TENSORS = 8;
/** A longer row no longer stays in a cache, and one team to a row may leave the device idle. */
const MAX_ROW = 2 ** 16;

/** The distinct ones among some tensors. */
export const distinct = (tensors: readonly Tensor[]): Tensor[] =>
  tensors.filter((a, i) => tensors.findIndex((b) => a.sharesStorage(b) && sameElements(a.layout, b.layout)) === i);

/** The tensors that a formula reads. */
export function readsOf(formula: Formula): Tensor[] {
  const whole = nodesOf(valuesOf(formula)).flatMap((node) => (isHead(node) ? node.launch.inputs.all : []));
  return distinct([...leavesOf(formula), ...whole.flatMap(({ value }) => (value instanceof Tensor ? value : []))]);
}

/** A layout with the folded axes, which are the last, as one. Where they have a length of 1, it has none of them. */
export function asRows(layout: Layout, { axes }: Formula): Layout | undefined {
  const [batch, length] = [layout.shape.slice(0, axes![0]), sizeOf(layout.shape.slice(axes![0]))];
  return reshaped(layout, length === 1 ? batch : [...batch, length]);
}

function suitsRows(formula: Formula, tensors: readonly Tensor[]): boolean {
  const { shape, axes } = formula;
  if (axes![0]! + axes!.length !== shape.length || sizeOf(shape.slice(axes![0])) > MAX_ROW) return false;
  const isRow = (layout: Layout | undefined) =>
    layout && (layout.shape.length === axes![0] || Math.abs(layout.strides.at(-1)!) <= 1);
  return tensors.every(({ layout }) => isRow(asRows(layout, formula)));
}

/** How a formula would run. */
export function formOf(formula: Formula): Form | undefined {
  const [nodes, reads] = [nodesOf(valuesOf(formula)), readsOf(formula)];
  const writes = formula.outputs.map(({ tensor }) => tensor);
  if (nodes.length > MAX_NODES || distinct([...reads, ...writes]).length > MAX_TENSORS) return undefined;
  if (new Set(writes.map(({ storage }) => storage)).size < writes.length) return undefined;
  const [heads, folds] = [nodes.filter(isHead), nodes.filter(({ kind }) => kind === 'fold')];
  const isMap = heads.length + folds.length === 0;
  const collides = (read: Tensor) =>
    writes.some((tensor) => tensor.sharesStorage(read) && !(isMap && sameElements(tensor.layout, read.layout)));
  if (reads.some(collides)) return undefined;
  if (isMap) return formula.axes ? undefined : 'map';
  if (heads.length > 0) {
    if (heads.length + folds.length > 1 || formula.axes) return undefined;
    if (heads[0]!.kind === 'generate') return 'generate';
    const [{ dtype, layout }] = writes as [Tensor];
    const alike = [...leavesOf(formula), heads[0]!.launch.outputs.at(0)].every((each) => each.dtype === dtype);
    return alike && writes.length === 1 && layout.contiguous && layout.offset === 0 ? 'epilogue' : undefined;
  }
  if (folds.length === 1 && !writes.some(({ shape }) => sameShape(shape, formula.shape))) return 'reduce';
  return suitsRows(formula, [...reads, ...writes]) ? 'rows' : undefined;
}
