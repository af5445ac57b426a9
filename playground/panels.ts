import { formatSpec, partsOf } from 'opyard';
import { largestDifference, type Result, type Run } from './comparison.js';
import { byId } from './dom.js';

/** Up to this many values are listed. A larger matrix is drawn. */
const LISTED = 48;
const NOT_FINITE = [255, 0, 255, 255];

const brief = (value: number | bigint) => (Number.isInteger(Number(value)) ? value : +Number(value).toPrecision(4));
const isPicture = ({ shape, values }: Result) => shape.length === 2 && Math.min(...shape) > 1 && values.length > LISTED;

/** Draws a matrix from black at its least value to white at its greatest, and returns those. */
function draw(canvas: HTMLCanvasElement, { shape, dtype, values }: Result): string {
  const [height, width] = shape as [number, number];
  const levels = Float64Array.from({ length: height * width }, (_, i) =>
    partsOf(dtype) === 1 ? Number(values[i]) : Math.hypot(Number(values[2 * i]), Number(values[2 * i + 1])),
  );
  const finite = levels.filter(Number.isFinite);
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const image = new ImageData(width, height);
  levels.forEach((level, i) => {
    image.data.fill((255 * (level - low)) / (high - low), 4 * i, 4 * i + 3)[4 * i + 3] = 255;
    if (!Number.isFinite(level)) image.data.set(NOT_FINITE, 4 * i);
  });
  Object.assign(canvas, { width, height }).getContext('2d')!.putImageData(image, 0, 0);
  const range = `${partsOf(dtype) === 1 ? '' : 'magnitudes '}${brief(low)} to ${brief(high)}`;
  return finite.length === levels.length ? range : `${range}; magenta is NaN or infinite`;
}

function list({ values }: Result): string {
  const first = Array.from<number | bigint, number | bigint>(values.subarray(0, LISTED), brief);
  return first.join(', ') + (values.length > LISTED ? ', …' : '');
}

/** Fills one of the three figures. Its first picture is drawn, and all other results are listed. */
export function showPanel(id: string, caption: string, results: readonly Result[], note = ''): void {
  const figure = byId(id);
  const [canvas, picture] = [figure.querySelector('canvas')!, results.find(isPicture)];
  canvas.hidden = !picture;
  const lines = results.map((each) => `${formatSpec(each)}\n${each === picture ? draw(canvas, each) : list(each)}`);
  figure.querySelector('figcaption')!.textContent = caption;
  figure.querySelector('pre')!.textContent = [...lines, note].join('\n').trim();
}

/** Shows both devices' runs, how they differ, and the shaders. */
export function showRuns(runs: Record<'cpu' | 'gpu', Run>): void {
  for (const [device, run] of Object.entries(runs)) {
    const title = device.toUpperCase();
    if ('absent' in run) showPanel(device, `${title}: not run`, [], run.absent);
    else showPanel(device, `${title}: ${run.milliseconds.toFixed(2)} ms`, run.results, `kernel: ${run.kernel}`);
  }
  const { cpu, gpu } = runs;
  const both = 'results' in cpu && 'results' in gpu;
  const difference = both && brief(largestDifference(cpu.results, gpu.results));
  byId('difference').textContent = both ? `Largest difference between the devices: ${difference}` : '';
  byId('wgsl').textContent =
    ('wgsl' in gpu && gpu.wgsl.join('\n\n// ---- the next shader ----\n\n')) || 'No shader ran.';
}
