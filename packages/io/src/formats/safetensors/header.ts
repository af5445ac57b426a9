// A .safetensors file is the length of its header in 8 bytes, the header in JSON, and the tensors' bytes with no gaps.
import { bytesOf, formatSpec, sizeOf, type DType, type Shape } from '@opyard/core';
import { viewOf } from '../../bytes.js';
import { badFile, quoted } from '../../format.js';
import type { Source } from '../../source.js';

/** The format's names of dtypes, in the order that its own writer stores them: the widest first, so that all are aligned. */
export const DTYPE_OF = new Map<string, DType>([
  ['U64', 'uint64'],
  ['I64', 'int64'],
  ['F64', 'float64'],
  ['C64', 'complex64'],
  ['F32', 'float32'],
  ['U32', 'uint32'],
  ['I32', 'int32'],
  ['BF16', 'bfloat16'],
  ['F16', 'float16'],
  ['U16', 'uint16'],
  ['I16', 'int16'],
  ['I8', 'int8'],
  ['U8', 'uint8'],
  ['BOOL', 'bool'],
]);

/** The header's one key that is not a tensor's name. */
export const METADATA = '__metadata__';
/** The bytes before the header. */
export const PREFIX = 8;
/** The format's own reader takes no longer header. */
export const MAX_HEADER = 100_000_000;

/** A tensor in the file. */
export interface Entry {
  /** The format's name for its dtype. */
  readonly code: string;
  readonly shape: Shape;
  /** Its bytes, counted from the start of the file. */
  readonly start: number;
  readonly end: number;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isCounts = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((each) => Number.isSafeInteger(each) && each >= 0);

function jsonOf(source: Source): [header: unknown, end: number] {
  const head = source.read(0, 32);
  if (new TextDecoder().decode(head).startsWith('version https://git-lfs'))
    throw badFile('It is a Git LFS pointer. Fetch the file itself with `git lfs pull`.');
  if (head.length < PREFIX) throw badFile('It is truncated inside its header.');
  const length = Number(viewOf(head).getBigUint64(0, true));
  if (length > MAX_HEADER) throw badFile('It does not start as a .safetensors file does.');
  if (PREFIX + length > source.size) throw badFile('It is truncated inside its header.');
  const bytes = source.read(PREFIX, length);
  try {
    return [JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)), PREFIX + length];
  } catch {
    throw badFile(`Its header is not JSON: ${quoted(new TextDecoder().decode(bytes.subarray(0, 200)))}.`);
  }
}

function entryOf(name: string, given: unknown, origin: number): Entry {
  const { dtype: code, shape, data_offsets: offsets } = isRecord(given) ? given : ({} as Record<string, unknown>);
  if (typeof code !== 'string' || !isCounts(shape) || !isCounts(offsets) || offsets.length !== 2)
    throw badFile(`The array ${quoted(name)} needs a dtype, a shape and two data_offsets.`);
  const [start, end] = offsets as [number, number];
  if (end < start) throw badFile(`The array ${quoted(name)} ends before it starts.`);
  // A dtype that cannot be loaded is refused only when it is asked for.
  const dtype = DTYPE_OF.get(code);
  if (dtype && sizeOf(shape) * bytesOf(dtype) !== end - start) {
    const spec = formatSpec({ dtype, shape: shape.slice(0, 17) }).replace(dtype, code);
    throw badFile(`The array ${quoted(name)} is ${spec}, but has ${end - start} bytes.`);
  }
  return { code, shape, start: origin + start, end: origin + end };
}

/** The tensors of a file in the order of their bytes, and its metadata. All that the header claims is checked. */
export function readHeader(source: Source) {
  const [header, origin] = jsonOf(source);
  if (!isRecord(header)) throw badFile('Its header is not a JSON object.');
  const metadata = header[METADATA] ?? undefined;
  if (metadata !== undefined && !(isRecord(metadata) && Object.values(metadata).every((v) => typeof v === 'string')))
    throw badFile(`Its ${METADATA} is not a record of strings.`);
  const entries = Object.entries(header)
    .filter(([name]) => name !== METADATA)
    .map(([name, given]) => [name, entryOf(name, given, origin)] as const)
    .sort(([, a], [, b]) => a.start - b.start || a.end - b.end);
  let reached = origin;
  for (const [name, { start, end }] of entries) {
    if (start !== reached)
      throw badFile(`The array ${quoted(name)} ${start < reached ? 'overlaps another' : 'comes after a gap'}.`);
    reached = end;
  }
  if (reached > source.size) throw badFile(`It is truncated: it has ${source.size} bytes of ${reached}.`);
  if (reached < source.size) throw badFile(`It has ${source.size - reached} bytes after its last array.`);
  return { entries: new Map(entries), metadata: metadata as Record<string, string> | undefined };
}
