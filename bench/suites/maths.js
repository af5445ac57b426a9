import { lazily } from '../harness/check.js';
import { input } from '../harness/inputs.js';
import { addConstant, alone, sideFor } from '../jobs/arrays.js';

export default {
  title: 'Exp and Tanh',
  jobs({ device, scale }) {
    // The same matrix on both devices.
    const side = Math.min(4096, sideFor(scale));
    const add = alone(addConstant(input([side, side])));
    const unary = (op, name = op.toLowerCase()) => ({
      name,
      ...add,
      expected: (a) => lazily(a.length, (i) => Math[name](a[i])),
      tolerance: 1e-5,
      opyard: (rt, a) => rt.call(op, [a]),
      tfjs: (tf, a) => tf[name](a),
      jax: ({ numpy }, a) => numpy[name](a),
      onnx: { op },
      numpy: `np.${name}(a)`,
      torch: `a.${name}()`,
      versus: 'add',
      target: device === 'gpu' ? { slowdown: 1.3 } : { speedup: 1 },
    });
    return [{ name: 'add', ...add }, unary('Exp'), unary('Tanh')];
  },
};
