import { Einsum, MatMul, Vectorize } from '@opyard/ops';
import type { Call, Operators } from '../run/operator.js';
import { inFloat32 } from './precision.js';

// The built-in Det is for the CPU alone. This is elimination with the largest pivot of each column.
const DETERMINANT = `(a) => {
  let det = castLike(a.at(0, 0), 1);
  for (let k = 0; k < n; k++) {
    let pivot = k;
    for (let i = k + 1; i < n; i++) if (abs(a.at(i, k)) > abs(a.at(pivot, k))) pivot = i;
    for (let j = k; j < n; j++) {
      const held = a.at(k, j);
      a.set(k, j, a.at(pivot, j));
      a.set(pivot, j, held);
    }
    det *= pivot === k ? a.at(k, k) : -a.at(k, k);
    for (let i = k + 1; i < n; i++) {
      const factor = a.at(k, k) === 0 ? 0 : a.at(i, k) / a.at(k, k);
      for (let j = k + 1; j < n; j++) a.set(i, j, a.at(i, j) - factor * a.at(k, j));
    }
  }
  return det;
}`;

function gemm(call: Call) {
  const [alpha, beta, c] = [call.float('alpha', 1), call.float('beta', 1), call.optional(2)];
  const product = call.one(MatMul, [call.tensor(0), call.tensor(1)], {
    transposeA: call.flag('transA'),
    transposeB: call.flag('transB'),
  });
  if (c && beta !== 0)
    return call.map('(y, c) => alpha * y + beta * c', [product, c.broadcastTo(product.shape)], { alpha, beta });
  return alpha === 1 ? product : call.map('(y) => alpha * y', [product], { alpha });
}

/** Matrix products. */
export const PRODUCTS: Operators = {
  MatMul: (call) => call.one(MatMul, call.tensors),
  // A product that `alpha` scales down may be too great for half precision.
  Gemm: (call) => (call.float('alpha', 1) === 1 ? gemm : inFloat32(gemm))(call),
  Einsum: (call) =>
    call.cast(
      call.one(Einsum, call.tensors, { equation: call.string('equation').replaceAll(' ', '') }),
      call.value(0).dtype,
    ),
  Det: inFloat32((call) => call.one(Vectorize, [call.tensor(0)], { signature: '(n,n)->()', code: DETERMINANT })),
};
