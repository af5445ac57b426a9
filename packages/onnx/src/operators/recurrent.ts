// The steps of a sequence are written out in the recording: one product and one fused launch each.
import type { Tensor } from '@opyard/core';
import { Add, Concat, MatMul, Multiply, Where } from '@opyard/ops';
import { badFile, unsupported } from '../errors.js';
import type { Call, Operators, Recordable } from '../run/operator.js';
import { table } from '../run/value.js';
import { FORMULAS, type Formula } from './activations.js';
import { reversed } from './movement.js';

type Activation = (x: Tensor) => Tensor;

const { Elu, HardSigmoid, LeakyRelu, Softplus, Softsign, ThresholdedRelu } = FORMULAS;
const KINDS = new Map<string, Formula>(
  Object.entries<Formula>({
    Relu: ['(x) => max(x, 0)'],
    Sigmoid: ['(x) => 1 / (1 + exp(-x))'],
    Tanh: ['(x) => tanh(x)'],
    Affine: ['(x) => alpha * x + beta', { alpha: 1, beta: 0 }],
    ScaledTanh: ['(x) => alpha * tanh(beta * x)', { alpha: 1, beta: 1 }],
    Elu,
    HardSigmoid,
    LeakyRelu,
    Softplus,
    Softsign,
    ThresholdedRelu,
  }).map(([name, formula]) => [name.toLowerCase(), formula]),
);

/** Each activation that has an alpha or a beta takes the next of those listed. */
function activationsOf(call: Call, names: readonly string[]): Activation[] {
  const listed: Record<string, number[] | undefined> = {
    alpha: call.floats('activation_alpha'),
    beta: call.floats('activation_beta'),
  };
  return names.map((name) => {
    const [code, defaults = {}] = KINDS.get(name.toLowerCase()) ?? [];
    if (!code) throw unsupported(`The activation '${name}'`);
    const constants = Object.entries(defaults).map(
      ([key, otherwise]) => [key, listed[key]?.shift() ?? otherwise] as const,
    );
    return (x) => call.map(code, [x], Object.fromEntries(constants));
  });
}

/** One direction of a layer. `gate` picks the columns of one gate, or of several in a row. */
interface Direction {
  readonly call: Call;
  readonly index: number;
  readonly activations: readonly Activation[];
  readonly clip: Activation;
  readonly gate: (x: Tensor, first: number, count?: number) => Tensor;
  /** The recurrent weights as [hidden, gates * hidden], and their bias as one row. */
  readonly weights: Tensor;
  readonly bias: Tensor;
}

/** From the inputs' share of the gates and the states, to the next states. The first state is the output. */
type Step = (direction: Direction, input: Tensor, states: readonly Tensor[]) => Tensor[];

const recurrence = ({ call, gate, weights, bias }: Direction, h: Tensor, first: number, count: number) =>
  call.one(Add, [call.one(MatMul, [h, gate(weights, first, count)]), gate(bias, first, count)]);

const plainStep: Step = (direction, input, [h]) => {
  const { call, activations, clip } = direction;
  return [activations[0]!(clip(call.one(Add, [input, recurrence(direction, h!, 0, 1)])))];
};

const gruStep: Step = (direction, input, [h]) => {
  const { call, activations, clip, gate } = direction;
  const resetsAfter = call.flag('linear_before_reset');
  const sums = recurrence(direction, h!, 0, resetsAfter ? 3 : 2);
  const activated = (which: number, k: number, sum: Tensor) =>
    activations[which]!(clip(call.one(Add, [gate(input, k), sum])));
  const [update, reset] = [activated(0, 0, gate(sums, 0)), activated(0, 1, gate(sums, 1))];
  const kept = resetsAfter
    ? call.one(Multiply, [reset, gate(sums, 2)])
    : recurrence(direction, call.one(Multiply, [reset, h]), 2, 1);
  return [call.map('(z, fresh, h) => (1 - z) * fresh + z * h', [update, activated(1, 2, kept), h!])];
};

const lstmStep: Step = (direction, input, [h, c]) => {
  const { call, index, activations, clip, gate } = direction;
  const [sums, peepholes] = [
    call.one(Add, [input, recurrence(direction, h!, 0, 4)]),
    call.optional(7)?.slice([index, index + 1]),
  ];
  const opened = (k: number, cell: Tensor) =>
    activations[0]!(
      clip(
        peepholes ? call.map('(sum, p, c) => sum + p * c', [gate(sums, k), gate(peepholes, k), cell]) : gate(sums, k),
      ),
    );
  const entry = opened(0, c!);
  const keep = call.flag('input_forget') ? call.map('(i) => 1 - i', [entry]) : opened(2, c!);
  const cell = call.map('(f, c, i, g) => f * c + i * g', [keep, c!, entry, activations[1]!(clip(gate(sums, 3)))]);
  return [call.one(Multiply, [opened(1, cell), activations[2]!(cell)]), cell];
};

const stacked = (call: Call, parts: readonly Tensor[], axis: number) =>
  call.one(
    Concat,
    parts.map((part) => part.reshape(part.shape.toSpliced(axis, 0, 1))),
    { axis },
  );

/** All the outputs of one direction as [steps, batch, hidden], then its last states. */
function unrolled(direction: Direction, step: Step, inputs: Tensor, initial: Tensor[], isReverse: boolean): Tensor[] {
  const { call } = direction;
  const lengths = call.optional(4);
  const turned = (x: Tensor) => (!isReverse ? x : lengths ? reversed(call, x, lengths) : x.slice([null, null, -1]));
  const ordered = turned(inputs);
  let states = initial;
  const outputs = table(ordered.shape[0]!, (t) => {
    const next = step(direction, ordered.slice(t), states);
    const isOn = lengths && call.map('(length) => t < length', [lengths.reshape([lengths.size, 1])], { t }, 'bool');
    states = isOn ? next.map((state, i) => call.one(Where, [isOn, state, states[i]])) : next;
    return isOn ? call.one(Where, [isOn, next[0], 0]) : next[0]!;
  });
  const all = outputs.length > 0 ? stacked(call, outputs, 0) : call.full([0, ...initial[0]!.shape], 0, inputs.dtype);
  return [turned(all), ...states];
}

const layer =
  (step: Step, gates: number, stateCount: number, defaults: readonly string[]): Recordable =>
  (call) => {
    const ways = call.choice(
      'direction',
      { forward: [false], reverse: [true], bidirectional: [false, true] },
      'forward',
    );
    const batchFirst = (x: Tensor) => (call.flag('layout') ? x.transpose([1, 0, 2]) : x);
    const [x, hidden, limit] = [batchFirst(call.tensor(0)), call.value(2).shape[2]!, call.float('clip', Infinity)];
    const activations = activationsOf(call, call.strings('activations') ?? ways.flatMap(() => defaults));
    if (activations.length < ways.length * defaults.length) throw badFile('It lists too few activations.');
    const biases = call.optional(3) ?? call.full([ways.length, 2 * gates * hidden], 0, x.dtype);
    const gate: Direction['gate'] = (each, first, count = 1) =>
      each.slice(null, [first * hidden, (first + count) * hidden]);
    const clip: Activation = (each) =>
      limit < Infinity ? call.map('(x) => clip(x, -limit, limit)', [each], { limit }) : each;

    const results = ways.map((isReverse, index) => {
      const bias = biases.slice([index, index + 1]);
      const inputs = call.one(Add, [call.one(MatMul, [x, call.tensor(1).slice(index).T]), gate(bias, 0, gates)]);
      const initial = table(stateCount, (i) =>
        call.has(5 + i) ? batchFirst(call.tensor(5 + i)).slice(index) : call.full([x.shape[1]!, hidden], 0, x.dtype),
      );
      const own = {
        activations: activations.slice(index * defaults.length),
        weights: call.tensor(2).slice(index).T,
        bias: gate(bias, gates, gates),
      };
      return unrolled({ call, index, clip, gate, ...own }, step, inputs, initial, isReverse);
    });
    const y = stacked(
      call,
      results.map(([all]) => all!),
      1,
    );
    const last = table(stateCount, (i) =>
      batchFirst(
        stacked(
          call,
          results.map((result) => result[i + 1]!),
          0,
        ),
      ),
    );
    return [call.flag('layout') ? y.transpose([2, 0, 1, 3]) : y, ...last];
  };

/** Recurrent layers, in either direction or both. */
export const RECURRENT: Operators = {
  RNN: layer(plainStep, 1, 1, ['Tanh']),
  GRU: layer(gruStep, 3, 1, ['Sigmoid', 'Tanh']),
  LSTM: layer(lstmStep, 4, 2, ['Sigmoid', 'Tanh', 'Tanh']),
};
