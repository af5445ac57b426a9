import { typeOfScalar, type WeakType } from '../dtype/promotion.js';
import type { Scalar } from '../dtype/table.js';
import type { Layout } from '../shape/layout.js';

/** What varies between the calls of one program. */
export interface CallValues {
  readonly inputs: readonly { readonly layout: Layout; readonly scalar: Scalar | undefined }[];
  readonly constants: Readonly<Record<string, Scalar>>;
  readonly identity: Scalar | Readonly<Record<string, Scalar>> | undefined;
}

/**
 * A scalar that the host can work out: from literals, scalar arguments, constants and shapes. It stays exact
 * until it meets a dtype, and then becomes a constant or a parameter of that dtype.
 */
export interface Known {
  readonly kind: 'known';
  readonly type: WeakType | 'bool';
  /** How it is computed. Equal texts mean equal values. */
  readonly text: string;
  /** The value, if it is the same for every call. */
  readonly literal?: Scalar;
  /** How many operations `evaluate` takes. */
  readonly cost: number;
  /** What it depends on. A plan is made for one set of shapes and one config, but serves all scalar arguments. */
  readonly source: 'lengths' | 'config' | 'argument';
  evaluate(call: CallValues): Scalar;
  /** It comes from a bigint, so bitwise operators do not cut it to 32 bits. */
  readonly big?: boolean;
  /** For a float: the weak integers that it is the quotient of, or the weak integer that it equals. */
  readonly ratio?: readonly [Known, Known];
  readonly whole?: Known;
  /** What it would be if bitwise operators had not cut it to 32 bits. That is what a dtype meets. */
  readonly uncut?: Known;
}

/** A scalar that is the same for every call. */
export function literal(value: Scalar): Known {
  const text = Object.is(value, -0) ? '-0' : String(value);
  const [type, big] = [typeOfScalar(value), typeof value === 'bigint'];
  return { kind: 'known', type, text, literal: value, cost: 0, source: 'lengths', big, evaluate: () => value };
}

/** A scalar that the host works out for each call. */
export function known(type: Known['type'], text: string, source: Known['source'], evaluate: Known['evaluate']): Known {
  return { kind: 'known', type, text, cost: 1, source, evaluate };
}

const SOURCES = ['argument', 'config', 'lengths'] as const;

/** A function of one or two known values. It is a literal if they are. */
export function derived(
  type: Known['type'],
  name: string,
  args: readonly Known[],
  compute: (x: Scalar, y: Scalar) => Scalar,
): Known {
  const [x, y, big] = [args[0]!, args.at(-1)!, args.some((arg) => arg.big)];
  if (x.literal !== undefined && y.literal !== undefined)
    return { ...literal(compute(x.literal, y.literal)), type, big };
  return {
    kind: 'known',
    type,
    big,
    text: `${name}(${args.map(({ text }) => text).join(', ')})`,
    cost: args.reduce((sum, arg) => sum + arg.cost, 1),
    source: SOURCES.find((source) => x.source === source || y.source === source)!,
    evaluate: (call) => compute(x.evaluate(call), y.evaluate(call)),
  };
}
