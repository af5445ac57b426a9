// The typed tree: kernel code once it has been checked. Helpers are expanded, records are taken apart, and every value
// has its type, but `exp` is still one operation, and no type has yet been fitted to a machine.
import type { NumberType } from '../dtype/promotion.js';
import type { DType } from '../dtype/table.js';
import type { Source } from '../syntax/source.js';
import type { Known } from './known.js';

/** A place in kernel source. */
export interface Place {
  readonly source: Source;
  readonly start: number;
}

/** The length of each axis of a tile. A scalar has none. */
export type TileShape = readonly Known[];

/** A number or a tile. It is set once, unless a `declare` step makes it a variable. */
export interface Local {
  readonly id: number;
  readonly type: NumberType;
  readonly shape: TileShape;
  /** The name that the source gives it, if any. */
  name?: string;
}

/** An input that the code reads at indices of its own choice. Strides count cells. */
export interface TensorInput {
  readonly input: number;
  readonly dtype: DType;
  readonly shape: readonly Known[];
  readonly strides: readonly Known[];
}

/**
 * What a conversion does with an integer that its new type cannot hold. A cast that the source wrote wraps it; where a
 * weak value merely meets a dtype, it has to fit.
 */
export type Overflow = 'wrap' | 'fit';

/** A side of a branch, with the values that it gives. */
export interface Arm {
  readonly body: Steps;
  readonly outputs: readonly Local[];
}

/** A function from numbers to numbers. */
export interface Lambda extends Arm {
  readonly inputs: readonly Local[];
}

/** How a loop counts. */
export interface Counting {
  readonly counter: Local;
  readonly rises: boolean;
  /** What the counter is compared with, and whether it may also equal that. */
  readonly bound: Local | Known;
  readonly inclusive: boolean;
  /** True when the step has moved the counter toward its bound. Where that is certain, it is not computed. */
  readonly moved: Local | undefined;
  /** Whether anything but the bound can end the loop. */
  readonly hasExit: boolean;
}

/**
 * How a fold may go about its work. A `sum` may take its elements in any order, and zeros beside them; an `extreme` may
 * also take one twice; an `ordered` one keeps their order.
 */
export type FoldKind = 'sum' | 'extreme' | 'ordered';

/** The steps that only tiles have. Casts, operations and selections take tiles too, and broadcast them. */
type TileAction =
  /** Each element is what `lambda` gives for its indices. */
  | { readonly op: 'build'; readonly to: Local; readonly lambda: Lambda }
  /** The elements of `from` in the shape of `to`. `transpose` reverses the axes. */
  | { readonly op: 'broadcast' | 'transpose' | 'reshape'; readonly to: Local; readonly from: Local }
  | {
      readonly op: 'at';
      readonly to: Local;
      readonly from: Local;
      readonly indices: readonly Local[];
      readonly clamped: boolean;
    }
  /** Changes one element of the variable `to`. */
  | { readonly op: 'set'; readonly to: Local; readonly from: Local; readonly indices: readonly Local[] }
  /** The block of an input whose corner is at `indices`. What is out of range is `from`. */
  | {
      readonly op: 'window';
      readonly to: Local;
      readonly tensor: TensorInput;
      readonly indices: readonly Local[];
      readonly from: Local;
    }
  /** Combines tiles of one shape along `axes`, field by field. `lambda` takes the earlier fields, then the later. */
  | {
      readonly op: 'fold';
      readonly results: readonly Local[];
      readonly args: readonly Local[];
      readonly axes: readonly number[];
      readonly kind: FoldKind;
      readonly lambda: Lambda;
    }
  /** Every prefix along the last axis. */
  | { readonly op: 'scan'; readonly to: Local; readonly from: Local; readonly lambda: Lambda }
  /** The product of two matrices. */
  | { readonly op: 'dot'; readonly to: Local; readonly args: readonly Local[] }
  /** The first indices along the last axis, in the rising order of unsigned keys. A later key, then the index, breaks ties. */
  | { readonly op: 'sort'; readonly to: Local; readonly args: readonly Local[] };

type Action =
  | TileAction
  | { readonly op: 'known'; readonly to: Local; readonly value: Known; readonly overflow: Overflow }
  /** With `exact`, 32 bits hold the weak operand exactly, so meeting a 64-bit type does not call for more. */
  | {
      readonly op: 'cast';
      readonly to: Local;
      readonly from: Local;
      readonly overflow: Overflow;
      readonly exact: boolean;
    }
  /** A row of the table of operations. The operands have been cast to the type that it computes in. */
  | { readonly op: 'apply'; readonly to: Local; readonly name: string; readonly args: readonly Local[] }
  | { readonly op: 'select'; readonly to: Local; readonly condition: Local; readonly yes: Local; readonly no: Local }
  /** An element of an input: zero out of range, or with `clamped` the nearest one. */
  | {
      readonly op: 'read';
      readonly to: Local;
      readonly tensor: TensorInput;
      readonly indices: readonly Local[];
      readonly clamped: boolean;
    }
  /** Makes a variable, which starts as zero or false. `get` takes its present value. */
  | { readonly op: 'declare'; readonly to: Local }
  | { readonly op: 'assign' | 'get'; readonly to: Local; readonly from: Local }
  /** `results` take the outputs of the side that ran. */
  | {
      readonly op: 'if';
      readonly condition: Local;
      readonly yes: Arm;
      readonly no: Arm;
      readonly results: readonly Local[];
    }
  /** Runs `head`, ends unless `condition` holds, runs `body`, and starts over. */
  | {
      readonly op: 'loop';
      readonly head: Steps;
      readonly condition: Local;
      readonly body: Steps;
      readonly counting: Counting;
    }
  /** A message has a hole for each of its `values`. */
  | { readonly op: 'check'; readonly condition: Local; readonly message: string; readonly values: readonly Local[] }
  | { readonly op: 'print'; readonly message: string; readonly values: readonly Local[] }
  /** In an Accumulate: one more value for the place at `indices`. */
  | { readonly op: 'deposit'; readonly indices: readonly Local[]; readonly from: Local }
  /** Steps that were written later than those around them. A finished tree has none. */
  | { readonly op: 'block'; readonly body: Steps };

/** One step of a typed tree, with the place that it comes from. */
export type Step = Action & { readonly place: Place };
/** Steps that run in order. */
export type Steps = Step[];
/** The steps of one kind. */
export type StepOf<Op extends Step['op']> = Step & { readonly op: Op };
export type { Action };

/** The lists of steps that a step holds. */
export function blocksOf(step: Step): readonly Steps[] {
  if (step.op === 'if') return [step.yes.body, step.no.body];
  if (step.op === 'loop') return [step.head, step.body];
  return step.op === 'block' ? [step.body] : 'lambda' in step ? [step.lambda.body] : [];
}

/** Every step of a list, at any depth. */
export function stepsIn(steps: Steps, all: Step[] = []): Step[] {
  for (const step of steps) {
    all.push(step);
    for (const block of blocksOf(step)) stepsIn(block, all);
  }
  return all;
}

/** The locals that a step sets. */
export function resultsOf(step: Step): readonly Local[] {
  return 'to' in step ? [step.to] : 'results' in step ? step.results : [];
}

/** The locals that a step itself reads. */
export function operandsOf(step: Step): readonly Local[] {
  if (step.op === 'apply') return step.args;
  if (step.op === 'select') return [step.condition, step.yes, step.no];
  if (step.op === 'if') return [step.condition, ...step.yes.outputs, ...step.no.outputs];
  if (step.op === 'print') return step.values;
  if ('condition' in step) return [step.condition, ...(step.op === 'check' ? step.values : [])];
  return [
    ...('args' in step ? step.args : 'from' in step ? [step.from] : []),
    ...('indices' in step ? step.indices : []),
    ...('lambda' in step ? step.lambda.outputs : []),
  ];
}

/** Whether a local is a tile, and not a scalar. */
export const isTile = ({ shape }: Local): boolean => shape.length > 0;
