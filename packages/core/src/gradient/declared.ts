// The way back through a Function whose gradient is written.
import { OpyardError } from '@opyard/compiler';
import { gradientsOf, inputOfShapeKey, wiringOf } from '../contract/gradients.js';
import type { Registry } from '../registry/registry.js';
import type { Step } from './primitives.js';
import { refusal, type TracedCall } from './trace.js';

/** Whether a call's gradients take any of its outputs. */
export const readsOutputs = (registry: Registry, { fn }: TracedCall): boolean =>
  gradientsOf(fn).some((name) => {
    const wiring = wiringOf(fn, registry.gradient(fn, name));
    return typeof wiring !== 'string' && wiring.inputs.some((wire) => wire?.from === 'output');
  });

/** Takes the gradients of a call's outputs back through the Functions that its declaration names. */
export function throughDeclared(
  registry: Registry,
  { fn, config, inputs, outputs, layouts }: TracedCall,
  { seeds, wanted, target, give, context }: Step<unknown>,
): void {
  const left = new Set(wanted);
  for (const name of gradientsOf(fn)) {
    const gradient = registry.gradient(fn, name);
    const wiring = wiringOf(fn, gradient);
    if (typeof wiring === 'string') throw new OpyardError('BAD_ARGUMENT', wiring);
    const sourceOf = (k: number) => wiring.outputs[k] ?? wiring.outputs.at(-1)! + k + 1 - wiring.outputs.length;
    const isVariadic = gradient.outputs.at(-1)?.startsWith('...');
    if (!isVariadic && !wiring.outputs.some((input) => left.has(input))) continue;
    const taken = new Set<number>();
    const args = wiring.inputs.flatMap((wire, k) => {
      if (!wire) return null;
      const count = wire.from === 'input' ? inputs.length : layouts.length;
      const end = gradient.inputs[k]!.startsWith('...') ? count : wire.index + 1;
      return Array.from({ length: end - wire.index }, (_, step) => {
        const i = wire.index + step;
        if (wire.from !== 'weight') return (wire.from === 'input' ? inputs : outputs)[i] ?? null;
        taken.add(i);
        return seeds[i] ?? (layouts[i] ? context.empty(layouts[i].shape, layouts[i].dtype) : null);
      });
    });
    const dropped = seeds.findIndex((seed, i) => seed && !taken.has(i));
    if (dropped >= 0) throw refusal(`output ${dropped} of ${fn.name}, whose gradient ${name} does not take`);
    if (gradient.derivedFrom) {
      // Its results are like the inputs, so they can be written where they belong.
      const results = inputs
        .slice(0, inputs.findLastIndex(Boolean) + 1)
        .map((input, i) => (left.has(i) ? target(i, input!.shape) : null));
      context.calc(gradient, args, results, config);
      return results.forEach((result, i) => result && give(i, result));
    }
    const entries = Object.keys((gradient.config as { shape?: object }).shape ?? config).map((key) => [
      key,
      key in config ? (config as Record<string, unknown>)[key] : inputs[inputOfShapeKey(fn, wiring, key)]?.shape,
    ]);
    context
      .call(gradient, args, Object.fromEntries(entries.filter(([, value]) => value !== undefined)))
      .forEach((result, k) => left.delete(sourceOf(k)) && give(sourceOf(k), result));
  }
  if (left.size > 0) throw refusal(`${fn.name}, which has no gradient for its input ${[...left][0]}`);
}
