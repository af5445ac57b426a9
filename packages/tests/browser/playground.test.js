import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { build, preview } from 'vite';
import { ROOT } from '../support/cli.js';
import { launch, visit } from './chromium.js';

const outDir = mkdtempSync(join(tmpdir(), 'opyard-'));
const config = { root: join(ROOT, 'playground'), logLevel: 'error', build: { outDir }, preview: { port: 0 } };
await build(config);
const [server, browser] = [await preview(config), await launch()];
test.after.always(async () => {
  await Promise.all([browser.close(), server.close()]);
  rmSync(outDir, { recursive: true });
});

/** The playground, once it has settled. SCREENSHOTS names a folder for a picture of how each test leaves it. */
async function open(t, options) {
  const { page, faults } = await visit(t, browser, server.resolvedUrls.local[0], options);
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) t.teardown(() => page.screenshot({ path: join(SCREENSHOTS, `${t.title.slice(0, 12)}.png`) }));
  const text = async (selector) => {
    await page.waitForSelector('#results[aria-busy=false]');
    return page.textContent(selector);
  };
  const difference = async () => Number(/: (.+)$/.exec(await text('#difference'))[1]);
  await text('#cpu');
  return { page, faults, text, difference };
}

test.serial('each preset runs on both devices, with times and WGSL', async (t) => {
  const { page, faults, text, difference } = await open(t);
  for (const preset of (await page.locator('#preset option').allTextContents()).toReversed()) {
    await page.selectOption('#preset', preset);
    t.is(await text('#error'), '');
    for (const device of ['#cpu', '#gpu']) t.regex(await text(device), /PU: [\d.]+ ms.*\[512,512\]/s);
    t.regex(await text('#wgsl'), /@compute/);
  }
  t.true((await difference()) < 1e-5);
  t.deepEqual(faults, []);
});

test.serial('an error marks its line', async (t) => {
  const { page, text } = await open(t);
  await page.fill('#code', '(x, [i, j]) => {\n  const y = x.at(i, j);\n  return sqr(y); // <img src=x>\n}');
  t.regex(await text('#error'), /'sqr'.*<img src=x>/s);
  t.is(await text('#gutter .faulty'), '3');
});

test.serial('picked and dropped files become the image, and a bad one is named', async (t) => {
  const { page, text } = await open(t);
  const files = join(ROOT, 'packages/tests/io/files');
  await page.setInputFiles('#file', join(files, 'objects.npy'));
  t.regex(await text('#image-error'), /objects.npy.*pickled/);
  await page.setInputFiles('#file', join(files, 'lzw-stack.uint16.2x70x90.tif'));
  t.regex(await text('#gpu'), /float32\[70,90\]/);
  t.is(await text('#image-error'), '');

  const drop = (bytes, name) =>
    page.evaluate(
      ([bytes, name]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      },
      [[...bytes], name],
    );
  await drop(readFileSync(join(files, 'plain.uint8.5x7x4.png')), 'small.png');
  t.regex(await text('#input'), /small.png.*float32\[5,7\]/s);
  await drop(await page.screenshot({ type: 'jpeg', clip: { x: 0, y: 0, width: 400, height: 300 } }), 'photo.jpg');
  t.regex(await text('#cpu'), /float32\[300,400\]/);
});

test.serial("a form calls a Function with its schema's fields", async (t) => {
  const { page, text, difference } = await open(t);
  await page.check('#call-mode');
  await page.selectOption('#function', 'Sum');
  await page.fill('[name=x]', '[[1, 2], [30, 40]]');
  await page.fill('[name=axis]', '1');
  await page.check('[name=keepDims]');
  await page.selectOption('[name=dtype]', 'int64');
  t.regex(await text('#gpu'), /int64\[2,1\]\n3, 70/);
  t.is(await difference(), 0);
  await page.fill('[name=axis]', '5');
  t.regex(await text('#error'), /axis 5/i);
  await page.selectOption('#function', 'Transpose');
  t.is(await difference(), 0);
});

test.serial('with no WebGPU it says so, and every form runs on the CPU as it is filled in', async (t) => {
  const { page, faults, text } = await open(t, { webgpu: false });
  t.regex(await text('#gpu'), /not run.*no WebGPU/s);
  await page.setInputFiles('#file', join(ROOT, 'packages/tests/io/files/plain.uint8.5x11.tif'));
  await text('#input');
  await page.check('#call-mode');
  for (const name of await page.locator('#function option').allTextContents()) {
    await page.selectOption('#function', name);
    const error = await text('#error');
    if (error) faults.push(error);
  }
  t.deepEqual(faults, []);
});
