import { OpyardError, bytesOfArray, type DType } from '@opyard/core';
import { concatenate, elementsOf, viewOf } from '../../bytes.js';
import { badFile, namesToRead, quoted, type Archive, type StoredArray } from '../../format.js';
import type { Source } from '../../source.js';
import { DTYPE_OF, MAX_HEADER, METADATA, PREFIX, readHeader, type Entry } from './header.js';

const CODES = [...DTYPE_OF.keys()];
const DTYPES = [...DTYPE_OF.values()];

/** The entries to read, each with the dtype that it loads as. */
function chosen(entries: ReadonlyMap<string, Entry>, only: string | undefined) {
  return namesToRead([...entries.keys()], only).map((name) => {
    const entry = entries.get(name)!;
    const dtype = DTYPE_OF.get(entry.code);
    if (dtype) return { name, dtype, ...entry };
    const known = CODES.join(', ');
    throw badFile(`The array ${quoted(name)} has the dtype ${quoted(entry.code)}. Those that load are ${known}.`);
  });
}

function arrayOf(source: Source, { shape, start, end }: Entry, dtype: DType): StoredArray {
  const bytes = source.read(start, end - start);
  if (bytes.length < end - start) throw badFile('It was cut short while it was read.');
  return { dtype, shape, data: elementsOf(bytes, dtype, true) };
}

/** Hugging Face's safetensors. */
export const safetensors: Archive = {
  inParts: true,

  outlineAll(source, only) {
    const { entries, metadata } = readHeader(source);
    return chosen(entries, only).map(({ name, dtype, shape }) => ({
      name,
      dtype,
      shape,
      ...(metadata && { metadata }),
    }));
  },

  *readAll(source, only) {
    for (const entry of chosen(readHeader(source).entries, only))
      yield [entry.name, arrayOf(source, entry, entry.dtype)];
  },

  writeAll(arrays, { metadata }) {
    const sorted = [...arrays].sort(
      ([first, a], [second, b]) => DTYPES.indexOf(a.dtype) - DTYPES.indexOf(b.dtype) || (first < second ? -1 : 1),
    );
    // An object would move the names that are numbers to its front.
    const fields = metadata ? [`"${METADATA}":${JSON.stringify(metadata)}`] : [];
    let reached = 0;
    for (const [name, { dtype, shape, data }] of sorted) {
      const code = CODES[DTYPES.indexOf(dtype)];
      if (!code)
        throw new OpyardError(
          'BAD_ARGUMENT',
          `${quoted(name)} is ${dtype}, which .safetensors lacks. Cast it, or save as .npz.`,
        );
      if (name === METADATA)
        throw new OpyardError('BAD_ARGUMENT', `A tensor cannot be named ${METADATA}. Use the option metadata.`);
      const offsets = [reached, (reached += data.byteLength)];
      fields.push(`${JSON.stringify(name)}:${JSON.stringify({ dtype: code, shape, data_offsets: offsets })}`);
    }
    const text = new TextEncoder().encode(`{${fields.join()}}`);
    const length = Math.ceil(text.length / PREFIX) * PREFIX;
    if (length > MAX_HEADER) throw new OpyardError('LIMIT', 'The header of a .safetensors file has at most 100 MB.');
    // Spaces pad the header, so that the data is aligned.
    const head = new Uint8Array(PREFIX + length).fill(0x20);
    viewOf(head).setBigUint64(0, BigInt(length), true);
    head.set(text, PREFIX);
    return concatenate([head, ...sorted.map(([, { data }]) => bytesOfArray(data))]);
  },
};
