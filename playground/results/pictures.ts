import { sizeOf } from 'opyard';
import { isComplex, levelsOf } from '../levels.js';
import type { Range, Result } from '../messages.js';
import { element } from '../page/dom.js';

/** A larger picture is drawn from some of its pixels, so that drawing never holds up the page. */
const LONGEST_SIDE = 1024;
const NOT_FINITE = [255, 0, 255, 255];
const PLOT = { width: 512, height: 256, fewest: 16 };

/** Levels from black to white, or 'signed': from blue through white at zero to red. */
export type Scale = Range | 'signed';

/** A picture, and what its colours mean. */
export interface Drawing {
  readonly canvas: HTMLCanvasElement;
  readonly legend: string;
}

const channelsOf = ({ shape }: Result) =>
  shape.length === 2 ? 1 : shape.length === 3 && [1, 3, 4].includes(shape[2]!) ? shape[2]! : 0;
/** An end of a scale. It only explains a colour, so it is rounded. */
const rough = (level: number) => (Number.isInteger(level) ? level : `about ${Number(level.toPrecision(3))}`);

function paint(result: Result, scale: Scale): Drawing {
  const [[rows, columns], channels] = [result.shape as [number, number], channelsOf(result)];
  const [least, greatest] = result.range ?? [0, 0];
  const reach = Math.max(-least, greatest) || 1;
  const [low, high] = scale === 'signed' ? [-reach, reach] : scale;
  const diverges = scale === 'signed' && channels === 1;
  const step = Math.ceil(Math.max(rows, columns) / LONGEST_SIDE);
  const [height, width] = [Math.ceil(rows / step), Math.ceil(columns / step)];
  const [image, levelAt] = [new ImageData(width, height), levelsOf(result)];
  const { data } = image;
  for (let pixel = 0; pixel < height * width; pixel++) {
    const at = (Math.floor(pixel / width) * columns + (pixel % width)) * step * channels;
    const alpha = channels === 4 ? levelAt(at + 3) : 1;
    let finite = Number.isFinite(alpha);
    for (let c = 0; c < 3; c++) {
      const level = levelAt(channels === 1 ? at : at + c);
      finite &&= Number.isFinite(level);
      const kept = c === (level > 0 ? 0 : 2);
      data[4 * pixel + c] = 255 * (diverges ? (kept ? 1 : 1 - Math.abs(level) / reach) : (level - low) / (high - low));
    }
    data[4 * pixel + 3] = scale === 'signed' ? 255 : 255 * alpha;
    if (!finite) data.set(NOT_FINITE, 4 * pixel);
  }
  const canvas = element('canvas', { width, height, className: 'picture' });
  canvas.getContext('2d')!.putImageData(image, 0, 0);
  const legend = [
    diverges
      ? `Blue is ${rough(low)}, white 0 and red ${rough(high)}.`
      : `Black is ${rough(low)} and white is ${rough(high)}.`,
    isComplex(result) && 'Magnitudes are drawn.',
    result.range && (least < low || greatest > high) && 'Values beyond those are clipped: "Stretch" shows them.',
    result.notFinite > 0 && 'Magenta is NaN or infinite.',
    step > 1 && `One row and column in ${step} is drawn.`,
  ];
  return { canvas, legend: legend.filter(Boolean).join(' ') };
}

/** A vector as bars from zero. Bars that share a column of pixels overlap, so no peak is lost. */
function plot(result: Result): Drawing {
  const [{ width, height }, length, levelAt] = [PLOT, result.shape[0]!, levelsOf(result)];
  const [low, high] = [Math.min(0, result.range![0]), Math.max(0, result.range![1])];
  const canvas = element('canvas', { width, height });
  const context = Object.assign(canvas.getContext('2d')!, { fillStyle: '#4a86e8' });
  const heightOf = (level: number) => (height * (high - level)) / (high - low || 1);
  for (let column = 0; column < width; column++) {
    let [least, greatest] = [0, 0];
    for (let i = Math.floor((column * length) / width); i < ((column + 1) * length) / width; i++) {
      const level = levelAt(i);
      if (!Number.isFinite(level)) continue;
      least = Math.min(least, level);
      greatest = Math.max(greatest, level);
    }
    context.fillRect(column, heightOf(greatest), 1, heightOf(least) - heightOf(greatest));
  }
  return { canvas, legend: `The bottom is ${rough(low)} and the top is ${rough(high)}.` };
}

/** A matrix or a colour image as a picture, and a vector as a plot. Other results have no drawing. */
export function draw(result: Result, scale: Scale): Drawing | undefined {
  if (result.shape.length === 1) return result.range && result.shape[0]! >= PLOT.fewest ? plot(result) : undefined;
  return channelsOf(result) && sizeOf(result.shape) > 0 ? paint(result, scale) : undefined;
}
