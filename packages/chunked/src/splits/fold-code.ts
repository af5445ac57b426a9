// Kernel code that lets a Reduce or a Scan stop after a block, and go on from there: what it combines is kept in arrays.
import { foldOf, rowMajorStrides, sizeOf } from '@opyard/core';
import type { Code, ConfigOutput, DType, Runtime, Shape, TensorSpec, ValueType } from '@opyard/core';
import { Reduce } from '@opyard/ops';
import type { Box } from '../boxes.js';
import type { Operand } from '../plan/graph.js';

/** The config that Reduce and Scan share. */
export type Fold = Omit<ConfigOutput<typeof Reduce.config>, 'axis' | 'keepDims'>;

/** A weak number is kept in 64 bits, and made weak again by `castLike` with this model. */
const WEAK: Partial<Record<string, { dtype: DType; model: string }>> = {
  weakInt: { dtype: 'int64', model: '0' },
  weakFloat: { dtype: 'float64', model: '0.5' },
};

function leavesOf(type: ValueType, path: string): { path: string; dtype: DType }[] {
  if ('type' in type) return [{ path, dtype: WEAK[type.type]?.dtype ?? (type.type as DType) }];
  return [...type.fields].flatMap(([name, field]) =>
    leavesOf(field, `${path}[${type.list ? name : JSON.stringify(name)}]`),
  );
}

/** An expression of a type, whose numbers are the code's inputs from `input${first}` on. */
function assembled(type: ValueType, first: number): string {
  let next = first;
  function text(each: ValueType): string {
    if ('type' in each)
      return WEAK[each.type] ? `castLike(${WEAK[each.type]!.model}, input${next++})` : `input${next++}`;
    const fields = Array.from(
      each.fields,
      ([name, field]) => (each.list ? '' : `${JSON.stringify(name)}: `) + text(field),
    );
    return each.list ? `[${fields.join(', ')}]` : `{ ${fields.join(', ')} }`;
  }
  return text(type);
}

const inputNames = (count: number) => Array.from({ length: count }, (_, i) => `input${i + 1}`);

/** Code in any of its forms, as an expression that can be called with `arity` arguments. */
function callable(code: Code, arity: number): string {
  if (typeof code === 'object') return `((${inputNames(arity).join(', ')}) => {${code.kernel}\n})`;
  const text = String(code).trimEnd().replace(/;$/, '');
  // A method's text lacks the keyword.
  return `(${/^(?!function\b)[\w$]+\s*\([^()]*\)\s*\{/.test(text) ? 'function ' : ''}${text}\n)`;
}

/** The pieces of a Reduce or a Scan over `axes` of `shape`, for blocks of it. */
export class FoldCode {
  /** The dtype of each array that holds a part of what is combined. */
  readonly dtypes: readonly DType[];
  /** The config that every call on a block has. */
  readonly shared: object;
  /** Gives those parts as outputs. */
  readonly store: string;
  /** Takes them as the first inputs. */
  readonly resume: Code;
  readonly #type: ValueType;
  readonly #loaded: number;
  readonly #usesPosition: boolean;

  constructor(
    rt: Runtime,
    private readonly fold: Fold,
    inputs: readonly Operand[],
    specs: readonly TensorSpec[],
    private readonly shape: Shape,
    private readonly axes: readonly number[],
  ) {
    const { code, constants, strict, math, commutative, stored = 0 } = fold;
    this.#type = foldOf(specs, fold, sizeOf(axes.map((axis) => shape[axis]!))).tree.accumulator;
    this.#loaded = inputs.length - stored;
    const leaves = leavesOf(this.#type, 'total');
    this.dtypes = leaves.map(({ dtype }) => dtype);
    this.shared = { code, constants, strict, math, commutative };
    this.store = `(total) => [${leaves.map(({ path, dtype }) => `${dtype}(${path})`).join(', ')}]`;
    this.resume = { kernel: `return ${assembled(this.#type, 1)};` };
    try {
      // Code that takes an empty record for its position has no use for it, and is the same for every block.
      const probe = { ...this.shared, load: this.#load(`return ${this.#loading('{}')};`), store: this.store };
      rt.infer(Reduce, inputs.slice(0, this.#loaded), probe);
      this.#usesPosition = false;
    } catch {
      this.#usesPosition = true;
    }
  }

  /** The `load` and `constants` for a block, whose positions are those in the whole. `flipped` is for one axis. */
  loadFor(box: Box, flipped = false): object {
    const { position, constants } = this.#positionIn(box, `input${this.#loaded + 1}`, flipped);
    return { load: this.#load(`return ${this.#loading(position)};`), constants };
  }

  /** The same, where the element at `at` stands for all before it: their parts come after the loaded inputs. */
  carryingLoadFor(box: Box, at: number): object {
    const own = `input${this.#loaded + this.dtypes.length + 1}`;
    const { position, constants } = this.#positionIn(box, own, false);
    const carried = assembled(this.#type, this.#loaded + 1);
    const load = this.#load(`return ${own} === $carried ? ${carried} : ${this.#loading(position)};`);
    return { load, constants: { ...constants, $carried: at } };
  }

  #load(kernel: string): Code {
    const { load } = this.fold;
    return typeof load === 'object' && load.functions ? { kernel, functions: load.functions } : { kernel };
  }

  #loading(position: string): string {
    const { load } = this.fold;
    const args = [...inputNames(this.#loaded), position];
    const loaded = load ? `${callable(load, args.length)}(${args.join(', ')})` : 'input1';
    // The call's `dtype` may have widened a plain number, and it is not that of a block's call.
    return 'type' in this.#type && !WEAK[this.#type.type] ? `${this.#type.type}(${loaded})` : loaded;
  }

  #positionIn({ corner, shape }: Box, own: string, flipped: boolean) {
    const { constants } = this.fold;
    if (!this.#usesPosition) return { position: own, constants };
    const lengths = this.axes.map((axis) => shape[axis]!);
    const [inner, outer] = [lengths, this.axes.map((axis) => this.shape[axis]!)].map((each) => rowMajorStrides(each));
    const start = this.axes.reduce((sum, axis, i) => sum + corner[axis]! * outer![i]!, 0);
    if (this.axes.length === 1) {
      const $start = flipped ? start + lengths[0]! - 1 : start;
      return { position: `$start ${flipped ? '-' : '+'} ${own}`, constants: { ...constants, $start } };
    }
    const terms = lengths.map((_, i) => `(floorDivide(${own}, $inner${i}) % $length${i}) * $outer${i}`);
    const numbers = lengths.map((length, i) => ({
      [`$inner${i}`]: inner![i],
      [`$length${i}`]: length,
      [`$outer${i}`]: outer![i],
    }));
    return {
      position: ['$start', ...terms].join(' + '),
      constants: Object.assign({ $start: start }, constants, ...numbers),
    };
  }
}
