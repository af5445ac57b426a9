// How a call of a Function becomes a call of its gradient: arguments match by name.
import { bareName, propertiesOf, type AnyFunction } from '@opyard/core';
import { randomFor } from './random.js';
import type { Subject } from './subject.js';
import { isValues, valuesFrom, type Case, type Values } from './values.js';

/** Which of the forward Function's arguments each argument of a gradient Function stands for. */
export interface Wiring {
  /** `weight` is the gradient of an output. Undefined for an optional input that matches nothing. */
  readonly inputs: readonly ({ readonly from: 'weight' | 'input' | 'output'; readonly index: number } | undefined)[];
  /** For each output, the forward input that it is the gradient of. */
  readonly outputs: readonly number[];
}

/** The names of a Function's gradients. */
export const gradientsOf = ({ gradient }: Pick<AnyFunction, 'gradient'>): readonly string[] => [gradient ?? []].flat();

/** Matches a gradient's arguments to the forward Function's, or says which one matches nothing. */
export function wiringOf(forward: AnyFunction, gradient: AnyFunction): Wiring | string {
  const [inputs, outputs] = [forward.inputs.map(bareName), forward.outputs.map(bareName)];
  const prefixed = (names: string[]) => names.map((name) => `d${name}`);
  const sources = [
    ['weight', prefixed(outputs)],
    ['input', inputs],
    ['output', outputs],
    // The first output's gradient may always be called dy.
    ['weight', ['dy']],
  ] as const;
  const wiring = {
    inputs: gradient.inputs.map(bareName).map((name) => {
      const source = sources.find(([, names]) => (names as readonly string[]).includes(name));
      return source && { from: source[0], index: (source[1] as readonly string[]).indexOf(name) };
    }),
    outputs: gradient.outputs.map((name) => prefixed(inputs).indexOf(bareName(name))),
  };
  const input = gradient.inputs.find((name, i) => !wiring.inputs[i] && !name.endsWith('?'));
  const output = gradient.outputs.find((_, i) => wiring.outputs[i]! < 0);
  const known = [...prefixed(outputs), ...inputs, ...outputs].join(', ');
  if (input) return `The input '${input}' of ${gradient.name} must be one of: ${known}.`;
  if (output) return `The output '${output}' of ${gradient.name} must be one of: ${prefixed(inputs).join(', ')}.`;
  return wiring;
}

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
  const inputs = wiring.inputs.map((wire) => (wire && sources[wire.from][wire.index]) ?? null);
  const theirs = propertiesOf(forward.rt.describe(forward.fn.name));
  const ours = propertiesOf(forward.rt.describe(gradient.name));
  const entries = Object.keys(ours).map((key): [string, unknown] => {
    if (key in theirs || !key.endsWith('Shape')) {
      return [key, (call.config as Record<string, unknown>)[key] ?? theirs[key]?.default];
    }
    // xShape is the shape of input x. Any other, such as inputShape, is that of the gradient's own result.
    const named = forward.fn.inputs.findIndex((name) => `${bareName(name)}Shape` === key);
    const input = call.inputs[named < 0 ? wiring.outputs[0]! : named];
    return [key, isValues(input) ? input.shape : []];
  });
  return { inputs, config: Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}
