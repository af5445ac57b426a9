import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { float32, model, node } from '../../../scripts/onnx-writer.js';
import { FILES, pattern } from '../io/pattern.js';
import { copyBuild, pack, projectWith, scratchFolder } from '../package/installation.js';
import { launch, visit } from './chromium.js';

const ISOLATED = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };
const POLICY = { 'Content-Security-Policy': "default-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'" };
/** All cases would take too long on a software adapter, so the GPU gets one in this many. */
const STRIDE = 12;
/** Files whose codecs are loaded when they are needed. */
const [ZSTD, JPEG] = ['zstd.uint16.2x5x7.tif', 'colour.jpg'];
const MODEL = model({
  inputs: { x: 'float32[n,2]' },
  outputs: { y: 'float32' },
  weights: { w: { type: 1, shape: [2, 2], location: 1, external: [{ key: 'location', value: 'weights.bin' }] } },
  nodes: [node('MatMul', 'x w', 'product'), node('ReduceMax', 'product', 'y', { axes: [-1] })],
  opset: 13,
});

const folder = scratchFolder();
const root = await projectWith(join(folder, 'project'), await pack(copyBuild(folder), folder));
const html = (script) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;
copyFileSync(new URL('application.js', import.meta.url), join(root, 'application.js'));
copyFileSync(new URL('../conformance/check.js', import.meta.url), join(root, 'check.js'));
writeFileSync(join(root, 'index.html'), html('./application.js'));
for (const name of ['public', 'esbuild']) {
  mkdirSync(join(root, name));
  writeFileSync(join(root, name, 'table.csv'), 'a;b\r\n-1,5;2\r\n');
  writeFileSync(join(root, name, 'model.onnx'), MODEL);
  writeFileSync(join(root, name, 'weights.bin'), float32([1, 10, 100, 1000]).raw);
  for (const file of [ZSTD, JPEG, `${JPEG}.npy`]) copyFileSync(new URL(file, FILES), join(root, name, file));
}
writeFileSync(join(root, 'esbuild/index.html'), html('./application.js'));

const bundle = { bundle: true, minify: true, format: 'esm', outdir: 'esbuild', absWorkingDir: root };
const { warnings } = await esbuild.build({ entryPoints: ['application.js'], ...bundle });
const common = { root, configFile: false, logLevel: 'error' };
await vite.build({ ...common, build: { outDir: 'vite' } });
const browser = await launch();
test.after.always(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Opens the application from a bundler's folder, or from Vite's development server. */
async function open(t, outDir, headers, options) {
  const server = outDir
    ? await vite.preview({ ...common, build: { outDir }, preview: { port: 0, headers } })
    : await (await vite.createServer({ ...common, server: { port: 0, headers } })).listen();
  t.teardown(() => server.close());
  const { page, faults } = await visit(t, browser, server.resolvedUrls.local[0], options);
  const call = (name, ...args) =>
    page.evaluate(async ([name, args]) => (await globalThis.application)[name](...args), [name, args]);
  return { page, faults, call };
}

async function computes(t, call, devices) {
  t.deepEqual(
    (await call('devices')).map(({ type }) => type),
    devices,
  );
  for (const device of devices) {
    t.deepEqual(await call('largeSums', device), [String(2 ** 21 * (2 ** 22 - 1))]);
    t.deepEqual(await call('files', device), [[-2.25, 4]]);
    t.deepEqual(await call('model', device), [[2010]]);
  }
  t.deepEqual(await call('values', ZSTD), pattern('uint16', [2, 5, 7]));
  t.deepEqual(await call('values', JPEG), await call('values', `${JPEG}.npy`));
}

test.serial('through esbuild, an isolated page computes on workers and on the GPU', async (t) => {
  const { page, faults, call } = await open(t, 'esbuild', ISOLATED);
  await computes(t, call, ['cpu', 'gpu']);
  t.is(page.workers().length, 1);
  t.deepEqual([...warnings, ...faults], []);
});

test.serial(
  "through Vite, a page that is not isolated uses one thread, and needs only 'wasm-unsafe-eval'",
  async (t) => {
    const { page, faults, call } = await open(t, 'vite', POLICY);
    await computes(t, call, ['cpu', 'gpu']);
    t.like(await call('devices'), [{ threads: 1 }]);
    t.deepEqual([...page.workers(), ...faults], []);
  },
);

test.serial('where a policy forbids workers, an isolated page computes without them', async (t) => {
  const { faults, call } = await open(t, 'vite', { ...ISOLATED, ...POLICY }, { webgpu: false });
  await computes(t, call, ['cpu']);
  t.deepEqual(
    faults.filter((fault) => !/worker/.test(fault)),
    [],
  );
});

test.serial("on Vite's development server with no WebGPU, it runs on the CPU", async (t) => {
  const { page, faults, call } = await open(t, undefined, ISOLATED, { webgpu: false });
  await computes(t, call, ['cpu']);
  t.is(page.workers().length, 1);
  t.deepEqual(faults, []);
});

const CASES = new URL('../conformance/cases/', import.meta.url);
const lines = readdirSync(CASES)
  .filter((name) => name.endsWith('.jsonl'))
  .flatMap((name) => readFileSync(new URL(name, CASES), 'utf8').trim().split('\n'));

for (const device of ['cpu', 'gpu']) {
  test.serial(`the conformance cases pass in Chromium on ${device}`, async (t) => {
    const { faults, call } = await open(t, 'vite', ISOLATED);
    const here = lines.filter((line) => JSON.parse(line).devices?.includes(device) ?? true);
    const subset = here.filter((_, i) => device === 'cpu' || i % STRIDE === 0);
    t.true(subset.length > 50);
    t.deepEqual([...(await call('conform', subset, device)), ...faults], []);
  });
}
