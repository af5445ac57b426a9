// The portable methods on the CPU, where the host can read their verdicts. So an error comes at once and changes no output,
// and the rare matrix that needs more care gets it. As in NumPy, single precision is computed in double.
import { BufferArg, kernel, kindOf, type Kernel } from '@opyard/core';
import { Cast } from '../../elementwise/functions.js';
import { HANDLES_ALL } from '../../function-group.js';
import { Map, Reduce } from '../../primitives/functions.js';
import { METHODS, flattened, type Method } from '../elimination/methods.js';
import { VERDICT } from '../elimination/verdicts.js';
import { Cholesky } from '../functions.js';
import { Unsuitable, store, visitorOf, type Matrices, type Result } from './batches.js';
import { choleskyInput } from './decompositions.js';
import type { Products } from './modular.js';
import { hasDependentRows } from './singularity.js';
import { SYSTEMS } from './systems.js';

const TUNING = { panel: 16, unrolled: 8, unrolledRows: 16, testable: Infinity, sharesRows: false };

/** Refuses a matrix, or gives a better result than the method's, or else lets that stand. */
function review(
  { fn, fault }: Method,
  verdict: number,
  matrices: Matrices,
  config: { upper?: boolean },
  complex: boolean,
  products: Products,
): Result | undefined {
  if (verdict & VERDICT.extreme) return SYSTEMS.get(fn)!(matrices, config, complex)[0];
  if (fn === Cholesky) {
    choleskyInput(matrices[0], config.upper!, complex);
    throw new Unsuitable('is not positive definite');
  }
  if (verdict & VERDICT.failed || hasDependentRows(matrices[0], products)) throw new Unsuitable(fault);
  return undefined;
}

/** The kernels of Solve, Inverse, Det, SolveTriangular, Cholesky and Lu. */
export const eliminationKernels = METHODS.map((method): Kernel =>
  kernel(method.fn, 'cpu', {
    name: 'blocked',
    handles: HANDLES_ALL,
    calc(inputs, outputs, { call, calc, empty, config }) {
      if (outputs.all.every(({ size }) => size === 0)) return;
      const { dtype } = outputs.all.at(-1)!;
      const complex = kindOf(dtype) === 'complex';
      const work = { ...TUNING, call, calc, empty, dtype: complex ? 'complex128' : 'float64' } as const;
      const flat = flattened(inputs);
      const { results, verdicts } = method.compute(work, flat.systems, config as never, dtype);

      const heeded = method.fault ? -1 : VERDICT.extreme;
      const [any] = call(Reduce, [verdicts], { code: '(a, b) => a | b', commutative: true });
      if (new BufferArg(any!).array('cpu', 'int32')[0]! & heeded) {
        const visit = visitorOf(flat, complex, call);
        const each = new BufferArg(call(Map, [verdicts], { code: '(x) => x' })[0]!).array('cpu', 'int32');
        each.forEach((verdict, index) => {
          if (!(verdict & heeded)) return;
          visit(index, (matrices) => {
            const better = review(method, verdict, matrices, config, complex, work);
            if (!better) return;
            const target = new BufferArg(results[0]!).array('cpu') as Float64Array;
            store(better, complex, target, index * (target.length / each.length));
          });
        });
      }
      outputs.all.forEach((output, i) =>
        calc(Cast, [results[i]!.reshape(output.shape)], [output], { dtype: output.dtype }),
      );
    },
  }),
);
