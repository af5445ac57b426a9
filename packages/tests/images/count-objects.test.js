import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { load } from 'opyard/io';
import { analyse, greyOf, overlayOf, tableOf } from '../../../examples/count-objects/analyse.js';
import { agree } from '../support/agree.js';
import { ROOT, run } from '../support/cli.js';
import { DEVICES, rt } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';

const EXAMPLE = join(ROOT, 'examples/count-objects');

/** From SciPy's gaussian_filter with sigma 2, then scikit-image's threshold_otsu, label and regionprops. */
const EXPECTED = {
  coins: {
    threshold: 102.741791,
    areas: [
      14460, 19, 3, 11, 2727, 1776, 1300, 1, 1886, 1522, 1267, 1196, 1239, 1192, 3069, 1716, 1520, 1533, 1126, 1193,
      2388, 2078, 1909, 1698, 1369, 1495,
    ],
  },
  cell: { threshold: 121.149292, areas: [11617] },
};

for (const device of DEVICES) {
  for (const [name, { threshold, areas }] of Object.entries(EXPECTED)) {
    test(`the objects of ${name}.npy are scikit-image's on ${device}`, async (t) => {
      const objects = await analyse(rt, await load(rt, join(EXAMPLE, `${name}.npy`), { device }), 2);
      agree(t, [await objects.threshold.toArray()], [threshold], 'threshold', 1e-4);
      // A blurred pixel within rounding of the threshold may fall on either side.
      agree(t, Array.from(await objects.area.read(), Number), areas, 'areas', 1);
    });
  }
}

test('a colour stack with nothing in it gives an empty table and a picture', async (t) => {
  const image = greyOf(rt, rt.zeros([2, 5, 6, 3], { dtype: 'uint8' }));
  const objects = await analyse(rt, image, 1);
  t.deepEqual(tableOf(rt, objects).table.shape, [0, 8]);
  t.deepEqual(overlayOf(rt, image, objects.labels).shape, [5, 6, 3]);
});

test('the program writes a table and an overlay that is grey except on the objects', async (t) => {
  const folder = scratchFolder(t);
  const args = [join(EXAMPLE, 'main.js'), join(EXAMPLE, 'cell.npy'), '--device', 'cpu', '--out', folder];
  const { status, stderr } = await run(process.execPath, args);
  t.is(status, 0, stderr);
  const [header, row] = readFileSync(join(folder, 'cell-objects.csv'), 'utf8').split(/\r?\n/);
  t.is(header, 'label,area,mean,min,max,y,x');
  const [, area, , , , y, x] = row.split(',').map(Number);
  t.true(Math.abs(area - EXPECTED.cell.areas[0]) <= 1);
  const overlay = await load(rt, join(folder, 'cell-overlay.png'));
  const shades = async (...place) => new Set(await overlay.slice(...place.map(Math.round)).read()).size;
  t.deepEqual([await shades(0, 0), await shades(y, x)], [1, 3]);
});
