import { OpyardError } from '@opyard/core';
import { badFile } from '../format.js';
import { lazily } from './lazy.js';

/** The decoder does not notice when its 2 GiB of memory run out. */
const MOST_BYTES = 2 ** 30;

const libzstd = lazily('Zstd', async () => {
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return decoder;
});

/** Loads libzstd, and gives the function that decompresses into at most `room` bytes. */
export async function openZstd() {
  const decoder = await libzstd();
  return (packed: Uint8Array, room: number): Uint8Array => {
    if (packed.length + room > MOST_BYTES) throw new OpyardError('LIMIT', 'A Zstd strip or tile has at most 1 GiB.');
    const bytes = decoder.decode(packed, room);
    if (bytes.length === 0) throw badFile('Its Zstd data is damaged.');
    return bytes;
  };
}
