// Running one node.
import { badFile, within } from '../errors.js';
import type { Node } from '../graph/graph.js';
import { Call, NeedsElements, type Recordable, type Results, type Services, type Unrecorded } from './operator.js';
import { release, retained, valueOf, withElements, type Value } from './value.js';

type Outputs = (Value | undefined)[];

const listOf = (results: Results): Outputs => [results].flat().map((result) => (result ? valueOf(result) : undefined));

/** A value for each output that the graph uses. */
function outputsOf(node: Node, results: Results): Outputs {
  const all = listOf(results);
  return node.outputs.map((id, output) => {
    const result = all[output];
    if (id !== undefined && !result) throw badFile(`It has no output ${output}.`);
    return id === undefined ? undefined : result;
  });
}

/** Makes a node's calls, inside a recording. If it needs an input's elements first, it says which. */
export function trace(call: Call, operator: Recordable): Outputs | NeedsElements {
  try {
    return outputsOf(call.node, operator(call));
  } catch (thrown) {
    if (thrown instanceof NeedsElements) return thrown;
    throw within(call.node.label, thrown);
  }
}

/** As {@link trace}, outside a recording. The caller owns the results, and keeps the inputs. */
export const evaluateNow = (call: Call, operator: Recordable): Outputs | NeedsElements =>
  call.rt.tidy(() => {
    const outputs = trace(call, operator);
    return outputs instanceof NeedsElements ? outputs : outputs.map((value) => value && retained(value));
  });

/** Runs a node, and reads what it needs. The caller owns the results, and keeps the inputs. */
export async function evaluate({ rt, device, node, values: inputs }: Call, services?: Services): Promise<Outputs> {
  const { operator } = node;
  const values = [...inputs];
  const call = new Call(rt, device, node, values);
  for (;;) {
    const outputs = 'unrecorded' in operator ? await awaited(call, operator, services!) : evaluateNow(call, operator);
    if (!(outputs instanceof NeedsElements)) return outputs;
    values[outputs.input] = await withElements(values[outputs.input]!);
  }
}

async function awaited(call: Call, operator: Unrecorded, services: Services): Promise<Outputs | NeedsElements> {
  try {
    const results = await operator.unrecorded(call, services);
    release(listOf(results).filter((_, output) => !call.wants(output)));
    return outputsOf(call.node, results);
  } catch (thrown) {
    if (thrown instanceof NeedsElements) return thrown;
    throw within(call.node.label, thrown);
  }
}
