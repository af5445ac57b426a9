// Kernels round half precision after each operation. So a sum or a square on the way to a result could overflow, or lose it.
import { isHalf, type Tensor } from '@opyard/core';
import { Call } from '../run/operator.js';
import { valueOf } from '../run/value.js';

/** An operator that works on half precision in float32, and rounds only its results. Those have its first input's dtype. */
export const inFloat32 = (operator: (call: Call) => Tensor | Tensor[]) => (call: Call) => {
  const { dtype } = call.value(0);
  if (!isHalf(dtype)) return operator(call);
  const values = call.values.map((value, input) =>
    value && isHalf(value.dtype) ? valueOf(call.cast(call.tensor(input), 'float32')) : value,
  );
  return [operator(new Call(call.rt, call.device, call.node, values))].flat().map((y) => call.cast(y, dtype));
};
