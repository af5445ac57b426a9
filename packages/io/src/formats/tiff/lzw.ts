import { badFile } from '../../format.js';

// TIFF's LZW: codes of 9 to 12 bits, high bit first, that widen one code earlier than GIF's.
const CLEAR = 256;
const END = 257;
const FIRST = 258;
const CODES = 4096;

const widthFor = (nextCode: number) => Math.min(12, 32 - Math.clz32(nextCode));

/** Decompresses at most `size` bytes. A code stands for a run that is already in the output, so that is the table. */
export function expandLzw(packed: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(size);
  // The run of code c starts where the output stood at starts[c], and ends one byte past starts[c + 1].
  const starts = new Uint32Array(CODES + 1);
  let [length, bit, next] = [0, 0, FIRST];
  while (length < size && bit + widthFor(next) <= 8 * packed.length) {
    const [at, width] = [Math.floor(bit / 8), widthFor(next)];
    const window = (packed[at]! << 16) | (packed[at + 1]! << 8) | packed[at + 2]!;
    const code = (window >> (24 - width - (bit % 8))) & ((1 << width) - 1);
    bit += width;
    if (code === END) break;
    if (code === CLEAR) {
      next = FIRST;
      continue;
    }
    if (code >= next) throw badFile('Its LZW data is damaged.');
    if (next <= CODES) starts[next++] = length;
    if (code < CLEAR) output[length++] = code;
    else for (let from = starts[code]!, to = starts[code + 1]!; from <= to;) output[length++] = output[from++]!;
  }
  return output.subarray(0, length);
}

/** Compresses one strip. */
export function compressLzw(bytes: Uint8Array): Uint8Array {
  const output = new Uint8Array(2 * bytes.length + 8);
  const codes = new Map<number, number>();
  let [length, pending, pendingBits, next] = [0, 0, 0, FIRST];
  const emit = (code: number) => {
    pending = (pending << widthFor(next)) | code;
    for (pendingBits += widthFor(next); pendingBits >= 8; pendingBits -= 8) {
      output[length++] = pending >> (pendingBits - 8);
    }
  };
  emit(CLEAR);
  let run = bytes[0]!;
  for (let i = 1; i < bytes.length; i++) {
    const key = (run << 8) | bytes[i]!;
    const longer = codes.get(key);
    if (longer === undefined) {
      emit(run);
      codes.set(key, next++);
      if (next === CODES - 2) {
        emit(CLEAR);
        codes.clear();
        next = FIRST;
      }
    }
    run = longer ?? bytes[i]!;
  }
  emit(run);
  next++;
  emit(END);
  if (pendingBits > 0) output[length++] = pending << (8 - pendingBits);
  return output.slice(0, length);
}
