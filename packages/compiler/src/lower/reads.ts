// Reading an input at indices that the code has computed.
import { partsOf, type DType } from '../dtype/table.js';
import { TRUE, constant, type Builder } from '../ir/builder.js';
import { machineOfCell, type Term } from '../ir/ir.js';
import { convertParts, type Parts } from './conversion.js';
import { cellOf, decode } from './representation.js';

/** An index as an int32. One that int32 cannot hold stays out of range, on the same side. */
export function positionOf(b: Builder, index: Term, dtype: DType, least = -1): Term {
  const signed = dtype === 'int64' || dtype === 'float64';
  const low = signed ? b.op('max', index, least) : index;
  const held = signed || dtype === 'uint32' || dtype === 'uint64' ? b.op('min', low, 2 ** 31 - 1) : low;
  return convertParts(b, [held], dtype, 'int32')[0]!;
}

/** Whether an index is on an axis. With `clamped`, the nearest one that is. */
export function onAxis(b: Builder, index: Term, length: Term, clamped: boolean): { position: Term; inside: Term } {
  const position = clamped ? b.op('min', b.op('max', index, 0), b.op('sub', length, 1)) : index;
  const tested = clamped ? constant('int32', 0) : position;
  return { position, inside: b.compare('lt', b.bitcast(tested, 'uint32'), b.bitcast(length, 'uint32')) };
}

/** One axis of a read. */
export interface ReadAxis {
  readonly index: Term;
  readonly length: Term;
  readonly stride: Term;
}

/** Every load is bounded: the offset that reaches the device is inside the tensor, or 0. */
export function readElement(
  b: Builder,
  input: number,
  dtype: DType,
  axes: readonly ReadAxis[],
  clamped: boolean,
): Parts {
  let inside = TRUE;
  const offsets = axes.map(({ index, length, stride }) => {
    const axis = onAxis(b, index, length, clamped);
    inside = b.op('and', inside, axis.inside);
    return b.op('mul', axis.position, stride);
  });
  const total = offsets.length ? offsets.reduce((x, y) => b.op('add', x, y)) : constant('int32', 0);
  const offset = b.select(inside, total, 0);
  return Array.from({ length: partsOf(dtype) }, (_, part) => {
    const to = b.register(machineOfCell(cellOf(dtype)));
    b.emit({ op: 'read', to, input, index: part ? b.op('add', offset, part) : offset });
    return decode(b, b.select(inside, to, 0), dtype);
  });
}
