import type { Runtime, Tensor, Workspace } from 'opyard';
import { fromBytes } from 'opyard/io';

/** What a file says of its values. opyard/io gives them as they are stored. */
interface Meaning {
  readonly bits?: number;
  readonly samples?: number;
  readonly planar?: boolean;
  readonly whiteIsZero?: boolean;
  /** Red, green and blue for each value, from 0 to 65535. */
  readonly palette?: number[][];
  readonly doubt?: string;
}

const BITS: Readonly<Record<string, number>> = { bool: 1, uint8: 8, uint16: 16 };

async function tiffMeaning(bytes: Uint8Array): Promise<Meaning> {
  const { decode } = await import('tiff');
  try {
    const pages = decode(bytes, { ignoreImageData: true });
    // The lowest bit marks a thumbnail.
    const page = pages.find(({ newSubfileType }) => !(newSubfileType & 1)) ?? pages[0]!;
    const { bitsPerSample: bits, samplesPerPixel: samples, planarConfiguration, type, palette } = page;
    const planar = samples > 1 && planarConfiguration === 2;
    return { bits, samples, planar, whiteIsZero: type === 0, palette: type === 3 ? palette : undefined };
  } catch {
    return { doubt: 'Its palette or inverted scale, if it has one, could not be read.' };
  }
}

async function meaningOf(name: string, bytes: Uint8Array): Promise<Meaning> {
  if (/\.(tiff?|stk)$/i.test(name)) return tiffMeaning(bytes);
  // A PNG's header has the bits of a sample, and then 0 if it is grey.
  return /\.png$/i.test(name) && bytes[25] === 0 ? { bits: bytes[24] } : {};
}

/** opyard/io keeps 16-bit and float pixels. The browser reads what it does not, such as WebP, and turns photographs upright. */
async function stored(scope: Workspace, file: File): Promise<[Tensor, Meaning]> {
  if (!/\.(jpe?g|gif|webp|avif|bmp)$/i.test(file.name)) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    return [await fromBytes(scope, bytes, file.name), await meaningOf(file.name, bytes)];
  }
  const bitmap = await createImageBitmap(file).catch((cause: unknown) => {
    throw new Error(`${file.name} is damaged, or is not an image that this browser reads.`, { cause });
  });
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d', { willReadFrequently: true })!;
  context.drawImage(bitmap, 0, 0);
  const { data, width, height } = context.getImageData(0, 0, bitmap.width, bitmap.height);
  return [scope.tensor(data, { shape: [height, width, 4] }), {}];
}

/** Any image as `[planes, height, width, channels]`. */
function asStack(x: Tensor, { samples, planar }: Meaning): Tensor {
  const last = x.shape.at(-1)!;
  if (planar && x.shape.length > 2 && samples! <= 4)
    return x.reshape([-1, ...x.shape.slice(-3)]).transpose([0, 2, 3, 1]);
  const hasChannels = x.shape.length > 2 && last <= 4 && samples !== 1;
  return x.reshape(hasChannels ? [-1, ...x.shape.slice(-3)] : [-1, ...x.shape.slice(-2), 1]);
}

/** Levels in which 0 is black. White is 1 for up to 16 unsigned bits; other dtypes have no white, and keep their values. */
function asLevels(scope: Workspace, stack: Tensor, { bits, palette, whiteIsZero }: Meaning, notes: string[]): Tensor {
  if (palette) {
    notes.push("The colours are its palette's.");
    const code = '(x, palette, [k, i, j, c]) => palette.at(int32(x.at(k, i, j, 0)), c) / 65535';
    return scope.call('Generate', [stack, scope.tensor(palette)], { code, shape: stack.shape.with(3, 3) })[0];
  }
  const white = stack.dtype in BITS ? 2 ** (bits ?? BITS[stack.dtype]!) - 1 : 1;
  if (white > 1) notes.push(`Its values are divided by ${white}.`);
  const levels = scope.call('Map', [stack, white], { code: '(x, white) => float32(x) / white' })[0];
  if (!whiteIsZero) return levels;
  notes.push('White is zero in the file, so its values are inverted.');
  const code = '(x, [k, i, j, c]) => c === 0 ? 1 - x.at(k, i, j, c) : x.at(k, i, j, c)';
  return scope.call('Generate', [levels], { code, shape: levels.shape })[0];
}

/** A file as float32 `[height, width, 1 to 4 channels]`, with a note for each thing that was done to its values. */
export async function readImage(rt: Runtime, file: File): Promise<{ pixels: Tensor; notes: string[] }> {
  const notes: string[] = [];
  const pixels = await rt.scope(async (scope) => {
    const [x, meaning] = await stored(scope, file);
    if (!(x.shape?.length >= 2 && x.size > 0)) throw new Error(`${file.name} is not an image.`);
    const stack = asLevels(scope, asStack(x, meaning), meaning, notes);
    if (stack.shape[0]! > 1) notes.push(`This is the maximum of its ${stack.shape[0]} planes.`);
    if (meaning.doubt) notes.push(meaning.doubt);
    return stack.max({ axis: 0 });
  });
  return { pixels, notes };
}
