import type { Runtime, Tensor, Workspace } from 'opyard';
import { fromBytes } from 'opyard/io';

const SIDE = 512;

/** The samples, as kernel code from a pixel's index to its grey level. */
export const SAMPLES: Readonly<Record<string, string>> = {
  Cells: `([i, j]) => {
    let level = 0.06 + 0.1 * j / ${SIDE} + 0.05 * sin(i * i * 0.7 + j * j * 1.3 + i * j);
    for (let k = 1; k < 36; k++) {
      const distance = hypot(i - 256 - 40 * sqrt(k) * sin(2.4 * k), j - 256 - 40 * sqrt(k) * cos(2.4 * k));
      level += (0.6 + 0.2 * sin(5 * k)) / (1 + exp(distance - 20 - 6 * sin(3 * k)));
    }
    return level;
  }`,
  Rings: '([i, j]) => 0.5 + 0.5 * cos(((i - 200) ** 2 + (j - 220) ** 2) / 900)',
  Checks: `([i, j]) => (floorDivide(i, 64) + floorDivide(j, 64)) % 2 === 0 ? i / ${SIDE} : 1 - j / ${2 * SIDE}`,
};

/** One of the samples. */
export const sampleImage = (rt: Runtime, name: string): Tensor =>
  rt.call('Generate', [], { shape: [SIDE, SIDE], code: SAMPLES[name]! })[0];

/** opyard/io keeps 16-bit and float pixels. The browser reads what it does not, such as WebP, and turns photographs upright. */
async function pixelsOf(scope: Workspace, file: File): Promise<Tensor> {
  if (!/\.(jpe?g|gif|webp|avif|bmp)$/i.test(file.name)) return fromBytes(scope, await file.arrayBuffer(), file.name);
  const bitmap = await createImageBitmap(file);
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d')!;
  context.drawImage(bitmap, 0, 0);
  const { data, width, height } = context.getImageData(0, 0, bitmap.width, bitmap.height);
  return scope.tensor(data, { shape: [height, width, 4] });
}

/** A file as float32 grey levels from 0 to 1: the mean of its colours, and the maximum through a stack. */
export function imageOf(rt: Runtime, file: File): Promise<Tensor> {
  return rt.scope(async (scope) => {
    const pixels = await pixelsOf(scope, file);
    if (!(pixels.shape?.length >= 2 && pixels.size > 0)) throw new Error(`${file.name} is not an image.`);
    let grey = pixels.cast('float32');
    const channels = grey.shape.at(-1)!;
    if (grey.shape.length > 2 && channels <= 4) {
      const colours = grey.T.slice([0, channels < 3 ? 1 : 3]).T;
      grey = colours.mean({ axis: -1 });
    }
    grey = grey.reshape([-1, ...grey.shape.slice(-2)]).max({ axis: 0 });
    const code = '(x, low, high) => high > low ? (x - low) / (high - low) : 0';
    return scope.call('Map', [grey, grey.min(), grey.max()], { code })[0];
  });
}
