import type { Scalar } from '../dtype/table.js';
import type { Machine } from '../ir/ir.js';

const bits = new DataView(new ArrayBuffer(8));

/** The bits of a machine value, as a low and a high word at `index`. A true bool has all bits set. */
export function writeParameter(words: Int32Array | Uint32Array, index: number, type: Machine, value: Scalar): void {
  if (type === 'float32') bits.setFloat32(0, value as number, true);
  else if (type === 'float64') bits.setFloat64(0, value as number, true);
  else if (typeof value === 'bigint') bits.setBigInt64(0, value, true);
  else bits.setInt32(0, type === 'bool' ? -Number(value) : (value as number), true);
  words[index] = bits.getInt32(0, true);
  words[index + 1] = bits.getInt32(4, true);
}
