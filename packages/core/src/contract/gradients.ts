// How a Function's gradients are declared: their arguments match the forward Function's by name.
import { OpyardError, formatSpec, kindOf, sameShape, type TensorSpec } from '@opyard/compiler';
import type { AnyFunction } from './function.js';
import { bareName } from './signature.js';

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

/** The forward input whose shape a gradient's config key asks for, or -1. `xShape` is that of x, and any other that of the gradient's own result. */
export function inputOfShapeKey(forward: AnyFunction, { outputs }: Wiring, key: string): number {
  const named = forward.inputs.findIndex((name) => `${bareName(name)}Shape` === key);
  return !key.endsWith('Shape') ? -1 : named < 0 ? outputs[0]! : named;
}

/** The declaration of the gradient that `gradient: 'auto'` derives. */
export function derivedFrom(forward: AnyFunction): AnyFunction {
  const prefixed = (name: string) => name.replace(/^(\.\.\.)?/, '$1d');
  const count = forward.outputs.length;
  return Object.freeze({
    name: `${forward.name}Grad`,
    doc: `The gradient of each input of ${forward.name}.`,
    inputs: [...forward.outputs.map((name) => `d${bareName(name)}`), ...forward.inputs],
    outputs: forward.inputs.map(prefixed),
    config: forward.config,
    shadowable: true,
    derivedFrom: forward,
    infer(args: readonly (TensorSpec | undefined)[], config: never) {
      const inputs = args.slice(count);
      const [first] = inputs;
      if (first && !first.isScalar && forward.dtypes?.includes(first.dtype) === false)
        throw new OpyardError(
          'DTYPE_MISMATCH',
          `${forward.name} takes ${forward.dtypes.join(', ')}, not ${first.dtype}.`,
        );
      if (inputs.some((input) => input && kindOf(input.dtype) === 'complex'))
        throw new OpyardError('DTYPE_MISMATCH', 'There are no gradients of complex numbers.');
      forward.infer(inputs as never, config).forEach((output, i) => {
        const [seed, name] = [args[i]!, `d${bareName(forward.outputs[i]!)}`];
        if (seed.isScalar || !sameShape(seed.shape, output.shape) || seed.dtype !== output.dtype)
          throw new OpyardError(
            seed.dtype === output.dtype ? 'SHAPE_MISMATCH' : 'DTYPE_MISMATCH',
            `${name} must be a tensor of ${formatSpec(output)}, not ${formatSpec(seed)}.`,
          );
      });
      // One that is left out before another still has its place among the outputs. A sparse matrix is a constant.
      return inputs
        .slice(0, inputs.findLastIndex(Boolean) + 1)
        .map((input) => ({ shape: input && !input.sparse ? input.shape : [0], dtype: input?.dtype ?? 'float32' }));
    },
  }) as AnyFunction;
}
