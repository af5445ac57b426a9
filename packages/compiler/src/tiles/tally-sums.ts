// The sums of an Accumulate.
import { bytesOf, isInexact, partsOf, realOf, type DType } from '../dtype/table.js';
import { FALSE, constant, type Builder } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import { convertParts, type Parts } from '../lower/conversion.js';
import { machineOf } from '../lower/representation.js';
import { joined, wordsOf, type Bin, type Tally } from './tally.js';

const word = (value: number) => constant('uint32', value);
const upTo = (length: number) => Array.from({ length }, (_, i) => i);

/** Adds an integer of several words to the planes from `first` up, or subtracts it. Most words are zero, and cost nothing. */
function addWords(b: Builder, bin: Bin, first: number, words: Parts, negative: Term): void {
  words.reduce((carry, own, i) => {
    const amount = b.op('add', own, carry);
    const next = b.variable('bool');
    b.assign(next, b.compare('lt', amount, carry));
    b.when(b.op('not', b.compare('eq', amount, 0)), () => {
      const old = bin.add(first + i, b.select(negative, b.op('neg', amount), amount));
      b.assign(next, b.compare('lt', b.select(negative, old, b.op('add', old, amount)), amount));
    });
    return b.convert(next, 'uint32');
  }, word(0));
}

/** The sum of two integers of several words. */
function sumOfWords(b: Builder, first: Parts, second: Parts): Term[] {
  let carry = word(0);
  return first.map((own, i) => {
    const partial = b.op('add', own, second[i]!);
    const sum = b.op('add', partial, carry);
    carry = b.convert(b.op('or', b.compare('lt', partial, own), b.compare('lt', sum, partial)), 'uint32');
    return sum;
  });
}

/** Integers add up the same in any order. */
function integerTally(dtype: DType, wide: boolean): Tally {
  const machine = machineOf(dtype);
  const unsigned = bytesOf(dtype) === 8 ? 'uint64' : 'uint32';
  const splits = unsigned === 'uint64' && !wide;
  function pass(b: Builder, bin: Bin, [value]: Parts): void {
    if (!splits) return void bin.add(0, b.bitcast(value!, unsigned));
    const negative = machine === 'int64' ? b.compare('lt', value!, 0) : FALSE;
    addWords(b, bin, 0, wordsOf(b, b.bitcast(b.select(negative, b.op('neg', value!), value!), 'uint64')), negative);
  }
  return {
    cell: splits ? 'uint32' : unsigned,
    planes: splits ? 2 : 1,
    passes: [pass],
    merge: (b, first, second) => (splits ? sumOfWords(b, first, second) : [b.op('add', first[0]!, second[0]!)]),
    flush: (b, bin, planes) => addWords(b, bin, 0, planes, FALSE),
    finish: (b, [low, high]) => convertParts(b, [splits ? joined(b, low!, high!) : low!], unsigned, dtype),
  };
}

/** Where each copy of the table gets its values in a fixed order, they are added as float64: those of a float64 with their errors. */
function orderedTally(dtype: DType): Tally {
  const each = realOf(dtype) === 'float64' ? 2 : 1;
  const errorOf = (b: Builder, x: Term, y: Term) => {
    const sum = b.op('add', x, y);
    const taken = b.op('sub', sum, x);
    const error = b.op('add', b.op('sub', x, b.op('sub', sum, taken)), b.op('sub', y, taken));
    return b.select(b.compare('lt', b.op('abs', error), Infinity), error, 0);
  };
  function pass(b: Builder, bin: Bin, value: Parts): void {
    value.forEach((part, i) => {
      const old = bin.add(i * each, b.convert(part, 'float64'));
      if (each > 1) bin.add(i * each + 1, errorOf(b, old, part));
    });
  }
  const merge: Tally['merge'] = (b, first, second) =>
    first.map((own, i) =>
      i % each
        ? b.op('add', b.op('add', own, second[i]!), errorOf(b, first[i - 1]!, second[i - 1]!))
        : b.op('add', own, second[i]!),
    );
  const finish: Tally['finish'] = (b, planes) =>
    upTo(partsOf(dtype)).flatMap((i) =>
      each > 1
        ? b.op('add', planes[2 * i]!, planes[2 * i + 1]!)
        : convertParts(b, [planes[i]!], 'float64', realOf(dtype)),
    );
  return { cell: 'float64', planes: each * partsOf(dtype), passes: [pass], merge, finish };
}

const FORMATS = {
  float32: { bits: 'uint32', fraction: 23, special: 0xff, words: 2 },
  float64: { bits: 'uint64', fraction: 52, special: 0x7ff, words: 3 },
} as const;

/**
 * Floats as integers: the first pass finds each bin's greatest exponent, and the second adds the values in fixed point
 * under it, with 64 bits for a float32 and 96 for a float64, and a further word for the carries. A bin that gets an
 * infinity or a NaN only counts those: the ones that are not -Infinity in its first word, and not Infinity in its second.
 */
function fixedPointTally(dtype: DType): Tally {
  const float = machineOf(dtype) as keyof typeof FORMATS;
  const { bits, fraction, special, words } = FORMATS[float];
  const each = words + 2;
  const exponentOf = (b: Builder, value: Term) =>
    b.op('and', b.convert(b.op('shr', b.bitcast(value, bits), fraction), 'uint32'), special);
  function add(b: Builder, bin: Bin, value: Term, first: number): void {
    const [exponent, greatest, raw] = [exponentOf(b, value), bin.read(first), b.bitcast(value, bits)];
    const stored = b.convert(b.op('and', raw, 2 ** fraction - 1), 'uint64');
    const top = b.op(
      'shl',
      b.select(b.compare('eq', exponent, 0), stored, b.op('or', stored, 2 ** fraction)),
      63 - fraction,
    );
    const gap = b.op('sub', b.op('max', greatest, 1), b.op('max', exponent, 1));
    const down = (by: Term) =>
      b.select(b.compare('lt', by, 64), b.op('shr', top, b.convert(b.op('and', by, 63), 'uint64')), 0);
    const below = () =>
      b.convert(
        b.select(
          b.compare('lt', gap, 32),
          b.op('shl', top, b.convert(b.op('and', b.op('sub', word(32), gap), 63), 'uint64')),
          down(b.op('sub', gap, 32)),
        ),
        'uint32',
      );
    const own = [...(words > 2 ? [below()] : []), ...wordsOf(b, down(gap)), word(0)];
    const counts = b.compare('eq', greatest, special);
    const counted = [-Infinity, Infinity].map((other) =>
      b.op('and', b.compare('eq', exponent, special), b.op('not', b.compare('eq', value, other))),
    );
    const negative = b.op(
      'and',
      b.op('not', counts),
      b.compare('lt', b.bitcast(raw, float === 'float32' ? 'int32' : 'int64'), 0),
    );
    addWords(
      b,
      bin,
      first + 1,
      own.map((term, i) => b.select(counts, b.convert(counted[i] ?? FALSE, 'uint32'), term)),
      negative,
    );
  }
  function total(b: Builder, [greatest, ...sum]: Parts): Term {
    const negative = b.compare('lt', b.bitcast(sum.at(-1)!, 'int32'), 0);
    const negated = sumOfWords(
      b,
      sum.map((term) => b.op('not', term)),
      sum.map((_, i) => word(Number(i === 0))),
    );
    const floats = sum.map((term, i) => b.convert(b.select(negative, negated[i]!, term), float));
    const scale = b.bitcast(b.op('shl', b.convert(b.op('max', greatest!, 1), bits), fraction), float);
    const size = b.op(
      'mul',
      b.op(
        'mul',
        floats.reduce((low, high) => b.op('add', b.op('mul', low, 2 ** -32), high)),
        2,
      ),
      scale,
    );
    const [rises, falls] = [sum[0]!, sum[1]!].map((count) => b.op('not', b.compare('eq', count, 0)));
    const infinite = b.select(rises!, b.select(falls!, constant(float, NaN), Infinity), -Infinity);
    return b.select(b.compare('eq', greatest!, special), infinite, b.select(negative, b.op('neg', size), size));
  }
  const parts = upTo(partsOf(dtype)).map((part) => part * each);
  const sumIn = (planes: Parts, first: number) => planes.slice(first + 1, first + each);
  return {
    cell: 'uint32',
    planes: each * parts.length,
    passes: [
      (b, bin, value) => parts.forEach((first, i) => bin.raise(first, exponentOf(b, value[i]!))),
      (b, bin, value) => parts.forEach((first, i) => add(b, bin, value[i]!, first)),
    ],
    merge: (b, one, other) =>
      parts.flatMap((first) => [one[first]!, ...sumOfWords(b, sumIn(one, first), sumIn(other, first))]),
    flush: (b, bin, planes) => parts.forEach((first) => addWords(b, bin, first + 1, sumIn(planes, first), FALSE)),
    finish: (b, planes) =>
      parts.flatMap((first) => convertParts(b, [total(b, planes.slice(first, first + each))], float, realOf(dtype))),
  };
}

/** The way to add values of a dtype. With `ordered`, a copy of the table has one team, whose lanes update any cell in turn. */
export function sumTally(dtype: DType, ordered: boolean): Tally {
  return !isInexact(dtype) ? integerTally(dtype, ordered) : ordered ? orderedTally(dtype) : fixedPointTally(dtype);
}
