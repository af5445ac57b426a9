import { viewOf } from '../bytes.js';

/** Eight tables of 256, each for a byte one place further from the end, so that a turn takes eight bytes. */
const TABLES = new Int32Array(8 * 256);
for (let at = 0; at < TABLES.length; at++) {
  let crc = at < 256 ? at : TABLES[at - 256]!;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  TABLES[at] = crc;
}

const ofWord = (word: number, table: number) =>
  TABLES[table + 768 + (word & 255)]! ^
  TABLES[table + 512 + ((word >>> 8) & 255)]! ^
  TABLES[table + 256 + ((word >>> 16) & 255)]! ^
  TABLES[table + (word >>> 24)]!;

/** Castagnoli's checksum, which neither Node nor zarrita computes. */
export function crc32c(bytes: Uint8Array): number {
  const view = viewOf(bytes);
  let [crc, at] = [-1, 0];
  for (; at + 8 <= bytes.length; at += 8) {
    crc = ofWord(crc ^ view.getInt32(at, true), 1024) ^ ofWord(view.getInt32(at + 4, true), 0);
  }
  for (; at < bytes.length; at++) crc = (crc >>> 8) ^ TABLES[(crc ^ bytes[at]!) & 255]!;
  return ~crc >>> 0;
}
