import { defineFunction, definePlugin, isInexact, kernel } from 'opyard';
import type { Plugin, Runtime, Shape, Tensor } from 'opyard';
import type { Operator } from '../messages.js';
import { PRIMITIVES } from '../primitives.js';
import { placed, type Job } from './job.js';

/** The config of an operator's primitive, for an image of this shape. */
export function configOf({ primitive, code, config }: Operator, shape: Shape): object {
  // Tiles refuses `shape` and `tile` beside their plurals.
  return { ...('shapes' in config ? {} : PRIMITIVES[primitive].defaults(shape)), ...config, code };
}

/** The editor's operator, on an image. */
export const operatorJob = (operator: Operator, x: Tensor): Job => ({
  name: operator.primitive,
  config: configOf(operator, x.shape),
  inputs: async (scope, device) => [await placed(x, scope, device)],
});

/** The gradient of the sum of a job's results, and the plug-in from which opyard derives it. */
export function gradientOf(rt: Runtime, { name, config }: Job, x: Tensor): { plugin: Plugin; job: Job } {
  const specs = rt.infer(name, [x], config);
  const Operator = defineFunction({
    name: 'Operator',
    inputs: ['x'],
    outputs: specs.map((_, i) => `y${i}`),
    infer: () => specs,
    gradient: 'auto',
  });
  const portable = kernel(Operator, 'any', {
    calc: (inputs, outputs, { calc }) => calc(name, inputs, outputs, config),
  });
  const inputs: Job['inputs'] = async (scope, device) => {
    if (!specs.some(({ dtype }) => isInexact(dtype)))
      throw new Error(`A result of ${specs[0]!.dtype} has no gradient. Return a float.`);
    const ones = specs.map(({ shape, dtype }) =>
      scope.call('Generate', [], { shape, dtype, code: '(i) => 1' }, { device }),
    );
    return [...ones.flat(), await placed(x, scope, device)];
  };
  const plugin = definePlugin({ name: 'playground', functions: [Operator], kernels: [portable] });
  return { plugin, job: { name: 'OperatorGrad', config: {}, inputs } };
}
