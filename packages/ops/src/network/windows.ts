// A window that slides over the planes of images: what Conv, the pools and BlockExpand share.
import { OpyardError, z, type Shape } from '@opyard/core';
import { fourAxes } from './arguments.js';

/** These keep positions within an int32. */
const [LONGEST, WIDEST_PADDING] = [2 ** 30, 2 ** 29];

/** A window's length or step along one axis. */
export const extent = z.int().min(1).max(LONGEST);

/** The zeros on one side of an image. */
export const padding = z.int().min(0).max(WIDEST_PADDING);

/** Two positive whole numbers: one for the height, one for the width. */
export const pair = z.array(extent).length(2).readonly();

/** The zeros around an image. */
export const paddings = z
  .array(padding)
  .refine(({ length }) => length === 2 || length === 4, 'expected [height, width] or [top, left, bottom, right]')
  .readonly()
  .default([0, 0])
  .describe('The padding on each side: [height, width], or [top, left, bottom, right].');

/** The padding on each side of an image. */
export type Sides = Readonly<Record<'padTop' | 'padLeft' | 'padBottom' | 'padRight', number>>;

/** Names the sides of a `paddings` config. */
export function sidesOf([padTop, padLeft, padBottom = padTop, padRight = padLeft]: readonly number[]): Sides {
  return { padTop, padLeft, padBottom, padRight } as Sides;
}

/** Whether any side has padding. */
export const isPadded = (sides: Sides): boolean => sides.padTop + sides.padLeft + sides.padBottom + sides.padRight > 0;

/** How a window is placed. */
export interface Placement {
  readonly window: readonly number[];
  readonly strides?: readonly number[] | undefined;
  readonly paddings: readonly number[];
}

/** The sizes of a sliding window. `round` decides whether a last window that overhangs the padding counts. */
export function windowsOf(shape: Shape, { window, strides = window, paddings }: Placement, round = Math.floor) {
  const [batch, channels, height, width] = fourAxes('x', shape);
  const [[windowHeight = 1, windowWidth = 1], [strideY = 1, strideX = 1]] = [window, strides];
  const sides = sidesOf(paddings);
  const [roomY, roomX] = [sides.padTop + height + sides.padBottom, sides.padLeft + width + sides.padRight];
  const outHeight = 1 + round((roomY - windowHeight) / strideY);
  const outWidth = 1 + round((roomX - windowWidth) / strideX);
  if (outHeight < 1 || outWidth < 1) {
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `A window of ${window.join('x')} does not fit a padded image of ${roomY}x${roomX}.`,
    );
  }
  return { batch, channels, height, width, windowHeight, windowWidth, strideY, strideX, outHeight, outWidth, ...sides };
}

/** What {@link windowsOf} gives: as `constants`, it is what the code below needs. */
export type Windows = ReturnType<typeof windowsOf>;

/** Kernel code that runs `body` for each window (row, column) that covers pixel (y, x). */
export function eachCoveringWindow(at: Windows, body: string): string {
  if (at.strideY >= at.windowHeight && at.strideX >= at.windowWidth) {
    return `
      const row = truncDivide(y + padTop, strideY), column = truncDivide(x + padLeft, strideX);
      const covers = y + padTop - row * strideY < windowHeight && x + padLeft - column * strideX < windowWidth;
      if (covers && row < outHeight && column < outWidth) { ${body} }`;
  }
  return `
    const firstRow = truncDivide(max(y + padTop - windowHeight + strideY, 0), strideY);
    const firstColumn = truncDivide(max(x + padLeft - windowWidth + strideX, 0), strideX);
    for (let row = firstRow; row < outHeight && row * strideY <= y + padTop; row++) {
      for (let column = firstColumn; column < outWidth && column * strideX <= x + padLeft; column++) { ${body} }
    }`;
}
