// Conversions between dtypes, in the IR. A number is one term, or two if it is complex.
import { castScalar, fitScalar, fits } from '../dtype/scalars.js';
import { bytesOf, isInteger, kindOf, partsOf, rangeOf, realOf, type DType, type Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { constant, type Builder } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import type { Known } from '../tree/known.js';
import type { Overflow } from '../tree/tree.js';
import { machineOf, narrow, roundToOdd } from './representation.js';

/** The terms of one number. */
export type Parts = readonly Term[];

/** A real number as one of `dtype`, which may be complex. */
export function padded(parts: Parts, dtype: DType): Parts {
  return parts.length < partsOf(dtype) ? [...parts, constant(machineOf(dtype), 0)] : parts;
}

/** Converts a number as Cast does. */
export function convertParts(b: Builder, parts: Parts, from: DType, to: DType): Parts {
  if (from === to) return parts;
  if (to === 'bool') return [parts.map((part) => b.convert(part, 'bool')).reduce((x, y) => b.op('or', x, y))];
  return padded(
    parts.slice(0, partsOf(to)).map((part) => convertPart(b, part, realOf(from), realOf(to))),
    to,
  );
}

function convertPart(b: Builder, term: Term, from: DType, to: DType): Term {
  const machine = machineOf(to);
  if (from === to || from === 'bool') return b.convert(term, machine);
  if (to === 'float16') return narrow(b, from === 'float64' ? roundToOdd(b, term) : b.convert(term, machine), to);
  if (to === 'bfloat16') return narrow(b, b.convert(term, machine), to);
  // Narrow unsigned values are valid int32 ones, and processors convert those fastest.
  const source = term.type === 'uint32' && bytesOf(from) < 4 && !isInteger(to) ? b.bitcast(term, 'int32') : term;
  const converted = b.convert(source, machine);
  if (!isInteger(to) || bytesOf(to) >= 4) return converted;
  const [low, high] = rangeOf(to);
  if (kindOf(from) === 'float') return b.op('min', b.op('max', converted, low), high);
  return rangeOf(from).every((end) => fits(end, to)) ? converted : narrow(b, converted, to);
}

/** What the host does to give a known value a dtype. */
export function hostConversion({ type }: Known, dtype: DType, overflow: Overflow): (value: Scalar) => Scalar {
  if (type !== 'weakInt' || !isInteger(dtype))
    return (value) => (overflow === 'fit' ? fitScalar : castScalar)(value, dtype);
  if (overflow === 'wrap') return (value) => castScalar(Number.isSafeInteger(value) ? BigInt(value) : value, dtype);
  return (value) => {
    if (typeof value !== 'number' || Number.isInteger(value)) return fitScalar(value, dtype);
    const reason = `A power of scalar arguments is ${value}, which ${dtype} cannot hold. Cast its base, as in float32(2) ** n.`;
    throw new OpyardError('OUT_OF_RANGE', reason);
  };
}

/** Whether an integer of one dtype is a value of another. */
export function fitsIn(b: Builder, term: Term, from: DType, to: DType): Term {
  const [[least, greatest], [low, high]] = [rangeOf(from), rangeOf(to)];
  const above = low > least ? b.compare('le', constant(term.type, low), term) : constant('bool', true);
  return high < greatest ? b.op('and', above, b.compare('le', term, high)) : above;
}
