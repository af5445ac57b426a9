// Decoders written in JavaScript smooth the colours in other ways, and differ from Pillow by up to 127 levels. This is
// libjpeg-turbo's decoder, as Pillow's is. Its version is pinned, since the script must match the binary built in here.
import mozjpeg from '@jsquash/jpeg/codec/dec/mozjpeg_dec.js';
import binary from '@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm';

interface Decoder {
  decode(bytes: Uint8Array, turnUpright: boolean): { readonly data: Uint8ClampedArray };
}

/** A decoder's memory never shrinks, so one that has made more bytes than this is let go. */
const KEPT_BYTES = 2 ** 26;

function createDecoder(module: WebAssembly.Module, complain: (message: string) => void): Decoder {
  const settings = {
    printErr: complain,
    locateFile: String,
    instantiateWasm: (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) =>
      receive(new WebAssembly.Instance(module, imports)),
  };
  // Given its instance at once, the script is ready at once, and has added its functions to the settings.
  void (mozjpeg as unknown as (settings: object) => Promise<unknown>)(settings);
  return settings as unknown as Decoder;
}

/** The function that decodes a stream to RGBA. `complain` hears libjpeg's warnings and errors, and may throw. */
export async function startMozjpeg(complain: (message: string) => void) {
  const module = await WebAssembly.compile(binary);
  let idle: Decoder | undefined;
  return (bytes: Uint8Array): Uint8ClampedArray => {
    const decoder = idle ?? createDecoder(module, complain);
    // One that fails is left in the middle of its work, and is never used again.
    idle = undefined;
    const { data } = decoder.decode(bytes, false);
    if (data.length <= KEPT_BYTES) idle = decoder;
    return data;
  };
}
