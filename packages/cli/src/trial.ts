import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { availableParallelism } from 'node:os';
import { OpyardError } from '@opyard/core';
import type { Command } from 'commander';
import { collect } from './flags.js';

interface Options {
  readonly root?: string[];
  readonly workers: number;
  readonly port?: number;
  readonly device: string;
  readonly plugin?: string[];
  readonly threads?: number;
}

const HOST = '127.0.0.1';

function findServer(): string {
  const found = ['valkey-server', 'redis-server'].find((name) => spawnSync(name, ['--version']).status === 0);
  if (found) return found;
  const advice =
    'Install one: `apt install redis-server`, `brew install valkey` or `conda install -c conda-forge valkey-server`.';
  throw new OpyardError('NO_DEVICE', `A trial needs valkey-server or redis-server on the PATH. ${advice}`);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Waits until a process prints that it is ready. */
function readiness(child: ChildProcess, what: string): Promise<void> {
  let printed = '';
  return new Promise((resolve, reject) => {
    child.stdout!.on(
      'data',
      (text: Buffer) => /ready to accept|is ready/i.test((printed += String(text))) && resolve(),
    );
    child.on('close', () => {
      const lastWords = printed.trim().split('\n').slice(-2).join('\n');
      reject(new OpyardError('NO_DEVICE', `${what} did not start. ${lastWords}`.trim()));
    });
  });
}

async function trial(_: unknown, command: Command): Promise<void> {
  const { root = ['.'], workers, device, plugin = [], ...given } = command.optsWithGlobals<Options>();
  if (!(Number.isInteger(workers) && workers > 0))
    throw new OpyardError('BAD_ARGUMENT', '--workers is a count, from 1.');
  const { port = await freePort(), threads = Math.max(1, Math.floor(availableParallelism() / workers)) } = given;
  const children: [child: ChildProcess, closed: Promise<unknown>][] = [];
  function start(program: string, args: readonly string[], what: string): Promise<void> {
    const env = { ...process.env, OPYARD_QUEUE_PASSWORD: '' };
    const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
    children.push([child, once(child, 'close')]);
    return readiness(child, what);
  }
  const stopped = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  try {
    const settings = ['--bind', HOST, '--port', String(port), '--save', '', '--maxmemory-policy', 'noeviction'];
    await start(findServer(), settings, 'The queue');
    const queue = `redis://${HOST}:${port}`;
    const flags = Object.entries({ queue: [queue], root, device: [device], plugin, threads: [threads] });
    const args = [
      process.argv[1]!,
      'worker',
      ...flags.flatMap(([flag, values]) => values.map((value) => `--${flag}=${value}`)),
    ];
    await Promise.all(Array.from({ length: workers }, () => start(process.execPath, args, 'A worker')));
    console.log(
      `A queue and ${workers} worker(s) are ready for arrays under ${root.join(', ')}. In another terminal:\n`,
    );
    console.log(`  opyard call GaussianBlur in.zarr --sigma 2 --out out.zarr --queue ${queue}\n\nCtrl-C stops them.`);
    await Promise.race([stopped, children[0]![1]]);
  } finally {
    // The queue goes last, so that the workers can hand in what they have.
    for (const group of [children.slice(1), children.slice(0, 1)]) {
      for (const [child] of group) child.kill();
      await Promise.all(group.map(([, closed]) => closed));
    }
  }
}

/** `opyard trial` */
export default (program: Command) =>
  program
    .command('trial')
    .description('start a queue and two workers on this machine, to try them')
    .option('--root <place>', 'a folder or URL that tasks may touch; may be repeated (default: this folder)', collect)
    .option('--workers <count>', 'how many workers', Number, 2)
    .option('--port <number>', "the queue's port (default: a free one)", Number)
    .option('--device <type>', 'where the workers compute', 'cpu')
    .action(trial);
