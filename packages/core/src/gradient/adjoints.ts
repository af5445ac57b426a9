import { Layout, bytesOf, isHalf, sameShape, type Shape } from '@opyard/compiler';
import { BufferArg, type Argument } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { KernelContext } from '../contract/kernel.js';
import type { Storage } from '../memory/storage.js';
import { Copy } from '../primitives/copy.js';
import { Map as MapFunction, Reduce } from '../primitives/declarations.js';
import type { Tensor } from '../tensor/tensor.js';

/** A running kernel's way to make calls whose arguments are put together at run time. */
export interface Caller extends Pick<KernelContext, 'calc' | 'empty'> {
  call(fn: AnyFunction, inputs: readonly Argument[], config?: object): Tensor[];
}

/** The gradient of a storage's cells. It lies as they do, `shift` cells further on. */
interface Adjoint {
  readonly tensor: Tensor;
  readonly shift: number;
  /** How many cells it stands for. */
  readonly size: number;
  /** Whether anything has been given to it yet. */
  filled: boolean;
  /** It is a caller's tensor, which must not change. */
  readonly borrowed?: boolean;
}

/** The gradients of all the tensors of a traced kernel. A view's is the same view of its storage's. */
export class Adjoints {
  readonly #all = new Map<Storage, Adjoint>();
  /** The tensors from {@link target} that are gradients already. */
  readonly #placed = new Set<Tensor>();

  constructor(private readonly context: Caller) {}

  /** Has a packed tensor's gradient be another of its shape: one that holds it, or one that is to get it. */
  assign(tensor: Tensor, gradient: Tensor, holds: boolean): void {
    this.#all.set(tensor.storage, {
      tensor: gradient,
      shift: gradient.offset - tensor.offset,
      size: tensor.size,
      filled: holds,
      borrowed: holds,
    });
  }

  /** The gradient of a tensor, if it has one so far. */
  of(tensor: Tensor): Tensor | undefined {
    const adjoint = this.#all.get(tensor.storage);
    return adjoint?.filled ? viewOf(adjoint, tensor.layout) : undefined;
  }

  /** Where to write a gradient of `shape` for a tensor, before it is given. */
  target(tensor: Tensor, shape: Shape): Tensor {
    const adjoint = this.#writable(tensor);
    if (adjoint.filled || !sameShape(shape, tensor.shape) || !covers(adjoint, tensor.layout))
      return this.context.empty(shape, tensor.dtype);
    adjoint.filled = true;
    const target = viewOf(adjoint, tensor.layout);
    this.#placed.add(target);
    return target;
  }

  /** Adds to a tensor's gradient. Along an axis that the tensor lacks, or repeats itself along, the sum is added. */
  give(tensor: Tensor, gradient: Tensor): void {
    if (this.#placed.delete(gradient) || tensor.size === 0) return;
    const { dtype, strides, offset } = tensor.layout;
    const shape = tensor.shape.map((length, axis) => (strides[axis] === 0 ? 1 : length));
    const added = gradient.shape.length - shape.length;
    const axis = [...gradient.shape.keys()].filter(
      (each) => each < added || gradient.shape[each] !== shape[each - added],
    );
    const [adjoint, layout] = [this.#writable(tensor), new Layout(dtype, shape, strides, offset)];
    const target = new BufferArg(
      viewOf(adjoint, layout),
      adjoint.filled || !covers(adjoint, layout) ? 'add' : 'assign',
    );
    if (!adjoint.filled && target.mode === 'add') this.clear(adjoint.tensor);
    adjoint.filled = true;
    const sum = axis.every((each) => gradient.shape[each] === 1) ? gradient : this.#summed(gradient, axis);
    this.context.calc(MapFunction, [sum.reshape(shape)], [target], { code: '(x) => x', dtype });
  }

  /** Forgets the gradient of some cells, which a call has overwritten. */
  forget(tensor: Tensor): void {
    if (this.of(tensor)) this.clear(viewOf(this.#writable(tensor), tensor.layout));
  }

  clear(gradient: Tensor): void {
    this.context.calc(Copy, [this.context.empty([], gradient.dtype).broadcastTo(gradient.shape)], [gradient]);
  }

  #summed(gradient: Tensor, axis: number[]): Tensor {
    const { dtype } = gradient;
    const load = isHalf(dtype) ? '(x) => float32(x)' : undefined;
    return this.context.call(Reduce, [gradient], {
      load,
      code: '(a, b) => a + b',
      axis,
      dtype,
      identity: 0,
      commutative: true,
    })[0]!;
  }

  #writable({ storage, dtype }: Tensor): Adjoint {
    const known = this.#all.get(storage);
    if (known && !known.borrowed) return known;
    const size = known?.size ?? storage.bytes / bytesOf(dtype);
    const tensor = known ? this.context.call(Copy, [known.tensor])[0]! : this.context.empty([size], dtype);
    const adjoint = { tensor, size, shift: known ? known.shift - known.tensor.offset : 0, filled: known !== undefined };
    this.#all.set(storage, adjoint);
    return adjoint;
  }
}

const covers = ({ size }: Adjoint, layout: Layout) => layout.size === size && !layout.repeats;

const viewOf = ({ tensor, shift }: Adjoint, { dtype, shape, strides, offset }: Layout) =>
  tensor.viewAs(new Layout(dtype, shape, strides, offset + shift));
