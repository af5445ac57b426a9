import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { Queue, QueueEvents } from 'bullmq';
import { createRuntime } from 'opyard';
import { chunked, startWorker as startWorkerHere } from 'opyard/chunked';
import { load, save } from 'opyard/io';
import { freePorts, programs, start, startValkey, startWorker, stopAll } from '../../../scripts/services.js';
import { ROOT, opyard } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import faulty from './faulty.js';

const rt = await createRuntime({ devices: ['cpu'], plugins: [faulty] });
const [port, unused] = await freePorts(2);
const PASSWORD = 'p@ss/word';
const urlOf = (database) => `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/${database}`;
const PLUGIN = fileURLToPath(new URL('faulty.js', import.meta.url));

test.serial.after.always('stop the queue and its workers', stopAll);
const folder = scratchFolder();
const [root, outside] = [join(folder, 'data'), join(folder, 'data-of-others')];
const [numbers, doubled] = [1, 2].map((factor) => Array.from({ length: 120 }, (_, i) => factor * i));
const workerOn = (database, env) =>
  startWorker(['--queue', urlOf(database), '--root', root, '--plugin', PLUGIN, '--lease', '2'], env);
let valkey;
let made = 0;
const fresh = () => join(root, `out-${made++}.zarr`);
const valuesAt = async (path) => [...(await (await load(rt, path)).read())];

/** Doubles an array of 40 chunks on the workers of database 0, unless told otherwise. */
async function double(out, { input = join(root, 'numbers.zarr'), config, ...options } = {}) {
  const job = chunked(rt, { queue: urlOf(0), ...options });
  await job.call('Double', [await job.open(input)], config)[0].save(out);
  return valuesAt(out);
}

test.before('start a queue and two workers', async () => {
  for (const each of [root, outside]) mkdirSync(each);
  await save(join(root, 'numbers.zarr'), rt.tensor(Int32Array.from(numbers)), { chunks: [3] });
  valkey = await startValkey(port, '--requirepass', PASSWORD);
  await Promise.all([workerOn(0), workerOn(0)]);
});

test.serial('a queue that cannot be reached, or has no worker, is said at once and without its password', async (t) => {
  const out = fresh();
  const cases = [
    [
      `redis://:secret@127.0.0.1:${unused}`,
      'NO_DEVICE',
      /^The queue at redis:\/\/127.0.0.1:\d+ cannot be reached: .*ECONNREFUSED/,
    ],
    [`redis://:secret@127.0.0.1:${port}`, 'NO_DEVICE', /cannot be reached: WRONGPASS/],
    [`redis://127.0.0.1:${port}`, 'NO_DEVICE', /cannot be reached: NOAUTH/],
    [urlOf(99), 'NO_DEVICE', /cannot be reached: .*out of range/],
    [urlOf(5), 'NO_DEVICE', /has no worker. Start one: opyard worker --queue redis:\/\/127.0.0.1:\d+\/5 /],
    [`:secret@127.0.0.1:${port}`, 'BAD_ARGUMENT', /A queue is named by a URL/],
  ];
  for (const [queue, code, message] of cases) {
    t.notRegex((await t.throwsAsync(double(out, { queue }), { code, message })).message, /secret|p@ss|p%40ss/);
  }
  t.false(existsSync(out));
  await t.throwsAsync(startWorkerHere(rt, { queue: cases[0][0], roots: [root] }), { message: /cannot be reached/ });
  await t.throwsAsync(startWorkerHere(rt, { queue: urlOf(0), roots: [] }), { message: /needs roots/ });
  await t.throwsAsync(startWorkerHere(rt, { queue: urlOf(0), roots: [fresh()] }), { message: /is not a folder/ });
});

test.serial('workers give the results of calls in memory', async (t) => {
  const image = rt.tensor(
    new Float32Array(40 * 50).map((_, i) => (i * i * 7 + i * 37) % 251),
    { shape: [40, 50] },
  );
  await save(join(root, 'image.zarr'), image, { chunks: [16, 20] });
  function analyse(caller, x) {
    const [smooth] = caller.call('MedianFilter', [x], { radius: 1 });
    const [labels, count] = caller.call('Label', caller.call('Greater', [smooth, 140]));
    return [labels, count, caller.call('Sum', [labels], { axis: 0 })[0]];
  }
  const job = chunked(rt, { queue: urlOf(0) });
  const lazy = analyse(job, await job.open(join(root, 'image.zarr')));
  await t.throwsAsync(job.compute(lazy), { code: 'BAD_ARGUMENT', message: /--scratch/ });
  const out = [fresh(), fresh(), fresh()];
  await job.compute(lazy, { out });
  for (const [i, tensor] of analyse(rt, image).entries())
    t.deepEqual(await valuesAt(out[i]), [...(await tensor.read())]);
  t.deepEqual(readdirSync(out[0]), ['c', 'zarr.json']);
});

test.serial('a sum is shared among the workers, and its parts are gathered in one stage', async (t) => {
  const job = chunked(rt, { queue: urlOf(0), scratch: join(root, 'scratch') });
  const sum = job.call('Sum', [await job.open(join(root, 'numbers.zarr'))]);
  t.deepEqual(
    job.plan(sum).map(({ tasks }) => tasks),
    // A block folds at least eight elements, which is three of these chunks.
    [14, 1],
  );
  t.is(await (await sum[0].toTensor()).toArray(), 7140n);
});

test.serial('a task that keeps failing fails the job with its cause, and leaves no array', async (t) => {
  const out = fresh();
  const message = /^A task failed 3 times, last on \S+:\d+: Double\(int32.*61 is not welcome/;
  await t.throwsAsync(double(out, { config: { refuse: 61 } }), { code: 'KERNEL_FAILED', message });
  await t.throwsAsync(load(rt, out), { message: /unfinished/ });
});

test.serial('a worker touches nothing outside its roots, wherever a link lies', async (t) => {
  const copyTo = (path) => (cpSync(join(root, 'numbers.zarr'), path, { recursive: true }), path);
  const [theirs, linked, withLink] = [copyTo(join(outside, 'a.zarr')), fresh(), copyTo(fresh())];
  symlinkSync(theirs, linked);
  rmSync(join(withLink, 'c/7'));
  symlinkSync(join(theirs, 'c/7'), join(withLink, 'c/7'));
  // This job's folder of chunks is led elsewhere once the job has made its draft.
  const [diverted, trap] = [fresh(), join(outside, 'trap')];
  mkdirSync(trap);
  const divert = () => existsSync(join(diverted, 'c')) || symlinkSync(trap, join(diverted, 'c'));
  const refused = (pending, message) => t.throwsAsync(pending, { code: 'BAD_ARGUMENT', message });
  await Promise.all([
    refused(double(fresh(), { input: theirs }), /a\.zarr is outside this worker's roots/),
    refused(double(fresh(), { input: linked }), /\.zarr leads by a link outside/),
    refused(double(fresh(), { input: withLink }), /c\/7 leads by a link outside/),
    refused(double(join(outside, 'b.zarr')), /b\.zarr is outside/),
    refused(double(diverted, { onProgress: divert }), /c\/\d+ leads by a link outside/),
  ]);
  t.deepEqual([readdirSync(trap), readdirSync(join(outside, 'b.zarr'))], [[], ['.opyard-draft.json']]);

  const [inner, alias] = [copyTo(fresh()), fresh()];
  renameSync(join(inner, 'c'), join(root, 'moved'));
  symlinkSync('../moved', join(inner, 'c'));
  symlinkSync(inner, alias);
  t.deepEqual(await double(fresh(), { input: alias }), doubled);
});

test.serial('a worker refuses a Function that it lacks, a task beyond its memory, and another format', async (t) => {
  const plain = await createRuntime({ devices: ['cpu'], threads: 1 });
  const worker = await startWorkerHere(plain, { queue: urlOf(1), roots: [root], memory: '1MiB' });
  t.teardown(() => worker.close());
  const large = fresh();
  await save(large, rt.zeros([2 ** 18], { dtype: 'int32' }));
  const connection = { host: '127.0.0.1', port, password: PASSWORD, db: 1 };
  const [queue, events] = [
    new Queue('opyard', { connection }),
    new QueueEvents('opyard', { connection, lastEventId: '0' }),
  ];
  t.teardown(() => Promise.all([queue.close(), events.close()]));
  const sent = async (task) => (await queue.add('task', { task })).waitUntilFinished(events);
  await Promise.all([
    t.throwsAsync(double(fresh(), { queue: urlOf(1) }), { code: 'UNKNOWN_FUNCTION', message: /Double/ }),
    t.throwsAsync(double(fresh(), { queue: urlOf(1), input: large }), {
      code: 'LIMIT',
      message: /this worker has 1MiB/,
    }),
    t.throwsAsync(sent({ format: 99 }), { message: /tasks of format \d+, not 99/ }),
    t.throwsAsync(sent(null), { message: /tasks of format/ }),
  ]);
  t.is(worker.done, 0);
});

test.serial("a killed worker's tasks are redone, and a kernel that outlasts the lease is not", async (t) => {
  const [single, log] = [fresh(), join(folder, 'calls.txt')];
  await save(single, rt.tensor(Int32Array.of(21)));
  const held = double(fresh(), { input: single, config: { hold: 4000, log } });

  const doomed = await workerOn(2, { KILLED_AT: '5' });
  const pending = double(fresh(), { queue: urlOf(2) });
  t.is(await doomed.ended, 'SIGKILL');
  const heir = await workerOn(2);
  t.deepEqual(await pending, doubled);
  t.is(await heir.stop('SIGTERM'), 0);
  t.regex(heir.output, /has stopped, after [34]\d task/);

  t.deepEqual(await held, [42]);
  t.is(readFileSync(log, 'utf8'), '21\n');
});

test.serial('a job outlives a restart of its queue, and resumes if it has given up', async (t) => {
  const config = { hold: 10 };
  let restarted;
  const restart = async () => (await valkey.stop(), (valkey = await startValkey(port, '--requirepass', PASSWORD)));
  t.deepEqual(
    await double(fresh(), { config, onProgress: ({ done }) => done >= 5 && (restarted ??= restart()) }),
    doubled,
  );
  await restarted;

  const [out, reports] = [fresh(), []];
  const onProgress = ({ done }) => done === 5 && valkey.stop();
  await t.throwsAsync(double(out, { config, queueTimeout: 2, onProgress }), {
    code: 'NO_DEVICE',
    message: /has not answered for 2 s/,
  });
  await restart();
  // The other two may not have found the queue again yet.
  const worker = await startWorkerHere(rt, { queue: urlOf(0), roots: [root] });
  t.teardown(() => worker.close());
  t.deepEqual(await double(out, { config, onProgress: (report) => reports.push(report) }), doubled);
  t.true(reports.at(-1).resumed >= 5 && reports.at(-1).resumed < 40);
});

test.serial('one command starts a queue and two workers, and stops them', async (t) => {
  const args = [`${ROOT}dist/node/cli.js`, 'trial', '--plugin', PLUGIN];
  const trial = await start(process.execPath, args, /Ctrl-C/, { cwd: root, env: { ...process.env, PATH: programs() } });
  t.teardown(() => trial.stop('SIGTERM'));
  const [queue] = /redis:\S+/.exec(trial.output);
  const call = ['call', 'Double', 'numbers.zarr', '--out', 'twice.zarr', '--plugin', PLUGIN, '--queue', queue];
  t.like(await opyard(call, { cwd: root }), { status: 0 });
  t.deepEqual(await valuesAt(join(root, 'twice.zarr')), doubled);
  t.is(await trial.stop('SIGTERM'), 0);
  await t.throwsAsync(double(fresh(), { queue }), { message: /ECONNREFUSED/ });
});
