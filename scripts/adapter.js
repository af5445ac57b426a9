// Finds a WebGPU adapter for the scripts: the machine's own or, on Linux, a software one fetched into .adapters.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installFromConda } from './conda.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const MACHINE = process.arch === 'arm64' ? 'aarch64' : 'x86_64';

const QUIETLY = { stdio: 'pipe', timeout: 300_000 };
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, ...QUIETLY });

const SOFTWARE = {
  lavapipe: {
    libraries: 'lib',
    driver: `share/vulkan/icd.d/lvp_icd.${MACHINE}.json`,
    fetch: (folder) => installFromConda(folder, ['mesa-lavapipe', 'libvulkan-loader'], QUIETLY),
  },
  swiftshader: {
    libraries: `usr/lib/${MACHINE}-linux-gnu`,
    driver: 'usr/lib/chromium/vk_swiftshader_icd.json',
    fetch(folder) {
      // Package lists of its own need no root, and are never stale.
      const apt = join(folder, 'apt');
      mkdirSync(join(apt, 'lists/partial'), { recursive: true });
      const own = ['-o', `Dir::State::Lists=${apt}/lists`, '-o', `Dir::Cache=${apt}`, '-o', 'Acquire::Retries=3'];
      run(apt, 'apt-get', ...own, 'update');
      run(apt, 'apt-get', ...own, 'download', 'chromium-common', 'libvulkan1');
      for (const name of readdirSync(apt)) if (name.endsWith('.deb')) run(apt, 'dpkg', '-x', name, folder);
      rmSync(apt, { recursive: true });
    },
  },
};

const UNLOADABLE = 2;
const PROBE = `
  const { create } = await import('webgpu').catch((error) => {
    console.log(error.message);
    process.exit(${UNLOADABLE});
  });
  const gpu = create([]);
  process.exit((await gpu.requestAdapter()) ? 0 : 1);`;

/** A driver is chosen when a process starts, so each environment is tried in a new one. */
function probe(env) {
  return spawnSync(process.execPath, ['--input-type=module', '-e', PROBE], { cwd: ROOT, env, encoding: 'utf8' });
}

const folderOf = (name) => join(ROOT, '.adapters', name);
const stampOf = (name) => join(folderOf(name), '.complete');
const isFetched = (name) => existsSync(stampOf(name));

function softwareEnvironment(name) {
  const { fetch, libraries, driver } = SOFTWARE[name];
  const folder = folderOf(name);
  if (!isFetched(name)) {
    console.error(`Fetching ${name}, a software WebGPU adapter, into .adapters/`);
    rmSync(folder, { recursive: true, force: true });
    fetch(folder);
    writeFileSync(stampOf(name), '');
  }
  const env = {
    XDG_RUNTIME_DIR: tmpdir(),
    ...process.env,
    LD_LIBRARY_PATH: [join(folder, libraries), process.env.LD_LIBRARY_PATH].filter(Boolean).join(':'),
    VK_DRIVER_FILES: join(folder, driver),
  };
  if (probe(env).status !== 0) throw new Error('it does not start on this machine');
  return env;
}

/**
 * Environment variables under which Node has a WebGPU adapter, or undefined, once it has printed why there is none.
 * OPYARD_ADAPTER names a software adapter to use whatever the machine has.
 */
export function adapterEnvironment(wanted = process.env.OPYARD_ADAPTER) {
  const names = Object.keys(SOFTWARE).sort((a, b) => isFetched(b) - isFetched(a));
  if (wanted && !names.includes(wanted)) {
    console.error(`OPYARD_ADAPTER is ${names.join(' or ')}, not ${wanted}.`);
    return undefined;
  }
  const own = probe(process.env);
  if (own.status === UNLOADABLE) {
    console.error(`The 'webgpu' package did not load: ${own.stdout.trim()}\ndocs/platforms.md says what it needs.`);
    return undefined;
  }
  if (!wanted && own.status === 0) return process.env;
  for (const name of process.platform !== 'linux' ? [] : wanted ? [wanted] : names) {
    try {
      return softwareEnvironment(name);
    } catch (error) {
      const why = error.code === 'ENOENT' ? `${error.path} is not installed` : error.message.trim().split('\n').at(-1);
      console.error(`No ${name}: ${why}`);
    }
  }
  console.error('There is no WebGPU adapter. It takes a GPU or, on Linux, micromamba or apt-get.');
  return undefined;
}
