import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { encode } from 'fast-png';
import { ROOT } from '../support/cli.js';
import { servePlayground, tiffRow } from './playground.js';

const { open, resume, close } = await servePlayground();
test.after.always(close);

const FILES = join(ROOT, 'packages/tests/io/files');
const MAGENTA = [255, 0, 255, 255];
const grey = (level) => [level, level, level, 255];
const SOFT = 'Soft threshold, with its gradient';

test.serial('each primitive has a preset that runs on both devices, with times, WGSL and a gradient', async (t) => {
  const { page, faults, text, difference, values, upload } = await open(t, { webgpu: true });
  await page.setInputFiles('#file', join(FILES, 'colour-tiles.uint8.20x35x3.tif'));
  const primitives = new Set();
  for (const preset of await page.locator('#preset option').allTextContents()) {
    await page.selectOption('#preset', preset);
    t.is(await text('#error'), '', preset);
    t.regex(await text('#gpu .spec'), /\[(20,35|64)/, preset);
    t.is((await text('#gpu .spec')).split(', ')[0], (await text('#cpu .spec')).split(', ')[0]);
    t.regex(await text('#wgsl'), /@compute/);
    // Swirl rounds to a pixel, where the last bit can choose another.
    if (preset !== 'Swirl') t.true((await difference()) < 1e-5, preset);
    primitives.add(await page.inputValue('#primitive'));
  }
  t.deepEqual(primitives, new Set(['Generate', 'Map', 'Reduce', 'Scan', 'Vectorize', 'Tiles', 'Accumulate']));

  const levels = [0.1, 0.4, 0.7];
  await upload('levels.csv', levels.join());
  await page.selectOption('#preset', SOFT);
  const slopes = levels.map((x) => 1 / (1 + Math.exp(12 * (0.4 - x)))).map((y) => 12 * y * (1 - y));
  for (const panel of ['#cpu-gradient', '#gpu-gradient']) {
    const [row] = await values(panel);
    t.true(slopes.every((slope, i) => Math.abs(slope - row[i]) < 1e-5));
  }
  t.regex(await text('#wgsl'), /the gradient.*@compute/s);
  await page.waitForSelector('#stop:disabled');
  for (const panel of ['#cpu', '#gpu']) t.regex(await text(panel), /PU: [\d.]+ ms.*first call.*took [\d.]+ ms/s);

  await page.selectOption('#preset', 'Streaks');
  await page.check('#gradient');
  t.regex(await text('#cpu-gradient'), /No gradient can be derived/);
  t.true(await page.isHidden('#gpu-gradient'));
  t.is(await difference(), 0);

  await page.check('#call-mode');
  await page.selectOption('#function', 'Sum');
  await page.fill('[name=x]', '[[1, 2], [30, 40]]');
  await page.fill('[name=axis]', '1');
  await page.check('[name=keepDims]');
  await page.selectOption('[name=dtype]', 'int64');
  t.regex(await text('#gpu'), /int64\[2,1\]/);
  t.deepEqual(await values('#gpu'), [[3], [70]]);
  t.is(await difference(), 0);
  await page.fill('[name=axis]', '5');
  t.regex(await text('#error'), /axis 5/i);
  await page.selectOption('#function', 'Transpose');
  t.is(await difference(), 0);
  t.deepEqual(faults, []);
});

test.serial('edits and forms outlive another preset, a reload and Back', async (t) => {
  const { page, text, code, write } = await open(t);
  const [original, mine] = [await code(), '(x, [i, j, c]) => x.at(j, i, c)'];
  await write(mine);
  await page.press('#preset', 'ArrowDown');
  t.regex(await code(), /0\.45/);
  await page.press('#preset', 'ArrowUp');
  t.is(await code(), mine);
  await page.check('#call-mode');
  await page.selectOption('#function', 'Sum');
  await page.fill('[name=x]', '[5, 6]');
  await page.check('[name=keepDims]');
  await page.selectOption('#function', 'Abs');
  await page.selectOption('#function', 'Sum');
  await page.reload();
  t.is(await text('#cpu .values'), '[11]');
  await page.check('#write-mode');
  await page.goto('about:blank');
  await page.goBack();
  t.is(await code(), mine);
  await page.click('#reset');
  t.is(await code(), original);
  await page.keyboard.press('ControlOrMeta+z');
  t.is(await code(), mine);
});

test.serial('a link shares an operator, which waits for Run and replaces nothing', async (t) => {
  const { page, text, code, write } = await open(t);
  const shared = '(x) => 0.25 // größer & 100% <b>';
  await page.selectOption('#preset', 'Threshold');
  await write(shared);
  await page.click('#share');
  const link = await page.inputValue('#link');
  await write('(x) => 0.75');
  await page.goto('about:blank');
  await page.goto(link);
  for (const step of [async () => {}, () => page.reload(), () => page.selectOption('#sample', 'Checks')]) {
    await step();
    t.regex(await text('#input'), /float32/);
    t.true((await page.isHidden('#cpu')) && (await page.isVisible('#held')));
  }
  t.is(await code(), shared);
  await page.click('#run');
  t.is(await text('#cpu .spec'), 'float32[512,512], 0.25 to 0.25');
  await page.selectOption('#preset', 'Threshold');
  t.is(await code(), '(x) => 0.75');
  await page.goto(link.slice(0, -12));
  await page.getByText('cut short').waitFor();
});

test.serial('endless code leaves the page alive, and Stop or an edit ends it', async (t) => {
  const { page, text, write } = await resume(t, 'Threshold');
  const endless = '(x) => { let y = x; for (let k = 0; k < 1e9; k++) y = sin(y + k); return y; }';
  await write(endless);
  await page.getByText('Computing: CPU').waitFor();
  t.true(await page.isVisible('#spinner'));
  await page.click('#stop');
  t.is(await text('#status'), 'Stopped.');
  t.true(await page.isHidden('#spinner'));
  await page.click('#run');
  await page.getByText('Computing: CPU').waitFor();
  await write('(x) => 0.5');
  t.is(await text('#cpu .spec'), 'float32[512,512], 0.5 to 0.5');
});

test.serial('numbers keep their digits and their form, and a long result can be read and saved', async (t) => {
  const { page, text, write, upload } = await resume(t, 'Threshold');
  await upload('table.csv', '12346.5,0.1\n-3,10001.5');
  await write('(x) => x');
  t.is(await text('#cpu .values'), '[[12346.5,     0.1],\n [     -3, 10001.5]]');
  await upload('table.csv', '1.5,-2');
  await write('(x) => complex(x, -x)');
  t.is(await text('#cpu .values'), '[[1.5-1.5j,    -2+2j]]');
  await write('(x) => int64(x) + 2n ** 62n');
  t.is(await text('#cpu .values'), '[[4611686018427387905, 4611686018427387902]]');

  await page.selectOption('#primitive', 'Generate');
  await page.fill('#config', '{ shape: [1000], constants: { half: .5 } }');
  await write('(x, [i]) => 10000 + i + half');
  await text('#cpu');
  await page.click('#cpu summary');
  await page.fill('#cpu .start input', '998');
  t.is(await text('#cpu .values'), '[…, 10998.5, 10999.5]');
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#cpu >> text=Save .csv')]);
  const saved = readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\n')
    .map(Number);
  t.deepEqual(
    saved,
    Array.from({ length: 1000 }, (_, i) => 10000.5 + i),
  );
});

test.serial('pictures share one scale, and show NaN, colour, alpha and what a TIFF means', async (t) => {
  const { page, text, write, upload, pixels } = await resume(t, 'Threshold');
  await upload('levels.csv', '0,1,NaN');
  await write('(x) => x * 0.2');
  t.deepEqual(await pixels('#input'), [grey(0), grey(255), MAGENTA]);
  t.deepEqual(await pixels('#cpu'), [grey(0), grey(51), MAGENTA]);
  await page.check('#stretch');
  t.deepEqual(await pixels('#cpu'), [grey(0), grey(255), MAGENTA]);
  await page.uncheck('#stretch');
  await write('(x) => 1');
  t.deepEqual(await pixels('#cpu'), [grey(255), grey(255), grey(255)]);

  await write('(x) => x');
  await upload('white-is-zero.tif', tiffRow([0, 15, 3, 12], 0));
  t.deepEqual(await pixels('#cpu'), [255, 0, 204, 51].map(grey));
  await page.selectOption('#layout', 'rgb');
  const colourMap = Object.assign(Array(48).fill(0), { 0: 65535, 16: 65535, 33: 51 * 257 });
  await upload('palette.tif', tiffRow([0, 1], 3, colourMap));
  t.deepEqual((await pixels('#cpu')).flat(), [255, 255, 0, 255, 0, 0, 51, 255]);
  const data = Uint8Array.of(200, 100, 50, 255, 0, 0, 0, 51);
  await upload('alpha.png', encode({ width: 2, height: 1, channels: 4, data }));
  t.deepEqual(await pixels('#cpu'), [[200, 100, 50, 255], grey(204)]);
  t.regex(await text('#input'), /laid over white/);
  await page.selectOption('#layout', 'rgba');
  t.deepEqual((await pixels('#cpu')).flat(), [...data]);
});

test.serial('an error marks its place and leads to the fix', async (t) => {
  const { page, text, write } = await resume(t, 'Edges');
  await write('(x, [i, j, c]) => {\n  const y = x.at(i, j, c);\n  return sqr(y); // <img src=x>\n}');
  t.regex(await text('#error'), /^Generate.*'sqr'.*<img src=x>/s);
  t.is(await page.textContent('#code .cm-lintRange-error'), 'sqr');
  await write('(x) => x * 2');
  t.regex(await text('#error'), /set "Run as" to Map\./);
  await write('(x, [i, j]) => x.at(j, i)');
  t.regex(await text('#error'), /set "Pixels" to Grey/);
  await page.selectOption('#primitive', 'Map');
  await page.selectOption('#layout', 'grey');
  t.regex(await text('#error'), /set "Run as" to Generate\./);
  for (const helper of ['function twice(v) { return 2 * v; }', '// Twice.\nconst twice = (v) => 2 * v']) {
    await write(`${helper}\n(x) => twice(x)`);
    t.regex(await text('#error'), /Put helpers and constants inside it/);
  }
  await write((await text('#error')).split('\n').slice(1, 5).join('\n'));
  t.is(await text('#error'), '');
});

test.serial('picked and dropped files become the image, a bad one is named, and a phone has room', async (t) => {
  const { page, text } = await resume(t, 'Threshold');
  await page.setInputFiles('#file', join(FILES, 'objects.npy'));
  t.regex(await text('#image-error'), /objects.npy.*pickled/);
  t.regex(await text('#cpu'), /bool\[512,512\]/);
  await page.setInputFiles('#file', join(FILES, 'lzw-stack.uint16.2x70x90.tif'));
  t.regex(await text('#input'), /float32\[70,90\].*maximum of its 2 planes/s);
  t.is(await text('#image-error'), '');
  await page.setInputFiles('#file', join(FILES, 'planes.uint8.3x5x7.tif'));
  t.regex(await text('#input'), /float32\[5,7\]/);

  const drop = (bytes, name) =>
    page.evaluate(
      ([bytes, name]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      },
      [[...bytes], name],
    );
  await drop(readFileSync(join(FILES, 'plain.uint8.5x7x4.png')), 'small.png');
  t.regex(await text('#input'), /small.png.*float32\[5,7\]/s);
  const photo = await page.screenshot({ type: 'jpeg', clip: { x: 0, y: 0, width: 400, height: 300 } });
  await drop(photo, `${'photo'.repeat(40)}.jpg`);
  t.regex(await text('#cpu'), /bool\[300,400\]/);

  const boxOf = (selector) => page.locator(selector).boundingBox();
  const [name, time] = [await boxOf('#input figcaption'), await boxOf('#cpu figcaption')];
  t.true(name.x + name.width <= time.x);
  const desktop = page.viewportSize();
  t.teardown(() => page.setViewportSize(desktop));
  await page.setViewportSize({ width: 390, height: 800 });
  t.true((await boxOf('#cpu canvas')).width > 340);
  t.is(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test.serial('with no WebGPU it says so and shows WGSL, and every form runs as it is filled in', async (t) => {
  const { page, faults, text } = await resume(t, 'Edges');
  t.regex(await text('#gpu'), /not run.*no WebGPU/s);
  t.regex(await text('#wgsl'), /@compute/);
  await page.setInputFiles('#file', join(FILES, 'plain.uint8.5x11.tif'));
  await page.check('#call-mode');
  await text('#input');
  // The loop is in the page, since a round trip for each step would take longer than the calls.
  const errors = await page.$eval('#function', async (select) => {
    const found = [];
    for (const { value } of select.options) {
      Object.assign(select, { value }).dispatchEvent(new Event('input'));
      while (document.querySelector('#results').ariaBusy === 'true') await new Promise((go) => setTimeout(go));
      found.push(document.querySelector('#error').textContent);
    }
    return found;
  });
  t.true(errors.length > 100);
  t.deepEqual(errors.filter(Boolean), []);
  await page.selectOption('#function', 'Sort');
  await page.fill('[name=x]', '[10002.5, .5, 10001.5]');
  t.is(await text('#cpu .values'), '[0.5, 10001.5, 10002.5]');
  t.deepEqual(faults, []);
});
