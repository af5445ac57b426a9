// zarrita's arrays take a cut chunk for zeros, skip checksums and lack three dtypes. So only its codecs are used, and
// they are chained here, where the length of every step is known.
import { bytesOf, bytesOfArray, isInteger, messageOf, realOf, sizeOf, type DType, type Shape } from '@opyard/core';
import { elementsOf, viewOf } from '../bytes.js';
import { badFile, quoted } from '../format.js';
import { runCodec } from './codec-threads.js';
import { DECOMPRESSORS } from './compressors.js';
import { release, stridesOf } from './copy.js';
import { crc32c } from './crc32c.js';
import { dtypeOf } from './elements.js';
import type { Codec } from './metadata.js';

/** The way from a stored chunk to its elements. */
export interface Decoder {
  /** Of the elements, in bytes. */
  readonly size: number;
  readonly strides: readonly number[];
  /** Of a stored chunk, unless that depends on its values. */
  readonly storedSize: number | undefined;
  /** Whether the stored bytes are the elements, so that any part can be read alone. */
  readonly plain: boolean;
  /** It takes the bytes for its own. `what` names them in an error. It may fill `into`, and then gives that. */
  decode(bytes: Uint8Array, what: string, into?: Uint8Array): Promise<Uint8Array>;
}

type Step = (bytes: Uint8Array, into?: Uint8Array) => Uint8Array | Promise<Uint8Array>;

function withoutChecksum(bytes: Uint8Array): Uint8Array {
  const body = bytes.subarray(0, -4);
  if (bytes.length >= 4 && crc32c(body) === viewOf(bytes).getUint32(body.length, true)) return body;
  throw new Error('its checksum is wrong');
}

function sized(bytes: Uint8Array, size: number | undefined): Uint8Array {
  if (size === undefined || bytes.length === size) return bytes;
  throw new Error(bytes.length === 0 ? 'nothing can be read from it' : `it holds ${bytes.length} bytes, not ${size}`);
}

/** Adds up the differences that numcodecs' Delta stores. Sums wrap, as the differences did. */
function undoDelta(bytes: Uint8Array, dtype: DType): Uint8Array {
  const elements = elementsOf(bytes, dtype, true) as Uint8Array;
  for (let i = 1; i < elements.length; i++) elements[i]! += elements[i - 1]!;
  return bytesOfArray(elements);
}

/** Whether a Delta filter keeps the array's own dtype, and a typed array can add in that. */
function isSummable({ dtype: given, astype = given }: Record<string, unknown>, dtype: DType): boolean {
  const own = [given, astype ?? given].every((name) => dtypeOf(String(name)) === dtype);
  return own && (isInteger(dtype) || dtype === 'float32' || dtype === 'float64');
}

function unknownCodec(name: string) {
  const known = [...DECOMPRESSORS.keys(), 'crc32c', 'shuffle', 'delta', 'bitround', 'transpose'];
  return badFile(`Its codec ${quoted(name)} is not read, or not as it is used here. These are: ${known.join(', ')}.`);
}

/** Plans the decoding of chunks of a shape. */
export function decoderOf(codecs: readonly Codec[], shape: Shape, dtype: DType): Decoder {
  const size = sizeOf(shape) * bytesOf(dtype);
  const steps: Step[] = [];
  let order = [...shape.keys()];
  let storedSize: number | undefined = size;
  for (const { name: fullName, configuration = {} } of codecs) {
    const [name, length] = [fullName.replace(/^numcodecs\./, ''), storedSize];
    const { order: axes, endian, location, elementsize = 4 } = configuration;
    const add = (step: Step) => steps.unshift(async (bytes, into) => sized(await step(bytes, into), length));
    if (name === 'transpose' && steps.length === 0 && Array.isArray(axes)) {
      if (axes.length !== order.length || !order.every((axis) => axes.includes(axis))) throw unknownCodec(name);
      order = (axes as number[]).map((axis) => order[axis]!);
    } else if (name === 'bytes') {
      if (endian === 'big' && bytesOf(realOf(dtype)) > 1) add((bytes) => bytesOfArray(elementsOf(bytes, dtype, false)));
    } else if (name === 'crc32c' && (location ?? 'end') === 'end') {
      add(withoutChecksum);
      storedSize &&= storedSize + 4;
    } else if (name === 'shuffle' && length !== undefined && length % Number(elementsize) === 0) {
      add((bytes, into) => runCodec({ name, configuration, bytes, size: length, into }));
    } else if (name === 'delta' && steps.length === 0 && isSummable(configuration, dtype)) {
      add((bytes) => undoDelta(bytes, dtype));
    } else if (DECOMPRESSORS.has(name) && length !== undefined) {
      add((bytes, into) => DECOMPRESSORS.get(name)!(bytes, length, into));
      storedSize = undefined;
    } else if (name !== 'bitround') {
      throw unknownCodec(fullName);
    }
  }

  async function decode(stored: Uint8Array, what: string, into?: Uint8Array): Promise<Uint8Array> {
    try {
      let bytes = sized(stored, storedSize);
      for (const step of steps) {
        const next = await step(bytes, step === steps.at(-1) ? into : undefined);
        if (next.buffer !== bytes.buffer) release(bytes);
        bytes = next;
      }
      return bytes;
    } catch (cause) {
      const reason =
        cause instanceof Error && !(cause instanceof RangeError) ? messageOf(cause) : 'it cannot be decoded';
      throw badFile(`${what} is cut or damaged: ${reason}.`);
    }
  }
  return { size, strides: stridesOf(shape, bytesOf(dtype), order), storedSize, plain: steps.length === 0, decode };
}
