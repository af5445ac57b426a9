import { execFileSync } from 'node:child_process';

/** Installs from conda-forge into a new folder. `words` are packages and micromamba's flags, and `options` the process's. */
export function installFromConda(folder, words, options = { stdio: 'inherit' }) {
  const channel = ['--override-channels', '-c', 'conda-forge'];
  execFileSync('micromamba', ['create', '-q', '-y', '-p', folder, ...channel, ...words], options);
}
