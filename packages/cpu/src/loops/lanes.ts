// Every value is four lanes wide: one vector for 32-bit types, two for 64-bit ones. A bool is a mask of 32-bit lanes.
import type { Machine, Opcode } from '@opyard/core';
import type { VectorShape } from '../wasm/arithmetic.js';
import { lane, op, shuffle, v128, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';

/** How many cells a routine takes at a time. */
export const LANES = 4;
/** The number of each lane. */
export const EACH_LANE = [0, 1, 2, 3];

/** The vectors of one value. */
export type Lanes = readonly Expr[];

/** An operand of {@link compute}. `scalar` is there when all lanes are known to be equal. */
export interface Input {
  readonly type: Machine;
  readonly lanes: Lanes;
  readonly scalar?: Expr | undefined;
}

const SHAPES = {
  bool: 'i32x4',
  int32: 'i32x4',
  uint32: 'i32x4',
  int64: 'i64x2',
  uint64: 'i64x2',
  float32: 'f32x4',
  float64: 'f64x2',
} as const;

/** The shape of the vectors that hold a type. */
export const shapeOf = (type: Machine): VectorShape => SHAPES[type];

/** Whether four lanes of a type take two vectors. */
export const isWide = (type: Machine) => type.endsWith('64');
const isFloat = (type: Machine) => type.startsWith('float');
const signOf = (type: Machine) => (isFloat(type) ? '' : type.startsWith('u') ? '_u' : '_s');
const vector = (type: Machine, name: string) => `${SHAPES[type]}.${name}` as Instruction;
const scalar = (type: Machine, name: string) => `${SHAPES[type].slice(0, 3)}.${name}` as Instruction;

/** One lane of a value. */
export function extract(type: Machine, lanes: Lanes, index: number): Expr {
  const perVector = LANES / lanes.length;
  return lane(vector(type, 'extract_lane'), index % perVector, lanes[Math.floor(index / perVector)]!);
}

/** A value from a scalar for each lane. */
export function assemble(type: Machine, each: (index: number) => Expr): Lanes {
  return (
    isWide(type)
      ? [
          [0, 1],
          [2, 3],
        ]
      : [[0, 1, 2, 3]]
  ).map(([first, ...rest]) =>
    rest.reduce(
      (built, index, i) => lane(vector(type, 'replace_lane'), i + 1, built, each(index)),
      op(vector(type, 'splat'), each(first!)),
    ),
  );
}

/** Four of the eight lanes of two values. */
export function pick(a: Lanes, b: Lanes, lanes: readonly [number, number, number, number]): Lanes {
  if (a.length === 1) return [shuffle(a[0]!, b[0]!, lanes)];
  const vectors = [...a, ...b];
  const pair = (low: number, high: number) =>
    shuffle(vectors[low >> 1]!, vectors[high >> 1]!, [low & 1, 2 + (high & 1)]);
  return [pair(lanes[0], lanes[1]), pair(lanes[2], lanes[3])];
}

/** The numbers 0 to 3, one in each lane. */
export const laneNumbers = (fn: FunctionBuilder): Expr =>
  fn.hoist('lane numbers', () => v128(Int32Array.from(EACH_LANE)));

/** Zero in every lane. */
export const zeros = (type: Machine): Lanes =>
  Array.from({ length: isWide(type) ? 2 : 1 }, () => v128(new Int32Array(4)));

/** A copy of a value in locals, to be used more than once. */
export const kept = (fn: FunctionBuilder, lanes: Lanes): Local[] => lanes.map((each) => fn.let(each));

/** The rows of a block of four by four, given its columns. */
export function transposed(fn: FunctionBuilder, columns: readonly Lanes[]): Lanes[] {
  const [a, b, c, d] = columns.map((column) => kept(fn, column));
  return [0, 2].flatMap((row) => {
    const lanes = [row, row + 4, row + 1, row + 5] as const;
    const [left, right] = [kept(fn, pick(a!, b!, lanes)), kept(fn, pick(c!, d!, lanes))];
    return [pick(left, right, [0, 1, 4, 5]), pick(left, right, [2, 3, 6, 7])];
  });
}

/** `yes` in the lanes where the mask is set, else `no`. */
export function blend(mask: Expr, yes: Lanes, no: Lanes): Lanes {
  const masks = yes.length === 1 ? [mask] : [shuffle(mask, mask, [0, 0, 1, 1]), shuffle(mask, mask, [2, 2, 3, 3])];
  return masks.map((each, i) => op('v128.bitselect', yes[i]!, no[i]!, each));
}

const lowHalves = ([a, b]: Lanes) => shuffle(a!, b!, [0, 2, 4, 6]);

function compare(fn: FunctionBuilder, opcode: 'eq' | 'lt' | 'le', type: Machine, a: Expr, b: Expr): Expr {
  if (opcode === 'eq' || type !== 'uint64')
    return op(vector(type, opcode === 'eq' ? opcode : opcode + signOf(type)), a, b);
  const top = fn.hoist('top bits', () => v128(BigUint64Array.of(1n << 63n, 1n << 63n)));
  return op(vector(type, `${opcode}_s`), op('v128.xor', a, top), op('v128.xor', b, top));
}

/**
 * A minimum or maximum in which a NaN wins and -0 is less than 0, in about half of what the exact instruction takes on
 * x86. The pseudo-minimum returns its first operand on a tie or a NaN, so its two orders differ only then.
 */
function extreme(fn: FunctionBuilder, opcode: 'min' | 'max', type: Machine, a: Expr, b: Expr): Expr {
  const [one, other] = kept(fn, [op(vector(type, `p${opcode}`), a, b), op(vector(type, `p${opcode}`), b, a)]);
  if (opcode === 'min') return op('v128.or', one!, other!);
  return op('v128.or', op('v128.and', one!, other!), op(vector(type, 'ne'), one!, other!));
}

function convert(to: Machine, { type: from, lanes }: Input): Lanes {
  const [first] = lanes as [Expr];
  const halves = (name: string) =>
    [first, shuffle(first, first, [2, 3, 2, 3])].map((half) => op(vector(to, name), half));
  const joined = (name: string) => [
    shuffle(op(vector(to, name), first), op(vector(to, name), lanes[1]!), [0, 1, 4, 5]),
  ];
  if (!isFloat(from) && !isFloat(to)) {
    if (isWide(from) === isWide(to)) return lanes;
    return isWide(from)
      ? [lowHalves(lanes)]
      : ['low', 'high'].map((half) => op(vector(to, `extend_${half}_i32x4${signOf(from)}`), first));
  }
  if (isFloat(from) && isFloat(to)) return isWide(to) ? halves('promote_low_f32x4') : joined('demote_f64x2_zero');
  const [integer, float] = isFloat(to) ? [from, to] : [to, from];
  const sign = signOf(integer);
  if (isWide(integer)) {
    const name = scalar(to, isFloat(to) ? `convert_i64${sign}` : `trunc_sat_${SHAPES[float].slice(0, 3)}${sign}`);
    return assemble(to, (index) => op(name, extract(from, lanes, index)));
  }
  if (isFloat(to))
    return isWide(to) ? halves(`convert_low_i32x4${sign}`) : [op(vector(to, `convert_i32x4${sign}`), first)];
  return isWide(from) ? joined(`trunc_sat_f64x2${sign}_zero`) : [op(vector(to, `trunc_sat_f32x4${sign}`), first)];
}

/** There is no vector division of integers, but float64 is close enough that an int32 quotient truncates exactly. */
function divide(fn: FunctionBuilder, opcode: 'div' | 'rem', x: Input, y: Input): Expr {
  const divisors = convert('float64', y);
  const lanes = kept(
    fn,
    convert('float64', x).map((each, i) => op('f64x2.div', each, divisors[i]!)),
  );
  const [quotient] = convert('int32', { type: 'float64', lanes }) as [Expr];
  return opcode === 'div' ? quotient : op('i32x4.sub', x.lanes[0]!, op('i32x4.mul', quotient, y.lanes[0]!));
}

/** One IR operation on all lanes. The operands' vectors may be used more than once. */
export function compute(fn: FunctionBuilder, opcode: Opcode, to: Machine, args: readonly Input[]): Lanes {
  const [x, y, z] = args as [Input, Input, Input];
  const { type } = x;
  const each = (name: Instruction) => x.lanes.map((_, i) => op(name, ...args.map(({ lanes }) => lanes[i]!)));
  const laneByLane = (name: string) =>
    assemble(type, (index) =>
      op(scalar(type, name), ...args.map((arg) => arg.scalar ?? extract(type, arg.lanes, index))),
    );

  switch (opcode) {
    case 'copy':
    case 'bitcast':
      return x.lanes;
    case 'convert':
      return convert(to, x);
    case 'select':
      return blend(x.lanes[0]!, y.lanes, z.lanes);
    case 'and':
    case 'or':
    case 'xor':
    case 'not':
      return each(`v128.${opcode}`);
    case 'eq':
    case 'lt':
    case 'le': {
      const masks = x.lanes.map((a, i) => compare(fn, opcode, type, a, y.lanes[i]!));
      return isWide(type) ? [lowHalves(masks)] : masks;
    }
    case 'min':
    case 'max':
      if (isFloat(type)) return x.lanes.map((a, i) => extreme(fn, opcode, type, a, y.lanes[i]!));
      if (!isWide(type)) return each(vector(type, opcode + signOf(type)));
      return x.lanes.map((a, i) => {
        const [low, high] = opcode === 'min' ? [a, y.lanes[i]!] : [y.lanes[i]!, a];
        return op('v128.bitselect', a, y.lanes[i]!, compare(fn, 'lt', type, low, high));
      });
    case 'shl':
    case 'shr': {
      const name = opcode === 'shl' ? opcode : opcode + signOf(type);
      if (!y.scalar) return laneByLane(name);
      const count = isWide(type) ? op('i32.wrap_i64', y.scalar) : y.scalar;
      return x.lanes.map((a) => op(vector(type, name), a, count));
    }
    case 'div':
    case 'rem':
      if (type === 'int32') return [divide(fn, opcode, x, y)];
      return isFloat(type) ? each(vector(type, opcode)) : laneByLane(opcode + signOf(type));
    case 'clz':
      return laneByLane(opcode);
    default:
      return each(vector(type, opcode));
  }
}
