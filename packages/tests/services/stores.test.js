import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { DTYPES, createRuntime } from 'opyard';
import { convert, createZarr, load, openZarr, save, toBytes } from 'opyard/io';
import { freePorts, programs, startS3, startValkey, startWorker, stopAll } from '../../../scripts/services.js';
import { contentOf, expected, pattern } from '../io/pattern.js';
import { STORES, unpack } from '../io/zarr-stores.js';
import { opyard, run } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const rt = await createRuntime({ devices: ['cpu'] });
let s3;
test.serial.after.always('stop S3', stopAll);
const folder = scratchFolder();
test.before('start S3', async () => {
  mkdirSync(join(folder, 's3'));
  s3 = await startS3(join(folder, 's3'), 'lab');
  Object.assign(process.env, s3.env);
});

const loaded = async (path, options) => contentOf(await load(rt, path, options));

test.serial('zarr-python reads what is written, and does not open what is unfinished', async (t) => {
  const cases = [
    ...DTYPES.filter((dtype) => dtype !== 'bfloat16').map((dtype) => [dtype, [3, 5], { chunks: [2, 2] }]),
    ...['zstd', 'blosc', 'gzip'].flatMap((compression) =>
      [
        [5, 7],
        [300, 300],
      ].map((shape) => ['int16', shape, { compression }]),
    ),
    ['float32', [2, 0], {}],
    ['float32', [], {}],
    ['float32', [], { over: 'scalar' }],
    ...['raw', 'dotted', 'v2-raw', 'shards'].map((over) => ['uint8', [2, 3], { chunks: [1, 2], over }]),
  ];
  const paths = cases.map(([, , { over }], i) => (over ? unpack(over, folder) : join(folder, `${i}.zarr`)));
  const tensors = cases.map(([dtype, shape]) => {
    const wide = dtype.startsWith('complex') ? 'complex128' : 'float64';
    return rt.tensor(Float64Array.from(pattern(dtype, shape)), { shape, dtype: wide }).cast(dtype);
  });
  for (const [i, [, , { chunks, compression }]] of cases.entries())
    await save(paths[i], tensors[i], { chunks, compression, overwrite: true });
  const draft = await createZarr(join(folder, 'unfinished.zarr'), { shape: [1], dtype: 'uint8' });
  await draft.writeChunk([0], Uint8Array.of(1));
  const program = `
import sys, numpy, zarr
for path in sys.argv[1:]:
    numpy.save(path + '.npy', zarr.open_array(path, mode='r')[...])`;
  const { stderr } = await run(join(programs(), 'python'), ['-c', program, ...paths, draft.location]);
  t.regex(stderr, /NotFoundError.*unfinished\.zarr/);
  for (const [i, [dtype, shape]] of cases.entries())
    t.deepEqual(await loaded(`${paths[i]}.npy`), expected(dtype, shape));
});

test("zarr-python's arrays load from S3, and a cut one does not", async (t) => {
  async function upload(name, as, change = (bytes) => bytes) {
    for (const [key, text] of Object.entries(STORES[name].files))
      await s3.put(`/${as}/${key}`, change(Buffer.from(text, 'base64'), key));
    return `s3://lab/${as}`;
  }
  for (const name of ['raw', 'shards', 'shards-raw', 'v2-fortran']) {
    t.deepEqual(await loaded(await upload(name, name)), expected(STORES[name].dtype, [3, 5, 7]));
  }
  t.deepEqual(await loaded(await upload('ome-0.4', 'image'), { level: 1 }), expected('uint8', [2, 2, 3]));
  const cut = await upload('raw', 'cut', (bytes, key) => (key === 'c/1/0/0' ? bytes.subarray(0, 4) : bytes));
  await t.throwsAsync((await openZarr(cut)).read([2, 2, 0], [1, 1, 4]), {
    code: 'BAD_FILE',
    message: /c\/1\/0\/0 is cut/,
  });
});

test('an array on S3 is written, resumed, replaced and removed', async (t) => {
  const [place, spec] = ["s3://lab/a b+c & (d's)/é.zarr", { shape: [3], dtype: 'uint8', chunks: [2], job: 'a' }];
  await (await createZarr(place, spec)).writeChunk([0], Uint8Array.of(1, 2));
  await t.throwsAsync(load(rt, place), { message: /unfinished/ });
  const draft = await createZarr(place, spec);
  t.deepEqual([await draft.hasChunk([0]), await draft.hasChunk([1])], [true, false]);
  await draft.writeChunk([1], Uint8Array.of(3));
  await draft.finish();
  t.deepEqual((await loaded(place)).values, [1, 2, 3]);

  const old = await openZarr(place);
  await t.throwsAsync(save(place, rt.tensor([7])), { message: /exists/ });
  await save(place, rt.tensor([7]), { overwrite: true, compression: 'zstd' });
  t.deepEqual((await loaded(place)).values, [7]);
  await t.throwsAsync(old.read([0], [1]), { message: /replaced/ });

  const dropped = await createZarr('s3://lab/dropped', spec);
  await dropped.writeChunk([1], Uint8Array.of(3));
  await dropped.remove();
  await t.throwsAsync(load(rt, 's3://lab/dropped'), { message: /No Zarr array/ });
});

test('more chunks than S3 lists at once go there and back', async (t) => {
  const x = rt.tensor(new Int16Array(1010).map((_, i) => i - 500));
  await save('s3://lab/many', x, { chunks: [1] });
  await convert('s3://lab/many', join(folder, 'many.npy'));
  t.true(readFileSync(join(folder, 'many.npy')).equals(await toBytes('npy', x)));
});

test('a wrong key and a missing bucket are named', async (t) => {
  const { stderr } = await opyard(['inspect', 's3://lab/raw'], {
    env: { ...process.env, AWS_SECRET_ACCESS_KEY: 'wrong' },
  });
  t.regex(stderr, /s3:\/\/lab\/raw: S3 answers 403, 'SignatureDoesNotMatch'\. Check AWS_ACCESS_KEY_ID/);
  await t.throwsAsync(load(rt, 's3://nothing/a.zarr'), { code: 'BAD_FILE', message: /NoSuchBucket/ });
});

test('a job on S3 runs over TLS, with the keys of a worker on gpu', async (t) => {
  const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) => join(folder, name));
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=queue -addext subjectAltName=IP:127.0.0.1';
  await run(join(programs(), 'openssl'), [...request.split(' '), '-keyout', key, '-out', certificate]);
  const [port] = await freePorts(1);
  const tls = ['--tls-port', port, '--tls-cert-file', certificate, '--tls-key-file', key, '--tls-auth-clients', 'no'];
  await startValkey(0, ...tls, '--requirepass', 'secret');
  const [queue, trusting] = [
    `rediss://127.0.0.1:${port}`,
    { NODE_EXTRA_CA_CERTS: certificate, OPYARD_QUEUE_PASSWORD: 'secret' },
  ];
  const x = rt.tensor(
    new Int32Array(24).map((_, i) => i * i),
    { shape: [4, 6] },
  );
  await Promise.all([
    startWorker(['--queue', queue, '--root', 's3://lab/job', '--device', 'gpu'], trusting),
    startWorker(['--queue', `${queue}/1`, '--root', 's3://lab/job'], { ...trusting, AWS_SECRET_ACCESS_KEY: 'wrong' }),
    save('s3://lab/job/in.zarr', x, { chunks: [2, 4] }),
  ]);
  const sum = (url, scratch, env = trusting) =>
    opyard(['call', 'Sum', 's3://lab/job/in.zarr', '--axis', '0', '--json', '--queue', url, '--scratch', scratch], {
      env: { ...process.env, ...env },
    });
  const [right, outside, keyless, untrusted] = await Promise.all([
    sum(queue, 's3://lab/job/scratch'),
    sum(queue, 's3://lab/jobs'),
    sum(`${queue}/1`, 's3://lab/job/other'),
    sum(queue, 's3://lab/job/never', {}),
  ]);
  t.deepEqual(JSON.parse(right.stdout)[0].data.map(Number), [504, 580, 664, 756, 856, 964], right.stderr);
  t.regex(outside.stderr, /s3:\/\/lab\/jobs\/.* is outside this worker's roots/);
  t.regex(keyless.stderr, /A task failed 3 times.*SignatureDoesNotMatch/);
  t.regex(untrusted.stderr, /cannot be reached: self.signed certificate/);
});
