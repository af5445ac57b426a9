// node examples/count-objects/main.js [IMAGE] [--sigma 2] [--device cpu|gpu] [--out FOLDER] [--memory 512MiB]
// Counts and measures the bright objects of a .tif, .png or .npy file, and writes a table and an overlay.
// A .zarr stack may be larger than memory. It gets a table and its labels.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createRuntime } from 'opyard';
import { chunked } from 'opyard/chunked';
import { load, save } from 'opyard/io';
import { analyseChunked } from './analyse-chunked.js';
import { analyse, greyOf, overlayOf, tableOf } from './analyse.js';

function showProgress({ functions, fraction, secondsLeft = 0 }) {
  const line = `${Math.floor(100 * fraction)}%, ${Math.ceil(secondsLeft)} s left: ${functions.join(' + ')}`;
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${fraction < 1 ? line : ''}`);
}

async function main() {
  const text = { type: 'string' };
  const options = { sigma: { ...text, default: '2' }, device: text, out: text, memory: text };
  const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length > 1) throw new Error('Give one image at a time.');
  const [file = fileURLToPath(new URL('coins.npy', import.meta.url))] = positionals;

  const rt = await createRuntime({ devices: flags.device && [flags.device] });
  const device = flags.device ?? rt.devices.findLast(({ software }) => !software).type;
  const big = /\.zarr\/?$/.test(file) && chunked(rt, { device, memory: flags.memory, onProgress: showProgress });
  const image = big ? await big.open(file) : greyOf(rt, await load(rt, file, { device }));
  if (image.shape.length < 2) throw new Error(`${file} holds no image: its shape is [${image.shape.join(', ')}].`);
  const folder = flags.out ?? mkdtempSync(join(tmpdir(), 'count-objects-'));
  mkdirSync(folder, { recursive: true });
  const stem = join(folder, parse(file).name);
  const [sigma, picture] = [Number(flags.sigma), `${stem}-${big ? 'labels.zarr' : 'overlay.png'}`];
  const objects = await (big ? analyseChunked(big, image, sigma, picture) : analyse(rt, image, sigma));
  const threshold = await objects.threshold.toArray();
  console.log(`${file}: ${objects.count} objects above ${threshold.toPrecision(7)}, found on the ${device}`);

  const { table, header } = tableOf(rt, objects);
  await save(`${stem}-objects.csv`, table, { header });
  if (!big) await save(picture, overlayOf(rt, image, objects.labels));
  console.log(`Wrote ${stem}-objects.csv and ${picture}`);
}

await main().catch(({ message }) => {
  console.error(message);
  process.exitCode = 1;
});
