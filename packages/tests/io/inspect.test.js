import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { inspect } from 'opyard/io';
import { scratchFolder } from '../support/scratch.js';
import { FILES, PATTERNS, bytesOf } from './pattern.js';

const outline = async (name, options) => (await inspect(new URL(name, FILES), options))[0];

test('inspect gives the dtype and shape of every file, and a letter for each axis of an image', async (t) => {
  for (const name of PATTERNS) {
    const [, dtype, lengths, extension] = name.split('.');
    const found = await outline(name);
    t.deepEqual([found.dtype, found.shape.join('x')], [dtype, lengths], name);
    if (extension !== 'npy') t.is(found.axes.length, found.shape.length, name);
  }
});

const sizes = (unit, each) => Object.fromEntries(Object.entries(each).map(([axis, size]) => [axis, { size, unit }]));

for (const [name, axes, pixelSizes] of [
  ['imagej-hyperstack.uint16.3x2x5x7.tif', 'ZCYX'],
  ['imagej-calibrated.uint16.6x5x7.tif', 'ZYX', sizes('µm', { Z: 1.5, Y: 0.5, X: 0.25 })],
  ['metamorph.uint16.6x5x7.stk', 'ZYX', sizes('um', { Z: 1.5, Y: 0.5, X: 0.25 })],
  ['cells.ome.tif', 'IYX', { ...sizes('nm', { Z: 300 }), ...sizes('µm', { Y: 0.5, X: 0.25 }) }],
  ['planes.uint8.3x5x7.tif', 'SYX'],
  ['one-directory.uint16.2x3x5x7.tif', 'QQYX'],
  ['colour-key.uint8.1x2x3.png', 'YXS', sizes('mm', { Y: 0.2, X: 0.1 })],
  ['grey.jpg', 'YX', sizes('inch', { Y: 0.005, X: 0.01 })],
]) {
  test(`${name} has the axes ${axes}, and the pixel sizes that were written`, async (t) => {
    const found = await outline(name);
    t.deepEqual([found.axes, found.pixelSizes], [axes, pixelSizes]);
  });
}

test("an OME-TIFF's own axes are shown with or without the option", async (t) => {
  const own = { shape: [2, 3, 5, 7], axes: 'CZYX' };
  t.like(await outline('cells.ome.tif'), { shape: [6, 5, 7], withAxes: own });
  t.like(await outline('cells.ome.tif', { axes: true }), { ...own, withAxes: undefined });
});

test('an archive has an outline for each array', async (t) => {
  const arrays = [
    { name: 'a', dtype: 'float32', shape: [3, 4] },
    { name: 'größe', dtype: 'int64', shape: [2] },
  ];
  for (const name of ['stored.npz', 'deflated.npz', 'zip64.npz'])
    t.deepEqual(await inspect(new URL(name, FILES)), arrays);
});

test('a table is shown with its text and its missing values', async (t) => {
  const path = join(scratchFolder(t), 'a.csv');
  writeFileSync(path, ',date,mass\n0,2024-03-01,NA\n1,2024-03-02,2.5\n');
  const columns = [
    { position: 0, holds: 'numbers', missing: 0 },
    { position: 1, name: 'date', holds: 'text', missing: 0 },
    { position: 2, name: 'mass', holds: 'numbers', missing: 1 },
  ];
  t.deepEqual(await inspect(path), [{ dtype: 'float64', shape: [2, 3], columns }]);
});

test('a file too large to load is inspected from its header', async (t) => {
  const path = join(scratchFolder(t), 'large.npy');
  const header = bytesOf('plain.uint8.5.npy').toString('latin1').replace('(5,), }         ', '(5000000000,), }');
  writeFileSync(path, header, 'latin1');
  truncateSync(path, 5e9 + 128);
  t.deepEqual(await inspect(path), [{ dtype: 'uint8', shape: [5e9] }]);
  truncateSync(path, 5e9);
  await t.throwsAsync(inspect(path), { code: 'BAD_FILE', message: /large.npy: It is truncated/ });
});
