// A small Function, and the means to check it with kernels that are right or deliberately wrong.
import { defineFunction, definePlugin, kernel, z } from 'opyard';
import { checkFunction } from 'opyard/testing';
import { rt } from '../support/runtime.js';

let declared = 0;

/** y = factor * x, under a name of its own. */
export const declareScale = (overrides = {}) =>
  defineFunction({
    name: `Scale${++declared}`,
    inputs: ['x'],
    outputs: ['y'],
    dtypes: ['float32', 'float64'],
    config: z.object({ factor: z.number().default(2) }),
    infer: ([{ shape, dtype }]) => [{ shape, dtype }],
    examples: [{ inputs: [[[1, 2]]], config: { factor: 3 }, outputs: [[[3, 6]]] }],
    ...overrides,
  });

export const portable = (fn, code = '(x) => factor * x') =>
  kernel(fn, 'any', { calc: (xs, ys, { config, calc }) => calc('Map', xs, ys, { constants: config, code }) });

/** A CPU kernel whose `loop` gets the typed arrays, the factor and then all of calc's arguments. */
export const byHand = (fn, loop, options = {}) =>
  kernel(fn, 'cpu', {
    name: 'by-hand',
    ...options,
    calc: (inputs, outputs, context) =>
      loop(inputs.at(0).array('cpu'), outputs.at(0).array('cpu'), context.config.factor, inputs, outputs, context),
  });

export function scaleAll(x, y, factor) {
  for (let i = 0; i < x.length; i++) y[i] = factor * x[i];
}

/** Checks the first of some Functions while they and their kernels are loaded. */
export async function checkWith(functions, kernels, options = { devices: ['cpu'] }) {
  const plugin = definePlugin({ name: 'under test', functions, kernels });
  rt.use(plugin);
  try {
    return await checkFunction(rt, functions[0].name, options);
  } finally {
    rt.unuse(plugin);
  }
}

/** The failures of a report, without their messages. */
export const culprits = ({ failures }) =>
  failures.map(({ check, kernel, device }) => `${check}: ${kernel} on ${device}`);
