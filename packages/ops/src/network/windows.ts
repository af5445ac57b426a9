// A window that slides over the planes of images: what the pools and BlockExpand share.
import { OpyardError, type Shape } from '@opyard/core';
import { fourAxes, sidesOf } from '../convolution/geometry.js';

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

/** Kernel code that declares the part of the image that window (row, column) covers. `bottom` and `right` are past it. */
export const WINDOW_BOUNDS = `
  const top = max(row * strideY - padTop, 0), bottom = min(row * strideY - padTop + windowHeight, height);
  const left = max(column * strideX - padLeft, 0), right = min(column * strideX - padLeft + windowWidth, width);`;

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
