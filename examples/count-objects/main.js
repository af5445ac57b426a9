// node examples/count-objects/main.js [IMAGE] [--sigma 2] [--device cpu|gpu] [--out FOLDER]
// Counts and measures the bright objects of a .tif, .png or .npy file, and writes a table and an overlay.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createRuntime } from 'opyard';
import { load, save } from 'opyard/io';
import { analyse, greyOf, overlayOf, tableOf } from './analyse.js';

async function main() {
  const options = { sigma: { type: 'string', default: '2' }, device: { type: 'string' }, out: { type: 'string' } };
  const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length > 1) throw new Error('Give one image at a time.');
  const [file = fileURLToPath(new URL('coins.npy', import.meta.url))] = positionals;

  const rt = await createRuntime({ devices: flags.device && [flags.device] });
  const device = flags.device ?? rt.devices.findLast(({ software }) => !software).type;
  const image = greyOf(rt, await load(rt, file, { device }));
  if (image.shape.length < 2) throw new Error(`${file} holds no image: its shape is [${image.shape.join(', ')}].`);
  const objects = await analyse(rt, image, Number(flags.sigma));
  const threshold = await objects.threshold.toArray();
  console.log(`${file}: ${objects.count} objects above ${threshold.toPrecision(7)}, found on the ${device}`);

  const folder = flags.out ?? mkdtempSync(join(tmpdir(), 'count-objects-'));
  mkdirSync(folder, { recursive: true });
  const stem = join(folder, parse(file).name);
  const { table, header } = tableOf(rt, objects);
  await save(`${stem}-objects.csv`, table, { header });
  await save(`${stem}-overlay.png`, overlayOf(rt, image, objects.labels));
  console.log(`Wrote ${stem}-objects.csv and ${stem}-overlay.png`);
}

await main().catch(({ message }) => {
  console.error(message);
  process.exitCode = 1;
});
