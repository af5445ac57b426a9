// How a call of a Function becomes a call of its gradient: arguments match by name.
import { inputOfShapeKey, propertiesOf, type AnyFunction, type Wiring } from '@opyard/core';
import { randomFor } from './random.js';
import type { Subject } from './subject.js';
import { isValues, valuesFrom, type Case, type Values } from './values.js';

/** The gradient of each output: random, so that no mistake can hide in a sum. */
export function weightsFor(outputs: readonly Values[]): Values[] {
  return outputs.map((output, k) => {
    const random = randomFor('weights', k);
    return valuesFrom(output, () => (random() < 0.5 ? -1 : 1) * (0.5 + Math.floor(random() * 256) / 256));
  });
}

/** The call of a gradient that goes with a forward call and its outputs. */
export function gradientCall(
  forward: Subject,
  gradient: AnyFunction,
  wiring: Wiring,
  call: Case,
  outputs: readonly Values[],
): Case {
  const sources = { weight: weightsFor(outputs), input: call.inputs, output: outputs };
  const inputs = wiring.inputs.flatMap((wire, k) => {
    const rest = wire ? sources[wire.from].slice(wire.index) : [];
    return gradient.inputs[k]!.startsWith('...') ? rest : [rest[0] ?? null];
  });
  if (gradient.derivedFrom) return { inputs, config: call.config };
  const theirs = propertiesOf(forward.rt.describe(forward.fn.name));
  const ours = propertiesOf(forward.rt.describe(gradient.name));
  const entries = Object.keys(ours).map((key): [string, unknown] => {
    if (key in theirs || !key.endsWith('Shape')) {
      return [key, (call.config as Record<string, unknown>)[key] ?? theirs[key]?.default];
    }
    const input = call.inputs[inputOfShapeKey(forward.fn, wiring, key)];
    return [key, isValues(input) ? input.shape : []];
  });
  return { inputs, config: Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}
