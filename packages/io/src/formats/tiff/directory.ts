import { viewOf } from '../../bytes.js';
import { badFile } from '../../format.js';
import type { Source } from '../../source.js';

/** The tags that say where the pixels are and what they mean, in the order of their numbers. */
const TAGS = {
  subfileType: 254,
  oldSubfileType: 255,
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
  xResolution: 282,
  yResolution: 283,
  planar: 284,
  resolutionUnit: 296,
  predictor: 317,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  children: 330,
  extraSamples: 338,
  sampleFormat: 339,
  jpegTables: 347,
  depth: 32997,
  tileDepth: 32998,
  mapScale: 33550,
  metaMorphSettings: 33628,
  metaMorphPlanes: 33629,
  noData: 42113,
} as const;

type Name = keyof typeof TAGS;

/** The values of the tag sampleFormat, by the kind of dtype. */
export const SAMPLE_FORMATS = { uint: 1, int: 2, float: 3, complex: 6 } as const;

/** The tags to write for one page. Text is given as its bytes. */
export type Tags = Partial<Record<Name, number[]>>;

const NAMES = new Map(Object.entries(TAGS).map(([name, tag]) => [tag as number, name as Name]));
const [RATIONAL, DOUBLE] = [5, 12];
/** The bytes of a value, for the field types BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, DOUBLE, IFD, LONG8 and IFD8. */
const WIDTHS: Readonly<Record<number, number>> = { 1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 7: 1, 12: 8, 13: 4, 16: 8, 18: 8 };

/** Where the values of a tag lie. */
interface Field {
  readonly type: number;
  readonly count: number;
  readonly at: number;
  /** The value, if it is one integer, as most are. */
  readonly single: number | undefined;
}

/** One page's tags. Values are read when they are asked for, so a damaged tag that is of no use does no harm. */
export interface Directory {
  readonly at: number;
  readonly fields: ReadonlyMap<Name, Field>;
  numbers(name: Name): number[] | undefined;
  first(name: Name, fallback: number): number;
  bytes(name: Name): Uint8Array | undefined;
  text(name: Name): string;
  /** The directories that hang from this one, such as the levels of a pyramid. */
  children(): Directory[];
}

/** The chain of directories of a TIFF or BigTIFF file. */
export function readDirectories(source: Source): { littleEndian: boolean; directories: Directory[] } {
  const mark = String.fromCharCode(...source.read(0, 4));
  const littleEndian = mark === 'II*\0' || mark === 'II+\0';
  if (!littleEndian && mark !== 'MM\0*' && mark !== 'MM\0+') throw badFile('It does not start as a TIFF file does.');
  const [word, countBytes] = mark.includes('+') ? [8, 8] : [4, 2];
  const entryBytes = 4 + 2 * word;

  // Directories may point at the same values, so all that they claim is charged to one budget.
  let budget = 16 * source.size;
  function take(at: number, length: number): Uint8Array {
    if (at + length > source.size) throw badFile('It is truncated: a directory points past its end.');
    if ((budget -= length) < 0) throw badFile('Its directories claim more than the file holds.');
    return source.read(at, length);
  }

  function unsigned(view: DataView, at: number, width: number): number {
    if (width === 8) return Number(view.getBigUint64(at, littleEndian));
    if (width === 4) return view.getUint32(at, littleEndian);
    return width === 2 ? view.getUint16(at, littleEndian) : view.getUint8(at);
  }

  const bytesOf = ({ type, count, at }: Field) => take(at, count * WIDTHS[type]!);

  function numbersOf(field: Field): number[] {
    if (field.single !== undefined) return [field.single];
    const [view, width] = [viewOf(bytesOf(field)), WIDTHS[field.type]!];
    const values: number[] = [];
    for (let at = 0; at < view.byteLength; at += width) {
      if (field.type === RATIONAL) values.push(unsigned(view, at, 4) / unsigned(view, at + 4, 4));
      else values.push(field.type === DOUBLE ? view.getFloat64(at, littleEndian) : unsigned(view, at, width));
    }
    return values;
  }

  function directoryAt(at: number): Directory & { next: number } {
    const end = unsigned(viewOf(take(at, countBytes)), 0, countBytes) * entryBytes;
    const [view, fields] = [viewOf(take(at + countBytes, end + word)), new Map<Name, Field>()];
    for (let entry = 0; entry < end; entry += entryBytes) {
      const name = NAMES.get(unsigned(view, entry, 2));
      const type = unsigned(view, entry + 2, 2);
      const width = WIDTHS[type];
      const fraction = type === RATIONAL || type === DOUBLE;
      if (!name || !width || fields.has(name) || (fraction && !/Resolution|mapScale|metaMorph/.test(name))) continue;
      const count = unsigned(view, entry + 4, word);
      const value = entry + 4 + word;
      // Values that fit are in the directory itself.
      const inline = count * width <= word;
      const single = inline && count === 1 && !fraction ? unsigned(view, value, width) : undefined;
      fields.set(name, { type, count, at: inline ? at + countBytes + value : unsigned(view, value, word), single });
    }
    const numbers = (name: Name) => (fields.has(name) ? numbersOf(fields.get(name)!) : undefined);
    const bytes = (name: Name) => (fields.has(name) ? bytesOf(fields.get(name)!) : undefined);
    return {
      at,
      next: unsigned(view, end, word),
      fields,
      numbers,
      bytes,
      first: (name, fallback) => fields.get(name)?.single ?? numbers(name)?.[0] ?? fallback,
      text: (name) => new TextDecoder().decode(bytes(name)).split('\0', 1)[0]!,
      // A tool that copies tags without knowing them leaves these pointing nowhere.
      children: () => (numbers('children') ?? []).filter((child) => child > 0 && child < source.size).map(directoryAt),
    };
  }

  const directories = new Map<number, ReturnType<typeof directoryAt>>();
  for (let at = unsigned(viewOf(take(word, word)), 0, word); at !== 0; at = directories.get(at)!.next) {
    if (directories.has(at)) throw badFile('Its pages form a loop.');
    directories.set(at, directoryAt(at));
  }
  return { littleEndian, directories: [...directories.values()] };
}

/** A little-endian directory, of a BigTIFF if `big`, that will lie at `offset`, with its long values after it. */
export function writeDirectory(directory: Tags, offset: number, last: boolean, big: boolean): Uint8Array {
  const [word, countBytes] = big ? [8, 8] : [4, 2];
  const entryBytes = 4 + 2 * word;
  const fields = [...NAMES].flatMap(([tag, name]) => {
    const values = directory[name];
    const long = big && name.startsWith('strip') ? 16 : 4;
    const type = name === 'description' ? 2 : /^(width|height|rows|strip)/.test(name) ? long : 3;
    return values ? [{ tag, type, values, size: values.length * WIDTHS[type]! }] : [];
  });
  const spilled = (size: number) => (size > word ? size + (size % 2) : 0);
  let spill = countBytes + entryBytes * fields.length + word;
  const bytes = new Uint8Array(fields.reduce((sum, { size }) => sum + spilled(size), spill));
  function put(at: number, width: number, value: number): void {
    for (let i = 0; i < width; i++) bytes[at + i] = Math.floor(value / 256 ** i) % 256;
  }
  put(0, countBytes, fields.length);
  put(spill - word, word, last ? 0 : offset + bytes.length);
  fields.forEach(({ tag, type, values, size }, index) => {
    const at = countBytes + entryBytes * index;
    put(at, 2, tag);
    put(at + 2, 2, type);
    put(at + 4, word, values.length);
    if (size > word) put(at + 4 + word, word, offset + spill);
    const start = size > word ? spill : at + 4 + word;
    values.forEach((value, i) => put(start + i * WIDTHS[type]!, WIDTHS[type]!, value));
    spill += spilled(size);
  });
  return bytes;
}
