import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** The checkout. */
export const ROOT = fileURLToPath(new URL('../../../', import.meta.url));

/** Runs a program to its end, failing or not. Dawn's warnings about an adapter are left out of `stderr`. */
export function run(program, args, { input, ...options } = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { cwd: ROOT, maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) => {
      const status = error ? (error.code ?? error.signal) : 0;
      resolve({ status, stdout, stderr: stderr.replace(/^Warning: .*\n/gm, '') });
    });
    child.stdin.end(input);
  });
}

/** Runs the built command line. */
export const opyard = (args, options) => run(process.execPath, [`${ROOT}dist/node/cli.js`, ...args], options);

/** Runs Node where no file can grow past 512 bytes, which fails writes as a full disk does. */
export const withFullDisk = (args, { redirect = '', ...options } = {}) =>
  run('sh', ['-c', `ulimit -f 1 && exec "$0" "$@" ${redirect}`, process.execPath, ...args], options);
