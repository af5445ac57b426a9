// The operations of the IR on four lanes, in the instructions that WebAssembly has for each type.
import type { Machine, Opcode } from '@opyard/core';
import { op, shuffle, v128, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';
import { assemble, blend, extract, inLocals, isWide, vector, vectorShapeOf, type Lanes } from './lanes.js';

/** An operand of {@link compute}. `scalar` is there when all lanes are known to be equal. */
export interface Input {
  readonly type: Machine;
  readonly lanes: Lanes;
  readonly scalar?: Expr | undefined;
  /** The value, if the routine has it as a constant. */
  readonly constant?: number | undefined;
}

const isFloat = (type: Machine) => type.startsWith('float');
const signOf = (type: Machine) => (isFloat(type) ? '' : type.startsWith('u') ? '_u' : '_s');
const scalar = (type: Machine, name: string) => `${vectorShapeOf(type).slice(0, 3)}.${name}` as Instruction;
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
  const [one, other] = inLocals(fn, [op(vector(type, `p${opcode}`), a, b), op(vector(type, `p${opcode}`), b, a)]);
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
    const name = scalar(
      to,
      isFloat(to) ? `convert_i64${sign}` : `trunc_sat_${vectorShapeOf(float).slice(0, 3)}${sign}`,
    );
    return assemble(to, (index) => op(name, extract(from, lanes, index)));
  }
  if (isFloat(to))
    return isWide(to) ? halves(`convert_low_i32x4${sign}`) : [op(vector(to, `convert_i32x4${sign}`), first)];
  return isWide(from) ? joined(`trunc_sat_f64x2${sign}_zero`) : [op(vector(to, `trunc_sat_f32x4${sign}`), first)];
}

/** There is no vector division of integers, but float64 is close enough that an int32 quotient truncates exactly. */
function divide(fn: FunctionBuilder, opcode: 'div' | 'rem', x: Input, y: Input): Expr {
  const divisors = convert('float64', y);
  const lanes = inLocals(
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
      // A constant that is neither zero nor NaN leaves no tie that matters, so one pseudo-minimum is exact.
      if (isFloat(type) && y.constant) return each(vector(type, `p${opcode}`));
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
