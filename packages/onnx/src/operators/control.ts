// A subgraph has recordings of its own, so a loop replays its body, and each branch is recorded when it is first taken.
import { OpyardError, normalizeAxis, sizeOf, type Tensor } from '@opyard/core';
import { Concat } from '@opyard/ops';
import { badFile, unsupported } from '../errors.js';
import { dtypeOf } from '../file/tensors.js';
import type { Graph } from '../graph/graph.js';
import type { Call, Operators, Services } from '../run/operator.js';
import { known, release, retained, tensorOf, valueOf, withElements, type Value } from '../run/value.js';
import { moveAxis, sliceAlong } from './axes.js';

/** A loop that reads nothing back waits for the device this often. */
const TURNS_BETWEEN_RESTS = 256;

/** Another owner of a value, of which the host knows nothing. So the recording of one turn serves for the next. */
const onDevice = (call: Call, value: Value) => valueOf(value.tensor?.retain() ?? tensorOf(call.rt, value, call.device));

async function isTrue(value: Value): Promise<boolean> {
  if (sizeOf(value.shape) !== 1) throw new OpyardError('SHAPE_MISMATCH', 'A condition must be one value.');
  return Boolean((await withElements(value)).elements![0]);
}

/** The values that a loop carries from turn to turn, and the rows that each turn adds to its other outputs. */
class Turns implements Disposable {
  count = 0;
  carried: Value[];
  readonly #rows: Value[][] = [];

  constructor(
    private readonly call: Call,
    private readonly services: Services,
    initial: readonly Value[],
  ) {
    this.carried = initial.map((value) => onDevice(call, value));
  }

  /** Takes over a body's results. */
  async finish(results: readonly Value[]): Promise<void> {
    const owned = results.map((value) => onDevice(this.call, value));
    release([...results, ...this.carried]);
    this.carried = owned.splice(0, this.carried.length);
    this.#rows.push(owned);
    if (++this.count % TURNS_BETWEEN_RESTS === 0) await this.services.rest();
  }

  /** The last carried values, then each output's rows. `declared` is what the file says of those rows. */
  results(
    declared: Graph['declared'],
    arrange: (rows: Tensor, output: number) => Tensor = (rows) => rows,
  ): (Value | Tensor)[] {
    const { call } = this;
    const stack = ({ element, shape = [] }: Graph['declared'][0], output: number) => {
      const rows = this.#rows.map((row) => row[output]!.tensor!.reshape([1, ...row[output]!.shape]));
      if (rows.length > 0) return call.one(Concat, rows);
      return call.full(
        [0, ...shape.map((length) => (typeof length === 'number' ? length : 0))],
        0,
        dtypeOf(element || 1),
      );
    };
    const stacks = call.rt.tidy(() => declared.map((each, output) => arrange(stack(each, output), output)));
    return [...this.carried.map(retained), ...stacks];
  }

  [Symbol.dispose](): void {
    release([...this.carried, ...this.#rows.flat()]);
  }
}

function bodyOf(call: Call, name: string, inputs: number, leastOutputs: number): Graph {
  const body = call.graph(name);
  if (body.inputs.length === inputs && body.outputs.length >= leastOutputs) return body;
  throw badFile(`Its '${name}' must have ${inputs} inputs and at least ${leastOutputs} outputs.`);
}

const valuesFrom = (call: Call, first: number) => call.values.slice(first).map((_, i) => call.value(first + i));

async function loop(call: Call, services: Services) {
  const [most, initial] = [call.number(0, Infinity), valuesFrom(call, 2)];
  const body = bodyOf(call, 'body', initial.length + 2, 1 + Math.max(initial.length, call.node.outputs.length));
  let goesOn = call.number(1, 1) !== 0;
  // Converters from TensorFlow declare the turn's number and the condition as vectors of one element.
  const [counter = [], flag = []] = body.inputRanks.map((rank) => (rank === 1 ? [1] : []));
  using turns = new Turns(call, services, initial);
  while (goesOn && turns.count < most) {
    using turn = call.from([turns.count], 'int64', counter);
    const [condition, ...results] = await services.run(body, [
      valueOf(turn),
      known('bool', flag, [true]),
      ...turns.carried,
    ]);
    try {
      await turns.finish(results);
      goesOn = await isTrue(condition!);
    } finally {
      release([condition]);
    }
  }
  return turns.results(body.declared.slice(1 + initial.length));
}

async function scan(call: Call, services: Services) {
  if (call.opset < 9) throw unsupported('Scan before opset 9');
  const [values, count] = [valuesFrom(call, 0), call.int('num_scan_inputs')];
  if (count < 1 || count > values.length) throw badFile(`It cannot scan ${count} of ${values.length} inputs.`);
  const states = values.length - count;
  const body = bodyOf(call, 'body', values.length, Math.max(states, call.node.outputs.length));
  const axisOf = (side: string, i: number, { shape }: Tensor) =>
    normalizeAxis(call.ints(`scan_${side}_axes`)?.[i] ?? 0, shape.length);
  const directed = (side: string, i: number, x: Tensor) =>
    call.ints(`scan_${side}_directions`)?.[i] ? x.slice([null, null, -1]) : x;

  const sequences = call.rt.tidy(() =>
    values.slice(states).map((_, i) => {
      const x = call.tensor(states + i);
      return directed('input', i, moveAxis(x, axisOf('input', i, x), 0)).retain();
    }),
  );
  try {
    const steps = sequences[0]!.shape[0]!;
    if (sequences.some(({ shape }) => shape[0] !== steps))
      throw new OpyardError('SHAPE_MISMATCH', 'Its sequences differ in length.');
    using turns = new Turns(call, services, values.slice(0, states));
    while (turns.count < steps) {
      const items = sequences.map((sequence) => valueOf(sliceAlong(sequence, 0, turns.count)));
      await turns.finish(await services.run(body, [...turns.carried, ...items]));
    }
    return turns.results(body.declared.slice(states), (rows, i) =>
      moveAxis(directed('output', i, rows), 0, axisOf('output', i, rows)),
    );
  } finally {
    for (const sequence of sequences) sequence.dispose();
  }
}

/** Branches and loops. */
export const CONTROL: Operators = {
  If: {
    unrecorded: (call, services) =>
      services.run(bodyOf(call, call.number(0) ? 'then_branch' : 'else_branch', 0, call.node.outputs.length), []),
  },
  Loop: { unrecorded: loop },
  Scan: { unrecorded: scan },
};
