import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const PEERS = new URL('../peers/', import.meta.url);
const manifestAt = (url) => (existsSync(url) ? JSON.parse(readFileSync(url, 'utf8')) : {});

/** The version of a package that the benchmark or the project has installed, if either has. */
export function versionOf(name) {
  const [own, project] = ['.', '../..'].map((up) =>
    manifestAt(new URL(`${up}/node_modules/${name}/package.json`, PEERS)),
  );
  return own.version ?? project.version;
}

/** Installs the peers of bench/peers/package.json, unless they are there: a GPU host may have no network. */
export function installPeers() {
  const { dependencies } = manifestAt(new URL('package.json', PEERS));
  if (Object.entries(dependencies).every(([name, version]) => versionOf(name) === version)) return;
  console.log('Installing the peers into bench/peers/node_modules (about 500 MB). --peers none needs none of them.');
  // The only install script fetches CUDA libraries that no job uses.
  execSync('npm install --no-package-lock --ignore-scripts --no-audit --no-fund', { cwd: PEERS, stdio: 'inherit' });
}
