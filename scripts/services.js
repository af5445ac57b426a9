// Starts real servers on 127.0.0.1, for the tests and the benchmark. They are fetched from conda-forge into .adapters.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { installFromConda } from './conda.js';

const PACKAGES = ['valkey-server=9', 'seaweedfs=4.18', 'zarr=3'];

/** The folder of the programs: the one that OPYARD_SERVICES names, or else one that is fetched if it is not there. */
export function programs() {
  if (process.env.OPYARD_SERVICES) return process.env.OPYARD_SERVICES;
  const folder = fileURLToPath(new URL('../.adapters/services', import.meta.url));
  if (!existsSync(join(folder, '.complete'))) {
    rmSync(folder, { recursive: true, force: true });
    installFromConda(folder, ['--no-pyc', ...PACKAGES]);
    writeFileSync(join(folder, '.complete'), '');
  }
  return join(folder, 'bin');
}

/** Ports that nothing listens on. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** Kills all that was started here, and waits for it to end. */
export const stopAll = () => Promise.all([...running].map((child) => (child.kill('SIGKILL'), once(child, 'close'))));

/** Starts a program, and waits until it prints `ready`. It ends with this process at the latest. */
export async function start(program, args, ready, options) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  running.add(child);
  const ended = once(child, 'close').then(([status, signal]) => (running.delete(child), status ?? signal));
  const stop = (signal = 'SIGKILL') => (child.kill(signal), ended);
  const started = { output: '', ended, stop };
  await new Promise((resolve, reject) => {
    const hear = (text) => ready.test((started.output += text)) && resolve();
    for (const stream of [child.stdout, child.stderr]) stream.on('data', hear);
    ended.then(() => reject(new Error(`${program} ended:\n${started.output}`)), reject);
  });
  return started;
}

/** A Valkey that keeps nothing on disk. */
export function startValkey(port, ...settings) {
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--maxmemory-policy', 'noeviction', ...settings];
  return start(join(programs(), 'valkey-server'), args.map(String), /Ready to accept/);
}

const CLI = fileURLToPath(new URL('../dist/node/cli.js', import.meta.url));

/** `opyard worker`, on one thread. */
export const startWorker = (args, env) =>
  start(process.execPath, [CLI, 'worker', '--threads', '1', ...args], /is ready/, { env: { ...process.env, ...env } });

const PARTS = ['s3', 'master', 'volume', 'filer'];

/** SeaweedFS's S3 with one bucket, and the variables that lead to it. */
export async function startS3(folder, bucket) {
  const [accessKey, secretKey, config] = ['tester', 'not-a-secret', join(folder, 's3.json')];
  const identity = {
    name: 'tester',
    credentials: [{ accessKey, secretKey }],
    actions: ['Admin', 'Read', 'List', 'Write'],
  };
  writeFileSync(config, JSON.stringify({ identities: [identity] }));
  const ports = await freePorts(8);
  const places = PARTS.flatMap((part, i) => [`-${part}.port=${ports[i]}`, `-${part}.port.grpc=${ports[4 + i]}`]);
  const settings =
    '-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64 -master.raftHashicorp -s3 -s3.port.iceberg=0';
  const args = ['server', `-dir=${folder}`, `-s3.config=${config}`, ...settings.split(' '), ...places];
  const server = await start(join(programs(), 'weed'), args, /Start Seaweed S3 API Server/, { cwd: folder });
  // It has a socket in /tmp for most of its ports, and leaves them there.
  const sockets = PARTS.flatMap((part, i) => [`${part}-${ports[i]}`, `${part}-grpc-${ports[4 + i]}`]);
  server.ended.then(() => sockets.forEach((name) => rmSync(`/tmp/seaweedfs-${name}.sock`, { force: true })));

  const { AwsClient } = await import('aws4fetch');
  const client = new AwsClient({
    accessKeyId: accessKey,
    secretAccessKey: secretKey,
    service: 's3',
    region: 'us-east-1',
  });
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const put = (path, body) => client.fetch(`${endpoint}/${bucket}${path}`, { method: 'PUT', body });
  // It says that it has started before it listens.
  for (let tries = 0; !(await put('').catch(() => undefined))?.ok; tries++) {
    if (tries === 300) throw new Error(`SeaweedFS made no bucket:\n${server.output}`);
    await setTimeout(100);
  }
  const env = {
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: secretKey,
    AWS_SESSION_TOKEN: '',
  };
  return { env, put };
}
