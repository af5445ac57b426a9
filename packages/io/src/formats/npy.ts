import { DTYPES, bytesOf, bytesOfArray, formatSpec, kindOf, sizeOf, type DType } from '@opyard/core';
import { concatenate, elementsOf, viewOf } from '../bytes.js';
import { badFile, quoted, type Format } from '../format.js';
import { sourceOf, type Source } from '../source.js';

const MAGIC = Uint8Array.of(0x93, ...new TextEncoder().encode('NUMPY'));
/** NumPy pads the header so that the data starts at a multiple of this. */
const ALIGNMENT = 64;

/** NumPy saves ml_dtypes' bfloat16 as two bytes of no type. */
const codeOf = (dtype: DType) => `${dtype === 'bfloat16' ? 'V' : kindOf(dtype)[0]}${bytesOf(dtype)}`;

const UNREADABLE: Readonly<Record<string, string>> = {
  O: 'pickled Python objects, which are never loaded',
  U: 'strings',
  S: 'strings',
  M: 'dates',
  m: 'time spans',
};

function parseHeader(text: string) {
  const field = (key: string, value: RegExp) => new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(text)?.[1];
  if (field('descr', /(\[)/)) throw badFile('It holds records with named fields. Save each field as its own array.');
  const descr = field('descr', /['"]([^'"]+)['"]/);
  const fortran = field('fortran_order', /(True|False)/);
  // Python 2 wrote an L after long integers.
  const lengths = field('shape', /\(((?:\s*\d+L?\s*,)*(?:\s*\d+L?)?)\s*\)/);
  if (!descr || !fortran || lengths === undefined) throw badFile(`Its header is damaged: ${quoted(text.trim())}.`);
  const code = descr.replace(/^[<>|=]/, '');
  const dtype = DTYPES.find((each) => codeOf(each) === code);
  if (!dtype) throw badFile(`It holds ${UNREADABLE[code[0]!] ?? `the dtype ${quoted(descr)}`}. Save it as numbers.`);
  const shape = (lengths.match(/\d+/g) ?? []).map(Number);
  return { dtype, shape, order: fortran === 'True' ? 'F' : 'C', littleEndian: descr[0] !== '>' } as const;
}

const startsAsNpy = (bytes: Uint8Array) => MAGIC.every((byte, i) => bytes[i] === byte);

/** What the header says, and where the data lies. */
export function layoutOf(source: Source, partial: boolean | undefined) {
  const head = source.read(0, 12);
  if (!startsAsNpy(head)) throw badFile('It does not start as a .npy file does.');
  if (head.length < 12) throw badFile('It is truncated inside its header.');
  const version = head[6]!;
  if (version < 1 || version > 3) throw badFile(`It is of version ${version}, and only 1 to 3 are known.`);
  const view = viewOf(head);
  const [textStart, textLength] = version === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  const start = textStart + textLength;
  if (start > source.size) throw badFile('It is truncated inside its header.');
  const array = parseHeader(new TextDecoder().decode(source.read(textStart, textLength)));
  const [claimed, held] = [sizeOf(array.shape) * bytesOf(array.dtype), source.size - start];
  if (!(claimed <= held)) {
    throw badFile(`It is truncated: its header claims ${formatSpec(array)}, ${claimed} bytes, but ${held} follow.`);
  }
  if (!partial && startsAsNpy(source.read(start + claimed, MAGIC.length))) {
    throw badFile('It holds several arrays in a row. Save them as .npz, or set partial (--partial) for the first.');
  }
  return { ...array, start, end: start + claimed };
}

/** NumPy's .npy, versions 1 to 3. */
export const npy = {
  outline(source) {
    const { dtype, shape } = layoutOf(source, true);
    return { dtype, shape };
  },

  read(bytes, { partial }) {
    const { littleEndian, start, end, ...array } = layoutOf(sourceOf(bytes), partial);
    return { ...array, data: elementsOf(bytes.subarray(start, end), array.dtype, littleEndian) };
  },

  write({ dtype, shape, data }) {
    const descr = `${bytesOf(dtype) === 1 ? '|' : '<'}${codeOf(dtype)}`;
    const lengths = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
    const text = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${lengths}), }`;
    const length = Math.ceil((10 + text.length + 1) / ALIGNMENT) * ALIGNMENT - 10;
    const header = new TextEncoder().encode(`${text.padEnd(length - 1)}\n`);
    return concatenate([MAGIC, Uint8Array.of(1, 0, length & 255, length >> 8), header, bytesOfArray(data)]);
  },
} satisfies Format;
