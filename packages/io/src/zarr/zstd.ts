import type zlib from 'node:zlib';
import type { CodecJob, Libraries } from './codec-threads.js';

type Native = (bytes: Uint8Array, options: zlib.ZlibOptions & { params?: Record<number, number> }) => Uint8Array;

interface WasmZstd {
  readonly isLoaded: Promise<void>;
  compress(bytes: Uint8Array, level: number): Uint8Array;
  decompress(bytes: Uint8Array, room: number): Uint8Array;
}

/**
 * Zstd by Node's own codec, which it has from 22.15 on, and otherwise in WebAssembly at half the speed. Damaged bytes
 * decode to none. The codec threads run this from its source, so it uses nothing from outside.
 */
export async function applyZstd({ configuration, bytes, size }: CodecJob, libraries: Libraries): Promise<Uint8Array> {
  /** Whether the bytes are one frame to its very end, by the lengths of its header and its blocks. */
  function isOneFrame(): boolean {
    const flags = bytes[4] ?? 0;
    const [sizeBytes, windowBytes] = flags & 32 ? [[1, 2, 4, 8], 0] : [[0, 2, 4, 8], 1];
    let at = 5 + windowBytes + [0, 1, 2, 4][flags & 3]! + sizeBytes[flags >> 6]!;
    while (at + 3 <= bytes.length) {
      const block = bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16);
      const isRepeatedByte = (block & 6) === 2;
      at += 3 + (isRepeatedByte ? 1 : block >> 3);
      if (block & 1) return at + (flags & 4 ? 4 : 0) === bytes.length;
    }
    return false;
  }

  async function inWasm(): Promise<WasmZstd> {
    const wasm = ((await libraries.zstd()) as { default: WasmZstd }).default;
    await wasm.isLoaded;
    return wasm;
  }

  const node = (await libraries.zlib()) as { zstdCompressSync?: Native; zstdDecompressSync?: Native };
  if (size === undefined) {
    const [{ level }, LEVEL_PARAMETER] = [configuration as { level: number }, 100];
    // With room for all of the result, Node need not join pieces.
    const options = { chunkSize: bytes.length + 1024, params: { [LEVEL_PARAMETER]: level } };
    return node.zstdCompressSync?.(bytes, options) ?? (await inWasm()).compress(bytes, level);
  }
  // Node's stops after one frame, and is silent about one that is cut.
  const wasm = node.zstdDecompressSync && isOneFrame() ? undefined : await inWasm();
  try {
    return (
      wasm?.decompress(bytes, size) ?? node.zstdDecompressSync!(bytes, { chunkSize: size + 64, maxOutputLength: size })
    );
  } catch {
    return new Uint8Array();
  }
}
