import { definePlugin, defineFunction, kernel } from 'opyard';
import { lazily } from '../harness/check.js';
import { input } from '../harness/inputs.js';
import { addConstant, alone, sideFor, sum } from '../jobs/arrays.js';

/** Runs a primitive as a plug-in's Function does: through a declaration and a portable kernel of its own. */
function asPlugin(name, primitive, config) {
  const fn = defineFunction({
    name,
    doc: `A user's ${primitive}.`,
    inputs: ['x'],
    outputs: ['y'],
    infer: ([{ shape, dtype }]) => [{ dtype, shape: primitive === 'Map' ? shape : [] }],
  });
  const portable = kernel(fn, 'any', { calc: (inputs, outputs, { calc }) => calc(primitive, inputs, outputs, config) });
  return {
    before(rt, x) {
      rt.use(definePlugin({ name, functions: [fn], kernels: [portable] }));
      return [x];
    },
    run: (rt, x) => rt.call(name, [x]),
  };
}

export default {
  title: 'A plug-in against the built-in',
  jobs({ device, scale }) {
    const square = input([sideFor(scale), sideFor(scale)]);
    const [add, total] = [alone(addConstant(square)), alone(sum(square))];
    const fiveOperators = (x) => ((x * 2 + 1) * x - 3) * x;
    return [
      { name: 'add', ...add },
      {
        name: 'user-map',
        ...add,
        opyard: asPlugin('PlusThree', 'Map', { code: '(x) => x + 3' }),
        versus: 'add',
        target: { slowdown: 1.1 },
      },
      {
        name: 'five-operator-map',
        ...add,
        opyard: asPlugin('Cubic', 'Map', { code: String(fiveOperators) }),
        expected: (a) => lazily(a.length, (i) => fiveOperators(a[i])),
        versus: 'add',
        target: device === 'gpu' ? { slowdown: 1.2 } : undefined,
      },
      { name: 'sum', ...total },
      {
        name: 'user-reduce',
        ...total,
        opyard: asPlugin('Total', 'Reduce', { code: '(a, b) => a + b', commutative: true }),
        versus: 'sum',
        target: { slowdown: 1.1 },
      },
      {
        name: 'order-keeping-reduce',
        ...total,
        opyard: asPlugin('TotalInOrder', 'Reduce', { code: '(a, b) => a + b' }),
        versus: 'sum',
        target: { slowdown: 2 },
      },
    ];
  },
};
