// The steps of a sequence are written out in the recording: a product and a few Maps each.
import type { Tensor } from '@opyard/core';
import { Add, Concat, Map as MapElements, MatMul, Multiply, Where } from '@opyard/ops';
import { badFile, unsupported } from '../errors.js';
import type { Call, Operators, Recordable } from '../run/operator.js';
import { steps, table } from '../run/value.js';
import { FORMULAS, type Formula } from './activations.js';
import { reversed } from './movement.js';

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

const HELD = 'const held = (sum) => sum < -limit ? -limit : sum > limit ? limit : sum;';

/** Kernel code that defines one direction's activations as `f`, `g` and `h`, and its constants. */
interface Activations {
  readonly code: string;
  readonly constants: Readonly<Record<string, number>>;
}

/** Each activation that has an alpha or a beta takes the next of those listed. */
function activationsOf(names: readonly string[], listed: Record<string, number[] | undefined>): Activations {
  const constants: Record<string, number> = {};
  const lines = names.map((name, i) => {
    const [formula, defaults = {}] = KINDS.get(name.toLowerCase()) ?? [];
    if (!formula) throw unsupported(`The activation '${name}'`);
    const bound = Object.entries(defaults).map(([key, otherwise]) => {
      constants[`${key}${i}`] = listed[key]?.shift() ?? otherwise;
      return `const ${key} = ${key}${i};`;
    });
    return `const ${'fgh'[i]} = (value) => { ${bound.join(' ')} const apply = ${formula}; return apply(value); };`;
  });
  return { code: lines.join('\n'), constants };
}

/** One direction of a layer. */
interface Direction {
  readonly call: Call;
  /** The columns of one gate, or of several in a row. */
  readonly gate: (x: Tensor, first: number, count?: number) => Tensor;
  /** A Map over named inputs. Its body has the activations, and `held`, which clips a gate's sum. */
  readonly map: (inputs: Readonly<Record<string, Tensor | number>>, body: string) => Tensor[];
  /** The recurrent weights as [hidden, gates * hidden], and their bias and the peepholes as one row each. */
  readonly weights: Tensor;
  readonly bias: Tensor;
  readonly peepholes: Tensor | undefined;
}

/** From the inputs' share of the gates and the states, to the next states. The first state is the output. */
type Step = (direction: Direction, input: Tensor, states: readonly Tensor[]) => Tensor[];

const plainStep: Step = ({ call, map, weights, bias }, x, [state]) =>
  map({ x, bias, product: call.one(MatMul, [state, weights]) }, 'return f(held(x + product + bias));');

const gruStep: Step = ({ call, gate, map, weights, bias }, x, [state]) => {
  const resetsAfter = call.flag('linear_before_reset');
  const products = call.one(MatMul, [state, gate(weights, 0, resetsAfter ? 3 : 2)]);
  const [gates] = map(
    { x: gate(x, 0, 2), bias: gate(bias, 0, 2), product: gate(products, 0, 2) },
    'return f(held(x + product + bias));',
  );
  const [update, reset] = [gate(gates!, 0), gate(gates!, 1)];
  const product = resetsAfter
    ? gate(products, 2)
    : call.one(MatMul, [call.one(Multiply, [reset, state]), gate(weights, 2)]);
  const inputs = { x: gate(x, 2), bias: gate(bias, 2), product, update, reset: resetsAfter ? reset : 1, state: state! };
  return map(inputs, 'return (1 - update) * g(held(x + reset * (product + bias))) + update * state;');
};

const lstmStep: Step = ({ call, gate, map, weights, bias, peepholes }, x, [state, cell]) => {
  const [sums] = map({ x, bias, product: call.one(MatMul, [state, weights]) }, 'return x + product + bias;');
  const [entry, exit, keep, fresh] = [0, 1, 2, 3].map((k) => gate(sums!, k)) as [Tensor, Tensor, Tensor, Tensor];
  const [peepEntry = 0, peepExit = 0, peepKeep = 0] = peepholes ? [0, 1, 2].map((k) => gate(peepholes, k)) : [];
  return map(
    { entry, exit, keep, fresh, cell: cell!, peepEntry, peepExit, peepKeep },
    `const open = f(held(entry + peepEntry * cell));
    const next = (couples ? 1 - open : f(held(keep + peepKeep * cell))) * cell + open * g(held(fresh));
    return [f(held(exit + peepExit * next)) * h(next), next];`,
  );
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
  const outputs = steps(ordered.shape[0]!, (t) => {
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
    const names = call.strings('activations') ?? ways.flatMap(() => defaults);
    if (names.length < ways.length * defaults.length) throw badFile('It lists too few activations.');
    const listed = { alpha: call.floats('activation_alpha'), beta: call.floats('activation_beta') };
    const biases = call.optional(3) ?? call.full([ways.length, 2 * gates * hidden], 0, x.dtype);
    const gate: Direction['gate'] = (each, first, count = 1) =>
      each.slice(null, [first * hidden, (first + count) * hidden]);

    const results = ways.map((isReverse, index) => {
      const bias = biases.slice([index, index + 1]);
      const inputs = call.one(Add, [call.one(MatMul, [x, call.tensor(1).slice(index).T]), gate(bias, 0, gates)]);
      const initial = table(stateCount, (i) =>
        call.has(5 + i) ? batchFirst(call.tensor(5 + i)).slice(index) : call.full([x.shape[1]!, hidden], 0, x.dtype),
      );
      const { code, constants } = activationsOf(names.splice(0, defaults.length), listed);
      const map: Direction['map'] = (named, body) =>
        call.all(MapElements, Object.values(named), {
          code: `(${Object.keys(named).join(', ')}) => {\n${HELD}\n${code}\n${body}\n}`,
          constants: { ...constants, limit, couples: call.flag('input_forget') },
        });
      const [weights, peepholes] = [call.tensor(2).slice(index).T, call.optional(7)?.slice([index, index + 1])];
      return unrolled(
        { call, gate, map, weights, peepholes, bias: gate(bias, gates, gates) },
        step,
        inputs,
        initial,
        isReverse,
      );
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
