// The least or the greatest of an Accumulate's values, as the greatest of unsigned keys. The key of no value is zero.
import { isInexact, partsOf, rangeOf, realOf, type DType } from '../dtype/table.js';
import { FALSE, TRUE, constant, type Builder } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { machineOf } from '../lower/representation.js';
import { joined, wordsOf, type Tally } from './tally.js';

/** From a real number to its key, and back. */
type Keying = Record<'keyOf' | 'valueOf', (b: Builder, term: Term) => Term>;

function integerKeys(dtype: DType, least: boolean, bits: 'uint32' | 'uint64'): Keying {
  const machine = dtype === 'bool' ? 'uint32' : machineOf(dtype);
  const [low, high] = (dtype === 'bool' ? [0n, 1n] : rangeOf(dtype)).map((end) => constant(machine, end)) as [
    Term,
    Term,
  ];
  return {
    keyOf: (b, value) =>
      b.bitcast(
        least ? b.op('sub', high, b.convert(value, machine)) : b.op('sub', b.convert(value, machine), low),
        bits,
      ),
    valueOf: (b, key) =>
      b.convert(
        least ? b.op('sub', high, b.bitcast(key, machine)) : b.op('add', b.bitcast(key, machine), low),
        machineOf(dtype),
      ),
  };
}

/** Keys count the floats from the infinity that loses to all. A NaN wins. */
function floatKeys(float: 'float32' | 'float64', least: boolean, bits: 'uint32' | 'uint64'): Keying {
  const [sign, infinity] = float === 'float32' ? [1n << 31n, 0xffn << 23n] : [1n << 63n, 0x7ffn << 52n];
  const [losing, winning] = least ? [0n, sign] : [sign, 0n];
  return {
    keyOf(b, value) {
      const raw = b.bitcast(value, bits);
      const [size, middle] = [b.op('and', raw, sign - 1n), constant(bits, infinity)];
      const loses = b.op('and', b.compare('eq', b.op('and', raw, sign), losing), b.compare('le', size, middle));
      return b.select(loses, b.op('sub', middle, size), b.op('add', b.op('min', size, infinity + 1n), infinity + 1n));
    },
    valueOf(b, key) {
      const [low, high] = [
        b.op('or', b.op('sub', constant(bits, infinity), key), losing),
        b.op('or', b.op('sub', key, infinity + 1n), winning),
      ];
      return b.bitcast(b.select(b.compare('le', key, infinity), low, high), float);
    },
  };
}

/**
 * The way to find the least or the greatest values of a dtype. A key of several cells takes a pass for each, among the
 * values that tie in those before. With `wide`, a cell may have 64 bits.
 */
export function extremeTally(dtype: DType, least: boolean, wide: boolean): Tally {
  const machine = machineOf(dtype);
  const bits = machine.endsWith('64') ? 'uint64' : 'uint32';
  const { keyOf, valueOf } = isInexact(dtype)
    ? floatKeys(machine as 'float32', least, bits)
    : integerKeys(realOf(dtype), least, bits);
  const each = bits === 'uint64' && !wide ? 2 : 1;
  function cellsOf(b: Builder, value: Parts): Term[] {
    const hasNan =
      value.length > 1
        ? b.op('not', b.op('and', ...(value.map((part) => b.compare('eq', part, part)) as [Term, Term])))
        : FALSE;
    const keys = value.map((part) =>
      keyOf(b, hasNan === FALSE ? part : b.select(hasNan, constant(machine, NaN), part)),
    );
    return keys.flatMap((key) => (each > 1 ? wordsOf(b, key).reverse() : key));
  }
  const planes = each * partsOf(dtype);
  const passes = Array.from({ length: planes }, (_, plane): Tally['passes'][number] => (b, bin, value) => {
    const cells = cellsOf(b, value);
    const ties = cells
      .slice(0, plane)
      .reduce((all, cell, i) => b.op('and', all, b.compare('eq', cell, bin.read(i))), TRUE);
    b.when(ties, () => bin.raise(plane, cells[plane]!));
  });
  return {
    cell: each > 1 ? 'uint32' : bits,
    planes,
    passes,
    merge: wide && planes === 1 ? (b, [first], [second]) => [b.op('max', first!, second!)] : undefined,
    finish: (b, cells) =>
      Array.from({ length: partsOf(dtype) }, (_, i) =>
        valueOf(b, each > 1 ? joined(b, cells[2 * i + 1]!, cells[2 * i]!) : cells[i]!),
      ),
  };
}
