// Runs the IR's routines. A bool is a boolean, a 64-bit integer a bigint, and every other machine value a number.
import { OpyardError } from 'opyard';
import { castScalar, storageArrayOf } from 'opyard/device';

/** Brings an exact result into its type: integers wrap, and float32 rounds. */
const FIT = {
  bool: Boolean,
  int32: (x) => x | 0,
  uint32: (x) => x >>> 0,
  int64: (x) => BigInt.asIntN(64, BigInt(x)),
  uint64: (x) => BigInt.asUintN(64, BigInt(x)),
  float32: Math.fround,
  float64: Number,
};

const isFloat = (type) => type.startsWith('float');
const bits = new ArrayBuffer(8);
const bitsAs = (type) => new (storageArrayOf(type))(bits, 0, 1);

/** Each opcode, from its operands' values, their type and the result's. */
const OPCODES = {
  copy: ([x]) => x,
  select: ([condition, yes, no]) => (condition ? yes : no),
  convert: ([x], from, to) => castScalar(isFloat(from) ? x : BigInt(x), to),
  bitcast: ([x], from, to) => ((bitsAs(from)[0] = x), bitsAs(to)[0]),
  add: ([x, y]) => x + y,
  sub: ([x, y]) => x - y,
  mul: ([x, y], type) => (type.endsWith('int32') ? Math.imul(x, y) : x * y),
  div: ([x, y]) => x / y,
  rem: ([x, y]) => x % y,
  neg: ([x]) => -x,
  abs: ([x], type) => (isFloat(type) ? Math.abs(x) : x < 0 ? -x : x),
  min: ([x, y], type) => (isFloat(type) ? Math.min(x, y) : x < y ? x : y),
  max: ([x, y], type) => (isFloat(type) ? Math.max(x, y) : x > y ? x : y),
  sqrt: ([x]) => Math.sqrt(x),
  floor: ([x]) => Math.floor(x),
  ceil: ([x]) => Math.ceil(x),
  trunc: ([x]) => Math.trunc(x),
  nearest: ([x]) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  and: ([x, y]) => x & y,
  or: ([x, y]) => x | y,
  xor: ([x, y]) => x ^ y,
  not: ([x], type) => (type === 'bool' ? !x : ~x),
  shl: ([x, y]) => x << y,
  shr: ([x, y], type) => (type === 'uint32' ? x >>> y : x >> y),
  clz: ([x], type) => (type.endsWith('32') ? Math.clz32(x) : 64 - (x ? FIT.uint64(x).toString(2).length : 0)),
  eq: ([x, y]) => x === y,
  lt: ([x, y]) => x < y,
  le: ([x, y]) => x <= y,
};

/**
 * One thread in a routine, with `get(term)`, `set(register, value)` and `run(block)`. `call` has the `parameters`, the
 * messages of the `checks`, `read` and `count`, and for a team's routine `load(array, index)` and `store`.
 */
export function threadOf(routine, inputs, call) {
  const registers = new Map(routine.inputs.map(({ id }, i) => [id, inputs[i]]));
  const set = ({ id, type }, value) => registers.set(id, FIT[type](value));
  function get(term) {
    if (term.kind === 'register') return registers.get(term.id);
    return FIT[term.type](term.kind === 'constant' ? term.value : call.parameters[term.index]);
  }
  const indexOf = ({ index, offset, byThread }) => get(index) + offset + (byThread ? inputs[0] : 0);

  const statements = {
    compute({ to, opcode, args }) {
      call.count(opcode);
      set(to, OPCODES[opcode](args.map(get), args[0].type, to.type));
    },
    read: ({ to, input, index }) => set(to, call.read(input, get(index))),
    declare: ({ to }) => set(to, 0),
    assign: ({ to, from }) => set(to, get(from)),
    if: ({ condition, yes, no }) => run(get(condition) ? yes : no),
    loop({ head, condition, body }) {
      for (run(head); get(condition); run(head)) run(body);
    },
    check({ condition, message }) {
      if (!get(condition)) throw new OpyardError('OUT_OF_RANGE', call.checks[message]);
    },
    // Only a team's routine has these. A team of one thread meets no `barrier` and no `shuffle`.
    load: (at) => at.results.forEach((to, i) => set(to, call.load(at.array, indexOf(at) + i))),
    store: (at) => at.args.forEach((from, i) => call.store(at.array, indexOf(at) + i, get(from))),
    update(at) {
      set(at.to, call.load(at.array, indexOf(at)));
      call.store(at.array, indexOf(at), OPCODES[at.opcode]([get(at.to), get(at.from)], at.to.type));
    },
  };
  const run = (block) => block.forEach((statement) => statements[statement.op](statement));
  return { get, set, run };
}

/** The outputs of a routine. */
export function interpret(routine, inputs, call) {
  const { get, run } = threadOf(routine, inputs, call);
  run(routine.body);
  return routine.outputs.map(get);
}
