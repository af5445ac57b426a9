// The values that a gradient passes through, and the sums of what comes back to each.
import { isWeak, type NumberType } from '../dtype/promotion.js';
import { isHalf, isInexact } from '../dtype/table.js';
import { apply } from '../check/apply.js';
import type { Checker } from '../check/checker.js';
import { convert } from '../check/conversion.js';
import { Scope } from '../check/scope.js';
import { callSnippet } from '../check/snippets.js';
import { filled } from '../check/tiles/making.js';
import { reshaped, tileMethod } from '../check/tiles/methods.js';
import { group, list, numeric, type Computed, type Numeric, type Value } from '../check/values.js';
import { literal } from '../tree/known.js';
import type { Local, Place, Steps, TileShape } from '../tree/tree.js';

/** What has come back to a value. With `masked` it may be a zero from a side not taken, which no infinity may spoil. */
export interface Adjoint {
  readonly value: Computed;
  readonly masked: boolean;
}

/** One value of the code. */
export interface Node {
  readonly value: Computed;
  /** If the value depends on what the gradient is taken for: the tape that it is on. */
  readonly tape?: Tape | undefined;
  /** The value of a counter or a flag, where it is the same for every call. */
  readonly fixed?: number | undefined;
  /** It comes from the bits of a value that is on a tape. */
  readonly bits?: boolean;
  /** The nodes on tapes that it is made of, and for a sum or a selection, how. */
  readonly sources?: readonly Node[];
  readonly form?: 'add' | 'subtract' | 'select';
}

/** Whether values of a type can have a gradient. */
export const isSmooth = (type: NumberType): boolean => !isWeak(type) && isInexact(type);

/** Gradients of half precision are computed in float32. */
export const workingType = (type: NumberType): NumberType => (isHalf(type) ? 'float32' : type);

/** Checks a piece of the compiler's own kernel code. Its steps count as being at the place of the cursor. */
export function written(checker: Checker, code: string, ...args: Value[]): Numeric {
  const [{ steps, place }, first] = [checker, checker.steps.length];
  const result = callSnippet(checker, 'the gradient', code, new Scope(), args, numeric);
  for (const step of steps.slice(first)) Object.assign(step, { place });
  return result;
}

/** The sum of a tile along some axes. */
export function sumAlong(checker: Checker, tile: Computed, axes: readonly number[], keepDims = false): Computed {
  const options = new Map<string, Value>([
    ['axis', list(axes.map((axis) => literal(axis)))],
    ['keepDims', literal(keepDims)],
  ]);
  return axes.length > 0 ? (tileMethod(checker, tile, 'sum', [group(false, options)]) as Computed) : tile;
}

/** A gradient for a value of a shape: summed along the axes that the value was broadcast along. */
function fitted(checker: Checker, gradient: Computed, shape: TileShape): Computed {
  const own = gradient.local.shape;
  const added = own.length - shape.length;
  if (added < 0) return filled(checker, shape, gradient);
  const axes = [...own.keys()].filter(
    (axis) => axis < added || (shape[axis - added]!.literal === 1 && own[axis]!.literal !== 1),
  );
  if (axes.length === 0)
    return own.every((length, axis) => length.text === shape[axis]!.text) ? gradient : filled(checker, shape, gradient);
  const sum = sumAlong(checker, gradient, axes);
  return shape.length === 0 ? sum : reshaped(checker, sum, shape);
}

/** The steps of a function, or of one turn of a loop in it, that a gradient goes back through. */
export class Tape {
  readonly #entries: { readonly node: Node; readonly place: Place; readonly back: (adjoint: Adjoint) => void }[] = [];
  readonly #adjoints = new Map<Node, Adjoint>();
  /** For the turn of a loop: the variables in which its turns add up the gradients of the outer tape's values. */
  readonly #sums = new Map<Node, Local>();

  /** `before` is the room ahead of the loop whose turn this is. */
  constructor(
    readonly checker: Checker,
    readonly outer?: Tape,
    private readonly before?: Steps,
  ) {}

  /** Puts a value on the tape. `back` hands its gradient on to its sources. */
  record(value: Computed, back: (adjoint: Adjoint) => void, more: Pick<Node, 'sources' | 'form'> = {}): Node {
    const node = { value, tape: this, ...more };
    this.#entries.push({ node, back, place: this.checker.place });
    return node;
  }

  /** Adds to the gradient of a node. */
  give(node: Node, gradient: Numeric, masked: boolean): void {
    if (!node.tape) return;
    const { checker } = this;
    const part = fitted(checker, convert(checker, gradient, workingType(node.value.type)), node.value.local.shape);
    if (node.tape !== this) {
      const to = this.sumFor(node);
      return checker.emit({ op: 'assign', to, from: (apply(checker, 'add', checker.get(to), part) as Computed).local });
    }
    const earlier = this.#adjoints.get(node);
    const value = earlier ? (apply(checker, 'add', earlier.value, part) as Computed) : part;
    this.#adjoints.set(node, { value, masked: masked || earlier?.masked === true });
  }

  /** Makes the gradient go back through a node that stands for no value. */
  reach(node: Node, adjoint: Adjoint): void {
    this.#adjoints.set(node, adjoint);
  }

  /** The variable that collects, over a loop's turns, the gradient of a node from outside it. */
  sumFor(node: Node): Local {
    if (this.outer !== node.tape) return this.outer!.sumFor(node);
    const { checker } = this;
    const { type, local } = node.value;
    if (!this.#sums.has(node))
      this.#sums.set(
        node,
        checker.within(this.before!, () => checker.variable(workingType(type), local.shape)),
      );
    return this.#sums.get(node)!;
  }

  /** After the loop, hands what its turns have collected to the outer tape. */
  handOver(): void {
    for (const [node, sum] of this.#sums) this.outer!.give(node, this.checker.get(sum), true);
  }

  /** Takes the gradients back from the last value to the first. */
  reverse(): void {
    const { checker } = this;
    const outer = checker.place;
    for (const { node, place, back } of this.#entries.toReversed()) {
      checker.place = place;
      if (this.#adjoints.has(node)) back(this.#adjoints.get(node)!);
    }
    checker.place = outer;
  }

  gradientOf(node: Node): Computed | undefined {
    return this.#adjoints.get(node)?.value;
  }
}
