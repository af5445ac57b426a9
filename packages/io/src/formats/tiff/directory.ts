import { viewOf } from '../../bytes.js';
import { badFile } from '../../format.js';

/** The tags that say where the pixels are and what they mean. */
const TAGS = {
  subfileType: 254,
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  fillOrder: 266,
  description: 270,
  stripOffsets: 273,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  planar: 284,
  predictor: 317,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  extraSamples: 338,
  sampleFormat: 339,
} as const;

/** The values of the tag sampleFormat, by the kind of dtype. */
export const SAMPLE_FORMATS = { uint: 1, int: 2, float: 3, complex: 6 } as const;

/** One page's tags. Text is given as its bytes. */
export type Directory = Partial<Record<keyof typeof TAGS, number[]>>;

const NAMES = new Map(Object.entries(TAGS).map(([name, tag]) => [tag as number, name as keyof typeof TAGS]));
/** The bytes of a value, for the field types BYTE, ASCII, SHORT, LONG and LONG8. */
const WIDTHS: Readonly<Record<number, number>> = { 1: 1, 2: 1, 3: 2, 4: 4, 16: 8 };
/** Only the start of a description is of use, and OME's run to megabytes. */
const DESCRIPTION_BYTES = 1024;

/** The chain of directories of a TIFF or BigTIFF file. */
export function readDirectories(bytes: Uint8Array): { littleEndian: boolean; directories: Directory[] } {
  const view = viewOf(bytes);
  const mark = String.fromCharCode(...bytes.subarray(0, 4));
  const littleEndian = mark === 'II*\0' || mark === 'II+\0';
  if (!littleEndian && mark !== 'MM\0*' && mark !== 'MM\0+') throw badFile('It does not start as a TIFF file does.');
  const [word, countBytes] = mark.includes('+') ? [8, 8] : [4, 2];

  // Directories may point at the same values, so all that they claim is charged to one budget.
  let budget = 4 * bytes.length;
  function unsigned(at: number, width: number): number {
    if (at + width > bytes.length) throw badFile('It is truncated: a directory points past its end.');
    if (--budget < 0) throw badFile('Its directories claim more than the file holds.');
    if (width === 8) return Number(view.getBigUint64(at, littleEndian));
    return width === 4 ? view.getUint32(at, littleEndian) : width === 2 ? view.getUint16(at, littleEndian) : bytes[at]!;
  }

  const directories = new Map<number, Directory>();
  for (let at = unsigned(word, word); at !== 0; at = unsigned(at, word)) {
    if (directories.has(at)) throw badFile('Its pages form a loop.');
    const directory: Directory = {};
    directories.set(at, directory);
    let entries = unsigned(at, countBytes);
    for (at += countBytes; entries > 0; entries--, at += 4 + 2 * word) {
      const [name, width] = [NAMES.get(unsigned(at, 2)), WIDTHS[unsigned(at + 2, 2)]];
      if (!name || !width || directory[name]) continue;
      const count = unsigned(at + 4, word);
      const start = count * width <= word ? at + 4 + word : unsigned(at + 4 + word, word);
      const wanted = name !== 'description' ? count : directories.size > 1 ? 0 : Math.min(count, DESCRIPTION_BYTES);
      const values: number[] = (directory[name] = []);
      while (values.length < wanted) values.push(unsigned(start + values.length * width, width));
    }
  }
  return { littleEndian, directories: [...directories.values()] };
}

/** A little-endian directory that will lie at `offset`, with its long values after it. */
export function writeDirectory(directory: Directory, offset: number, last: boolean): Uint8Array {
  const fields = [...NAMES].flatMap(([tag, name]) => {
    const values = directory[name];
    const type = name === 'description' ? 2 : /^(width|height|rows|strip)/.test(name) ? 4 : 3;
    return values ? [{ tag, type, values, size: values.length * WIDTHS[type]! }] : [];
  });
  const spilled = (size: number) => (size > 4 ? size + (size % 2) : 0);
  let spill = 2 + 12 * fields.length + 4;
  const bytes = new Uint8Array(fields.reduce((sum, { size }) => sum + spilled(size), spill));
  const view = viewOf(bytes);
  view.setUint16(0, fields.length, true);
  view.setUint32(spill - 4, last ? 0 : offset + bytes.length, true);
  fields.forEach(({ tag, type, values, size }, index) => {
    const at = 2 + 12 * index;
    view.setUint16(at, tag, true);
    view.setUint16(at + 2, type, true);
    view.setUint32(at + 4, values.length, true);
    if (size > 4) view.setUint32(at + 8, offset + spill, true);
    const cells = type === 2 ? new Uint8Array(values) : type === 3 ? new Uint16Array(values) : new Uint32Array(values);
    bytes.set(new Uint8Array(cells.buffer), size > 4 ? spill : at + 8);
    spill += spilled(size);
  });
  return bytes;
}
