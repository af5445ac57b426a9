import { hasPngSignature } from 'fast-png';
import { concatenate, viewOf } from '../../bytes.js';
import { badFile, quoted } from '../../format.js';
import type { Source } from '../../source.js';
import { checksumOf } from '../checksum.js';

/** A part of a PNG file. Its content is read when it is asked for. */
export interface Chunk {
  readonly type: string;
  /** Its content, or nothing if its checksum is wrong. */
  intact(): Uint8Array | undefined;
}

const SIGNATURE = Uint8Array.of(137, 80, 78, 71, 13, 10, 26, 10);
/** The bytes of a chunk's length, type and checksum. */
const FRAMING = 12;

/** The chunks of a file, up to its end mark. */
export function chunksOf(source: Source): Chunk[] {
  if (!hasPngSignature(source.read(0, 8))) throw badFile('It does not start as a PNG file does.');
  const chunks: Chunk[] = [];
  for (let at = 8; chunks.at(-1)?.type !== 'IEND';) {
    const [start, head] = [at, source.read(at, FRAMING)];
    if (head.length < FRAMING) throw badFile('It is truncated.');
    const length = viewOf(head).getUint32(0);
    const intact = () => {
      const bytes = source.read(start + 4, length + 8);
      const sound = checksumOf(bytes.subarray(0, -4)) === viewOf(bytes).getInt32(length + 4);
      return sound ? bytes.subarray(4, -4) : undefined;
    };
    chunks.push({ type: String.fromCharCode(...head.subarray(4, 8)), intact });
    at += FRAMING + length;
  }
  return chunks;
}

/** The content of a chunk that the pixels depend on. */
export function contentOf(chunk: Chunk): Uint8Array {
  const content = chunk.intact();
  if (!content) throw badFile(`It is damaged: the checksum of its chunk ${quoted(chunk.type)} is wrong.`);
  return content;
}

/** The most that a block of Deflate holds without compression. */
const STORED_BYTES = 65535;

function framed(type: string, ...content: Uint8Array[]): Uint8Array[] {
  const head = new TextEncoder().encode(`....${type}`);
  viewOf(head).setUint32(
    0,
    content.reduce((sum, part) => sum + part.length, 0),
  );
  return [head, ...content, new Uint8Array(4)];
}

/** A file of only a header and these rows, with no compression and with zeros for checksums. */
export function bareFile(header: Uint8Array, rows: Uint8Array): Uint8Array {
  const parts = [SIGNATURE, ...framed('IHDR', header), ...framed('IDAT', Uint8Array.of(0x78, 0x01))];
  for (let at = 0; at < rows.length; at += STORED_BYTES) {
    const block = rows.subarray(at, at + STORED_BYTES);
    const [last, { length }] = [at + STORED_BYTES >= rows.length, block];
    parts.push(...framed('IDAT', Uint8Array.of(Number(last), length, length >> 8, ~length, ~length >> 8), block));
  }
  return concatenate([...parts, ...framed('IDAT', new Uint8Array(4)), ...framed('IEND')]);
}
