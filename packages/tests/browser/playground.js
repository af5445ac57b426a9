import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, preview } from 'vite';
import { ROOT } from '../support/cli.js';
import { launch, visit } from './chromium.js';

/** Builds and serves the playground. `open` visits it with empty storage, `resume` reuses a page, and `close` ends it all. */
export async function servePlayground() {
  const outDir = mkdtempSync(join(tmpdir(), 'opyard-'));
  const config = { root: join(ROOT, 'playground'), logLevel: 'error', build: { outDir }, preview: { port: 0 } };
  await build(config);
  const [server, browser] = [await preview(config), await launch()];
  async function load(owner, webgpu) {
    const { page, faults } = await visit(owner, browser, 'about:blank');
    if (!webgpu) await page.route('**/assets/main-*.js', withoutWebGpu);
    await page.goto(server.resolvedUrls.local[0]);
    return { page, faults, ...actionsOn(page) };
  }
  let shared;
  return {
    open: async (t, { webgpu = false } = {}) => pictured(t, await load(t, webgpu)),
    /** Starting is the slow part, so tests share a page without WebGPU. Each finds it on an unedited preset. */
    async resume(t, preset) {
      // It is closed with the browser.
      const { page } = (shared ??= await load({ teardown() {} }, false));
      await page.check('#write-mode');
      await page.selectOption('#preset', preset);
      if (await page.isVisible('#reset')) await page.click('#reset');
      await page.selectOption('#sample', 'Checks');
      return pictured(t, shared);
    },
    async close() {
      await Promise.all([browser.close(), server.close()]);
      rmSync(outDir, { recursive: true });
    },
  };
}

/** SCREENSHOTS names a folder for a picture of how each test leaves the page. */
function pictured(t, playground) {
  const { SCREENSHOTS } = process.env;
  const path = SCREENSHOTS && join(SCREENSHOTS, `${t.title.slice(0, 16)}.png`);
  if (path) t.teardown(() => playground.page.screenshot({ path, fullPage: true }));
  return playground;
}

/** A page's init scripts do not reach its workers, so the worker's own script removes WebGPU. */
async function withoutWebGpu(route) {
  const response = await route.fetch();
  await route.fulfill({ response, body: `delete WorkerNavigator.prototype.gpu;\n${await response.text()}` });
}

function actionsOn(page) {
  /** An element's text, once the results are in. It waits in the page, since Playwright's polling is slow. */
  const text = (selector) =>
    page.evaluate(async (selector) => {
      while (document.querySelector('#results').ariaBusy !== 'false') await new Promise((go) => setTimeout(go, 5));
      return document.querySelector(selector).textContent;
    }, selector);
  return {
    text,
    code: async () => (await page.locator('#code .cm-line').allTextContents()).join('\n'),
    difference: async () => Number(/devices: (.+)/.exec(await text('#difference'))[1]),
    values: async (panel) => JSON.parse(await text(`${panel} .values`)),
    upload: (name, bytes) =>
      page.setInputFiles('#file', { name, mimeType: 'application/octet-stream', buffer: Buffer.from(bytes) }),
    async write(code) {
      await page.focus('#code .cm-content');
      await page.keyboard.press('ControlOrMeta+a');
      await page.keyboard.insertText(code);
      await page.keyboard.press('ControlOrMeta+Enter');
    },
    /** The red, green, blue and alpha of each pixel that a panel has drawn. */
    async pixels(panel) {
      await text(panel);
      return page.$eval(`${panel} canvas`, (canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return Array.from({ length: data.length / 4 }, (_, i) => Array.from(data.subarray(4 * i, 4 * i + 4)));
      });
    },
  };
}

/** A TIFF of one row of 4-bit values, with a PhotometricInterpretation and perhaps a ColorMap of 48 numbers. */
export function tiffRow(values, photometric, colourMap = []) {
  const [pixelsAt, mapAt] = [200, 256];
  const file = Buffer.alloc(mapAt + 2 * colourMap.length);
  const tags = { 256: values.length, 257: 1, 258: 4, 259: 1, 262: photometric, 273: pixelsAt, 277: 1, 278: 1 };
  const entries = Object.entries({ ...tags, 279: values.length / 2, ...(colourMap.length && { 320: mapAt }) });
  file.write('II*\0\x08\0\0\0', 'latin1');
  file.writeUInt16LE(entries.length, 8);
  entries.forEach(([tag, value], i) => {
    file.writeUInt16LE(Number(tag), 10 + 12 * i);
    file.writeUInt16LE(3, 12 + 12 * i);
    file.writeUInt32LE(tag === '320' ? colourMap.length : 1, 14 + 12 * i);
    file.writeUInt32LE(value, 18 + 12 * i);
  });
  values.forEach((value, i) => (file[pixelsAt + (i >> 1)] |= i % 2 ? value : value << 4));
  colourMap.forEach((value, i) => file.writeUInt16LE(value, mapAt + 2 * i));
  return file;
}
