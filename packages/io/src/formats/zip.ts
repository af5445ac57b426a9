// fflate's own reader needs the whole file, and neither checks nor reports checksums.
import { Inflate, inflateSync, strFromU8 } from 'fflate';
import { concatenate, viewOf } from '../bytes.js';
import { DEFLATE_RATIO, badFile, quoted } from '../format.js';
import type { Source } from '../source.js';
import { checksumOf } from './checksum.js';

/** A file in a zip archive. */
export interface Member {
  readonly name: string;
  readonly method: number;
  readonly checksum: number;
  readonly size: number;
  readonly packedSize: number;
  readonly headerAt: number;
}

const [ENTRY, END, ZIP64_LOCATOR] = [0x02014b50, 0x06054b50, 0x07064b50];
const [STORED, DEFLATED] = [0, 8];
const UTF8_NAME = 0x800;
/** What stands in a field whose value is in the extra field for 64 bits. */
const ELSEWHERE = 2 ** 32 - 1;
/** The end record with the longest comment, and the locator before it. */
const TAIL_BYTES = 20 + 22 + 65535;

const long = (view: DataView, at: number) => Number(view.getBigUint64(at, true));

function directoryOf(source: Source): { count: number; bytes: Uint8Array } {
  const tail = viewOf(source.read(Math.max(0, source.size - TAIL_BYTES), TAIL_BYTES));
  let end = tail.byteLength - 22;
  while (end >= 0 && tail.getUint32(end, true) !== END) end--;
  if (end < 0) throw badFile('It has no zip directory: it is truncated, or not a .npz file.');
  if (end >= 20 && tail.getUint32(end - 20, true) === ZIP64_LOCATOR) {
    const record = viewOf(source.read(long(tail, end - 12), 56));
    return { count: long(record, 32), bytes: source.read(long(record, 48), long(record, 40)) };
  }
  const bytes = source.read(tail.getUint32(end + 16, true), tail.getUint32(end + 12, true));
  return { count: tail.getUint16(end + 10, true), bytes };
}

/** The members of an archive, in its directory's order. */
export function membersOf(source: Source): Member[] {
  const { count, bytes } = directoryOf(source);
  const view = viewOf(bytes);
  const short = (at: number) => view.getUint16(at, true);
  const members: Member[] = [];
  for (let at = 0; at < bytes.length;) {
    if (at + 46 > bytes.length || view.getUint32(at, true) !== ENTRY) throw badFile('Its zip directory is damaged.');
    const extraAt = at + 46 + short(at + 28);
    const extraEnd = extraAt + short(at + 30);
    let wide = extraAt;
    while (wide + 4 <= extraEnd && short(wide) !== 1) wide += 4 + short(wide + 2);
    wide -= 4;
    const field = (offset: number) => {
      const value = view.getUint32(at + offset, true);
      return value === ELSEWHERE ? long(view, (wide += 8)) : value;
    };
    const name = strFromU8(bytes.subarray(at + 46, extraAt), !(short(at + 8) & UTF8_NAME));
    const [size, packedSize, headerAt] = [field(24), field(20), field(42)];
    members.push({ name, method: short(at + 10), checksum: view.getInt32(at + 16, true), size, packedSize, headerAt });
    at = extraEnd + short(at + 32);
  }
  // A writer that knows no zip64 lets the count wrap.
  if ((members.length - count) % 65536 !== 0) throw badFile('Its zip directory is damaged.');
  return members;
}

function dataAt(source: Source, { name, method, size, packedSize, headerAt }: Member): number {
  if (method !== STORED && method !== DEFLATED) throw badFile('It is compressed in another way than with Deflate.');
  if (headerAt + 30 + packedSize > source.size || size > packedSize * (method === STORED ? 1 : DEFLATE_RATIO)) {
    throw badFile(`Its member ${quoted(name)} claims ${size} bytes, more than the file can hold.`);
  }
  const header = viewOf(source.read(headerAt, 30));
  return headerAt + 30 + header.getUint16(26, true) + header.getUint16(28, true);
}

/** All of a member, verified. */
export function contentOf(source: Source, member: Member): Uint8Array {
  const packed = source.read(dataAt(source, member), member.packedSize);
  const bytes = member.method === STORED ? packed : inflateSync(packed, { out: new Uint8Array(member.size) });
  if (checksumOf(bytes) !== member.checksum) throw badFile('It is damaged: its checksum is wrong.');
  return bytes;
}

/** A member, of which only as much is inflated as is read. It suits reading near the start. */
export function openMember(source: Source, member: Member): Source {
  const [at, step] = [dataAt(source, member), 1024];
  const { size, packedSize, method } = member;
  if (method === STORED)
    return { size, read: (start, length) => source.read(at + start, Math.min(length, size - start)) };
  const parts: Uint8Array[] = [];
  let [taken, held] = [0, 0];
  const inflater = new Inflate((part) => {
    parts.push(part);
    held += part.length;
  });
  const read = (start: number, length: number) => {
    for (; held < start + length && taken < packedSize; taken += step) {
      inflater.push(source.read(at + taken, Math.min(step, packedSize - taken)), taken + step >= packedSize);
    }
    return concatenate(parts).subarray(start, start + length);
  };
  return { size, read };
}
