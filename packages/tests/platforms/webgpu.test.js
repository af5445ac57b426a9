// WebGPU that is older than ours, or that does not load.
import { cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { createRuntime } from 'opyard';
import { gpuDeviceOf } from 'opyard/gpu';
import { ROOT, run } from '../support/cli.js';
import { rt } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';

test("a device with no adapterInfo computes, under its adapter's name if that is known on gpu", async (t) => {
  const { create } = await import('webgpu');
  // Dawn crashes if its instance is collected first.
  globalThis.dawn = create([]);
  const adapter = await globalThis.dawn.requestAdapter();
  const adapters = Object.getPrototypeOf(adapter);
  const { requestDevice } = adapters;
  adapters.requestDevice = async function (descriptor) {
    return Object.defineProperty(await requestDevice.call(this, descriptor), 'adapterInfo', { value: undefined });
  };
  t.teardown(() => void (adapters.requestDevice = requestDevice));
  const device = await adapter.requestDevice({});
  for (const [gpu, name] of [
    [{}, rt.device('gpu').info.name],
    [{ device }, 'WebGPU adapter'],
  ]) {
    const own = await createRuntime({ devices: ['gpu'], gpu });
    t.is(gpuDeviceOf(own).adapterInfo, undefined);
    t.is(own.device('gpu').info.name, name);
    t.deepEqual(await own.tensor([1, 2], { device: 'gpu' }).add(3).toArray(), [4, 5]);
    await own.dispose();
  }
});

/** A copy of the build and the scripts, whose `webgpu` package has this source, or is missing. */
function checkoutWith(t, source) {
  const folder = scratchFolder(t);
  for (const path of ['dist/node', 'scripts', 'package.json']) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  const modules = join(folder, 'node_modules');
  mkdirSync(modules);
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((each) => !/^(\.|webgpu$)/.test(each))) {
    symlinkSync(realpathSync(join(ROOT, 'node_modules', name)), join(modules, name), 'junction');
  }
  if (source) {
    mkdirSync(join(modules, 'webgpu'));
    writeFileSync(join(modules, 'webgpu/index.js'), source);
    writeFileSync(join(modules, 'webgpu/dawn.node'), 'This is not a library.');
  }
  return (...args) => run(process.execPath, args, { cwd: folder });
}

test("when Dawn does not load, the loader's reason is given, and nobody is told to get a GPU", async (t) => {
  const node = checkoutWith(t, "require('./dawn.node');");
  const reason = (await node('-e', "try { require('webgpu') } catch (error) { console.log(error.message) }")).stdout;
  t.regex(reason, /dawn\.node/);
  const script = await node('scripts/with-adapter.js', '-e', '');
  t.like(script, {
    status: 1,
    stderr: `The 'webgpu' package did not load: ${reason}docs/platforms.md says what it needs.\n`,
  });
  const optional = await node('scripts/with-adapter.js', '--optional', 'dist/node/cli.js', 'devices');
  t.regex(optional.stderr, /Running on the CPU alone/);
  t.true(optional.stdout.includes(reason.replace(/\s+/g, ' ').trim()), optional.stdout);
  t.regex(optional.stdout, /^cpu .*\ngpu +none: The 'webgpu' package did not load.* It (needs|is built for|has) /);
});

test('a reason of several lines is given whole', async (t) => {
  const node = checkoutWith(t, "throw new Error('dlopen: Symbol not found\\n  (built for macOS 26.0)');");
  const { status, stderr } = await node('dist/node/cli.js', 'call', 'Sum', '[1]', '--device', 'gpu');
  t.not(status, 0);
  t.regex(stderr, /Symbol not found \(built for macOS 26\.0\)/);
});

test('when the webgpu package was left out, the error says that it is optional', async (t) => {
  const { stdout } = await checkoutWith(t)('dist/node/cli.js', 'devices');
  t.regex(stdout, /Cannot find package 'webgpu'.* optional dependency/);
});
