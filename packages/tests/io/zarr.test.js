import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, readdirSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { DTYPES, createRuntime } from 'opyard';
import { convert, createZarr, inspect, load, openZarr, save, toBytes } from 'opyard/io';
import { scratchFolder } from '../support/scratch.js';
import { FILES, PATTERNS, contentOf, expected, pattern } from './pattern.js';
import { STORES, unpack } from './zarr-stores.js';

const rt = await createRuntime({ devices: ['cpu'] });
const folder = scratchFolder();
let made = 0;
const fresh = (extension = 'zarr') => join(folder, `new-${made++}.${extension}`);
const loaded = async (path, options) => contentOf(await load(rt, path, options));
const tensorOf = (dtype, shape) => {
  const wide = dtype.startsWith('complex') ? 'complex128' : 'float64';
  return rt.tensor(Float64Array.from(pattern(dtype, shape)), { shape, dtype: wide }).cast(dtype);
};
const refuses = (t, pending, code, message) => t.throwsAsync(pending, { code, message });

test("zarr-python's arrays load, in each dtype, version and codec", async (t) => {
  for (const [name, { dtype, shape }] of Object.entries(STORES).filter(([, store]) => store.dtype)) {
    t.deepEqual(await loaded(unpack(name, folder)), expected(dtype, shape), name);
  }
});

test('any box can be read, into shared memory too', async (t) => {
  const all = pattern('uint16', [3, 5, 7]);
  const spans = (length) => [
    [0, length],
    [1, 1],
    [1, length - 1],
    [2, 0],
  ];
  for (const name of ['raw', 'zstd', 'transposed', 'shards', 'shards-raw']) {
    const array = await openZarr(unpack(name, folder), { cache: 100 });
    const boxes = spans(3).flatMap((z) => spans(5).flatMap((y) => spans(7).map((x) => [z, y, x])));
    const check = async (box) => {
      const inBox = (_, i) =>
        [Math.floor(i / 35), Math.floor(i / 7) % 5, i % 7].every(
          (at, axis) => at >= box[axis][0] && at < box[axis][0] + box[axis][1],
        );
      const [wanted, cells] = [all.filter(inBox), new Uint16Array(new SharedArrayBuffer(212)).fill(1)];
      await array.read(
        box.map(([start]) => start),
        box.map(([, length]) => length),
        new Uint8Array(cells.buffer),
      );
      t.is(cells.join(), [...wanted, ...Array(106 - wanted.length).fill(1)].join(), `${name} ${box}`);
    };
    await Promise.all(boxes.map(check));
    await refuses(t, array.read([0, 0, 1], [1, 1, 7]), 'OUT_OF_RANGE', /does not lie in uint16\[3,5,7\]/);
  }
});

test('a chunk that is not stored holds the fill value, exactly', async (t) => {
  const last = async (name, count = 1) => [...(await (await load(rt, unpack(name, folder))).read())].slice(-count);
  t.deepEqual(await last('fill-int64'), [-(2n ** 62n) - 1n]);
  t.deepEqual(await last('fill-uint64'), [2n ** 64n - 1n]);
  t.deepEqual(await last('fill-float16'), [-Infinity]);
  t.deepEqual(await last('fill-complex', 2), [NaN, 1.5]);
  t.deepEqual(await last('fill-shards', 6), [1, 2, 9, 9, 9, 9]);
});

test('an OME-Zarr image gives a level, with its axes and pixel sizes', async (t) => {
  for (const path of ['ome-0.4', 'ome-0.5'].map((name) => unpack(name, folder))) {
    t.deepEqual(await loaded(path), expected('uint8', [2, 4, 6]));
    t.deepEqual(await loaded(path, { level: 1 }), expected('uint8', [2, 2, 3]));
    t.deepEqual(await loaded(`${path}/s1`), expected('uint8', [2, 2, 3]));
    const pixelSizes = { Y: { size: 1, unit: 'micrometer' }, X: { size: 0.5, unit: 'micrometer' } };
    const outline = { dtype: 'uint8', shape: [2, 2, 3], chunks: [1, 4, 4], levels: 2, axes: 'CYX', pixelSizes };
    t.deepEqual(await inspect(path, { level: 1 }), [outline]);
    await refuses(t, load(rt, path, { level: 2 }), 'BAD_FILE', /its levels are 0 to 1/);
    await refuses(t, save(path, rt.zeros([1]), { overwrite: true }), 'BAD_ARGUMENT', /is a group/);
  }
});

const firstChunk = (name) => Object.keys(STORES[name].files).find((key) => !/zarr|zattrs/.test(key));

test('a cut chunk is BAD_FILE in every codec, never zeros', async (t) => {
  const names = Object.keys(STORES).filter((name) => /raw|zstd|gzip|blosc|crc|lz4|shards$|v2-f/.test(name));
  for (const name of names) {
    for (const keep of [() => 0, (size) => size >> 1, (size) => size - 1]) {
      const path = unpack(name, folder);
      const chunk = join(path, firstChunk(name));
      truncateSync(chunk, keep(readFileSync(chunk).length));
      await refuses(t, load(rt, path), 'BAD_FILE', /\.zarr: .*(chunk|shard) .* cut or damaged/);
    }
  }
});

test('a changed byte is BAD_FILE where there is a checksum', async (t) => {
  for (const [name, at] of Object.entries({ crc32c: 5, 'zstd-crc32c': 20, zstd: 20, gzip: 20, shards: -10 })) {
    const path = unpack(name, folder);
    const bytes = readFileSync(join(path, firstChunk(name)));
    bytes[at < 0 ? bytes.length + at : at] ^= 4;
    writeFileSync(join(path, firstChunk(name)), bytes);
    await refuses(t, load(rt, path), 'BAD_FILE', /damaged/);
  }
});

test('what cannot be read is refused by name', async (t) => {
  await refuses(t, load(rt, unpack('bz2', folder)), 'BAD_FILE', /codec 'bz2' is not read/);
  await refuses(t, load(rt, unpack('text', folder)), 'BAD_FILE', /dtype 'string'/);
  await refuses(t, load(rt, fresh()), 'BAD_FILE', /No Zarr array is there/);
  await refuses(t, load(rt, unpack('raw', folder), { level: 1 }), 'BAD_ARGUMENT', /not an OME-Zarr image/);
  await refuses(t, toBytes('zarr', rt.zeros([1])), 'BAD_ARGUMENT', /a folder of files/);
  const edits = [
    [(text) => text.slice(0, -9), 'BAD_FILE', /zarr.json is damaged/],
    [(text) => text.replace('"regular"', '"rectilinear"'), 'BAD_FILE', /chunk_grid/],
    [(text) => text.replace(/"fill_value": 0/, '"fill_value": 70000'), 'BAD_FILE', /is no uint16/],
    [(text) => text.replace(/("chunk_shape": \[\s*)2/, '$12000000000'), 'LIMIT', /at most 512 MiB/],
    [(text) => text.replace(/("shape": \[\s*)3/, '$13000000000'), 'LIMIT', /opyard\/chunked/],
  ];
  for (const [edit, code, message] of edits) {
    const path = unpack('raw', folder);
    writeFileSync(`${path}/zarr.json`, edit(readFileSync(`${path}/zarr.json`, 'utf8')));
    await refuses(t, load(rt, path), code, message);
  }
});

test('HTTP is read by ranges or without, a busy server is asked again, and a refusal is no fill value', async (t) => {
  let busy = 1;
  const server = createServer(({ url, headers }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
    const [mode, path] = [searchParams.get('mode'), join(folder, pathname)];
    if (busy-- > 0) return response.writeHead(503).end();
    if (mode === 'secret' && pathname.includes('/c/')) return response.writeHead(403).end();
    if (!existsSync(path)) return response.writeHead(404).end();
    const [bytes, [, from, to] = []] = [readFileSync(path), /(\d*)-(\d+)/.exec(headers.range) ?? []];
    if (mode === 'ranges') response.setHeader('etag', `"${bytes.toString('hex').slice(0, 200)}"`);
    if (mode === 'whole' || !to) return response.end(bytes);
    const part = from ? bytes.subarray(Number(from), Number(to) + 1) : bytes.subarray(-Number(to));
    response.writeHead(206, { 'content-range': `bytes ${from}-${to}/${bytes.length}` }).end(part);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close());
  const urlOf = (name, mode) =>
    `http://127.0.0.1:${server.address().port}${unpack(name, folder).slice(folder.length)}?mode=${mode}`;
  for (const name of ['raw', 'shards', 'shards-raw', 'v2-nested']) {
    for (const mode of ['ranges', 'whole']) t.deepEqual(await loaded(urlOf(name, mode)), expected('uint16', [3, 5, 7]));
  }
  t.deepEqual((await loaded(urlOf('fill-shards', 'ranges'))).values, [1, 2, 9, 9, 9, 9]);
  const [versioned, unversioned] = [await openZarr(urlOf('raw', 'ranges')), await openZarr(urlOf('raw', 'whole'))];
  const print = await versioned.fingerprint();
  t.is(await versioned.fingerprint(), print);
  writeFileSync(join(folder, new URL(versioned.location).pathname, 'c/1/1/1'), new Uint8Array(48));
  t.not(await versioned.fingerprint(), print);
  t.not(await unversioned.fingerprint(), await unversioned.fingerprint());
  await refuses(t, load(rt, urlOf('raw', 'secret')), 'BAD_FILE', /\.zarr: c\/.* answers 403/);
  await refuses(t, save(urlOf('raw', 'ranges'), rt.zeros([1])), 'BAD_ARGUMENT', /HTTP is only read/);
});

test('a saved array has the files that zarr-python writes, and loads in each dtype and compression', async (t) => {
  const path = fresh();
  await save(path, tensorOf('uint16', [3, 5, 7]), { chunks: [2, 3, 4] });
  for (const [key, text] of Object.entries(STORES.raw.files)) {
    const [ours, theirs] = [readFileSync(join(path, key)), Buffer.from(text, 'base64')];
    if (key === 'zarr.json') t.deepEqual({ storage_transformers: [], ...JSON.parse(ours) }, JSON.parse(theirs));
    else t.deepEqual(ours, theirs);
  }
  t.deepEqual(readdirSync(path), ['c', 'zarr.json']);
  const cases = [
    ...DTYPES.map((dtype) => [dtype, [3, 5], { chunks: [2, 2] }]),
    ...['zstd', 'blosc', 'gzip'].flatMap((compression) =>
      [
        [5, 7],
        [300, 300],
      ].map((shape) => ['int16', shape, { compression }]),
    ),
    ['float32', [], {}],
    ['float32', [2, 0], {}],
  ];
  for (const [dtype, shape, options] of cases) {
    await save(path, tensorOf(dtype, shape), { ...options, overwrite: true });
    t.deepEqual(await loaded(path), expected(dtype, shape));
  }
});

test('an unfinished array is not taken for a whole one, and only its own job resumes it', async (t) => {
  const [path, spec] = [fresh(), { shape: [5], dtype: 'uint8', chunks: [2], job: 'a' }];
  const first = await createZarr(path, spec);
  await first.writeChunk([0], Uint8Array.of(1, 2));
  t.false(existsSync(`${path}/zarr.json`));
  await refuses(t, load(rt, path), 'BAD_FILE', /unfinished/);
  await refuses(t, first.read([0], [3]), 'BAD_FILE', /chunk c\/1 has not been written/);
  await refuses(t, first.finish(), 'BAD_FILE', /chunk c\/1 has not been written/);
  await refuses(t, first.writeChunk([2], Uint8Array.of(1, 2)), 'SHAPE_MISMATCH', /takes uint8\[1\]/);
  await refuses(t, first.writeChunk([3], Uint8Array.of(1)), 'OUT_OF_RANGE', /no chunk \[3\]/);
  t.true(await (await createZarr(path, spec)).hasChunk([0]));

  const other = await createZarr(path, { ...spec, job: 'b' });
  t.false(await other.hasChunk([0]));
  await refuses(t, first.writeChunk([1], Uint8Array.of(3, 4)), 'BAD_FILE', /another job has taken it/);
  await first.remove();
  for (const [index, values] of [[9, 8], [7, 6], [5]].entries())
    await other.writeChunk([index], Uint8Array.from(values));
  await other.finish();
  t.deepEqual((await loaded(path)).values, [9, 8, 7, 6, 5]);
});

test('an array is replaced only when asked, and is whole until the new one is', async (t) => {
  for (const name of ['raw', 'dotted', 'v2-raw', 'v2-nested', 'shards']) {
    const [path, spec] = [
      unpack(name, folder),
      { shape: [1, 1, 2], dtype: 'uint8', chunks: [1, 1, 1], overwrite: true },
    ];
    writeFileSync(`${path}/notes.txt`, 'mine');
    if (name === 'raw') mkdirSync(`${path}/2024`);
    const [before, opened] = [readdirSync(path), await openZarr(path)];
    const print = await opened.fingerprint();
    await refuses(t, save(path, rt.zeros([1])), 'BAD_ARGUMENT', /exists.*--overwrite/);
    const failed = await createZarr(path, spec);
    await failed.writeChunk([0, 0, 0], Uint8Array.of(1));
    t.deepEqual(await loaded(path), expected('uint16', [3, 5, 7]));
    t.is(await opened.fingerprint(), print);
    await failed.remove();
    t.deepEqual(readdirSync(path), before);

    await save(path, rt.tensor([[[4, 5]]]), { chunks: [1, 1, 2], overwrite: true });
    t.deepEqual((await loaded(path)).values, [4, 5]);
    t.is(
      readdirSync(path).join(),
      `${name === 'raw' ? '2024,' : ''}${['raw', 'shards'].includes(name) ? 'c.0.0.0' : 'c'},notes.txt,zarr.json`,
    );
    t.not(await opened.fingerprint(), print);
    await refuses(t, opened.read([0, 0, 0], [1, 1, 1]), 'BAD_FILE', /replaced or removed/);
  }
  const other = fresh();
  mkdirSync(`${other}/2024`, { recursive: true });
  await refuses(t, save(other, rt.zeros([1]), { overwrite: true }), 'BAD_ARGUMENT', /no Zarr array/);
  t.deepEqual(readdirSync(other), ['2024']);
});

test("an array is not replaced where its group's readers would then lose it", async (t) => {
  const group = { zarr_format: 3, node_type: 'group' };
  const listing = (path) => ({ ...group, consolidated_metadata: { kind: 'inline', metadata: { [path]: {} } } });
  const cases = [
    [{ 'inner/.zgroup': { zarr_format: 2 } }, /group of version 2/],
    [{ 'zarr.json': listing('inner/a'), 'inner/zarr.json': group }, /consolidated metadata/],
    [{ 'zarr.json': listing('other'), 'inner/zarr.json': { ...group, consolidated_metadata: null } }],
  ];
  for (const [files, refusal] of cases) {
    const root = fresh();
    await save(`${root}/inner/a`, rt.tensor([1, 2]));
    for (const [name, json] of Object.entries(files)) writeFileSync(join(root, name), JSON.stringify(json));
    const replacing = save(`${root}/inner/a`, rt.tensor([3]), { overwrite: true });
    await (refusal ? refuses(t, replacing, 'BAD_ARGUMENT', refusal) : replacing);
    t.deepEqual((await loaded(`${root}/inner/a`)).values, refusal ? [1, 2] : [3]);
  }
});

test('large chunks are encoded from shared memory and decoded into it, and a cut one is BAD_FILE', async (t) => {
  // The second chunk is all zeros, and the third is cut by the edge.
  const [length, chunk] = [5 * 2 ** 16, 2 ** 17];
  const { buffer } = new WebAssembly.Memory({ initial: 2 ** 16, maximum: 2 ** 16, shared: true });
  const [source, target] = [2 ** 31 + 8, 2 ** 32 - length].map((start) => new Uint8Array(buffer, start, length));
  const values = new Uint8Array(length).map((_, i) => (i >> 17 === 1 ? 0 : (i * i) % 251));
  source.set(values);
  for (const compression of ['zstd', 'blosc', 'gzip']) {
    const draft = await createZarr(fresh(), { shape: [length], dtype: 'uint8', chunks: [chunk], compression });
    for (const i of [0, 1, 2]) await draft.writeChunk([i], source.subarray(i * chunk, (i + 1) * chunk));
    await draft.finish();
    const array = await openZarr(draft.location);
    await array.read([0], [length], target.fill(7));
    t.deepEqual([Buffer.compare(source, values), Buffer.compare(target, values)], [0, 0], compression);
    const file = `${draft.location}/c/0`;
    truncateSync(file, readFileSync(file).length - 1);
    await refuses(t, array.read([0], [length], target), 'BAD_FILE', /c\/0 is cut or damaged/);
  }
});

test('a conversion keeps no chunk of another array whose files have the same sizes and times', async (t) => {
  const [first, second, target] = [fresh(), fresh(), fresh()];
  for (const [i, path] of [first, second].entries()) {
    await save(path, rt.tensor(new Uint8Array(400).fill(i)), { chunks: [100] });
    for (const name of readdirSync(`${path}/c`)) utimesSync(`${path}/c/${name}`, 1e9, 1e9);
  }
  const stop = () => {
    throw new Error('stopped');
  };
  await t.throwsAsync(convert(first, target, { memory: 1300, onProgress: stop }), { message: /stopped/ });
  await convert(second, target, { memory: 1300 });
  t.deepEqual((await loaded(target)).values, Array(400).fill(1));
});

test('every TIFF and .npy converts to Zarr with its values', async (t) => {
  for (const name of PATTERNS.filter((each) => /\.(tif|npy|png)$/.test(each))) {
    const [[, dtype, lengths], path] = [name.split('.'), fresh()];
    const shape = lengths ? lengths.split('x').map(Number) : [];
    await convert(fileURLToPath(new URL(name, FILES)), path, {
      chunks: shape.map((length) => Math.ceil(length / 2) || 1),
    });
    t.deepEqual(await loaded(path), expected(dtype, shape), name);
  }
});

test('a stack goes through Zarr, TIFF and .npy in bands, within its memory', async (t) => {
  const [shape, memory] = [[5, 330, 410], 1_200_000];
  const stack = rt.tensor(
    new Uint16Array(5 * 330 * 410).map((_, i) => i * 7 + (i >> 9)),
    { shape },
  );
  const bytes = Buffer.from(await toBytes('npy', stack));
  let path = fresh('tif');
  await save(path, stack);
  const chunks = [3, 50, 64];
  const steps = [
    ['npy'],
    ['zarr', { chunks }],
    ['tif', { compression: 'deflate' }],
    ['zarr', { chunks, compression: 'gzip' }],
    ['zarr', { chunks: [5, 40, 40] }],
    ['tif'],
    ['npy'],
  ];
  for (const [extension, options] of steps) {
    const [next, reports] = [fresh(extension), []];
    await convert(path, next, { ...options, memory, onProgress: (report) => reports.push(report) });
    t.true(reports.length > 1);
    t.deepEqual(reports.at(-1), { done: 1_353_000, resumed: 0, total: 1_353_000 });
    t.true(
      bytes.equals(await toBytes('npy', await load(rt, (path = next)))),
      `${extension} ${JSON.stringify(options)}`,
    );
  }
  await refuses(t, convert(path, path), 'BAD_ARGUMENT', /exists.*--overwrite/);
  const refused = fresh();
  await refuses(t, convert(path, refused, { memory }), 'LIMIT', /needs \d+ MiB of memory/);
  t.false(existsSync(refused));
});

test('a conversion that fails keeps the old output, and one to Zarr resumes', async (t) => {
  const [source, target, copy] = [fresh('npy'), fresh(), fresh('npy')];
  await save(source, tensorOf('int32', [40, 100]));
  const options = { chunks: [10, 100], memory: 37_000 };
  const stop = () => {
    throw new Error('stopped');
  };
  await t.throwsAsync(convert(source, target, { ...options, onProgress: stop }), {
    code: 'BAD_ARGUMENT',
    message: 'onProgress: stopped',
  });
  t.deepEqual(readdirSync(`${target}/c`), ['0']);
  writeFileSync(`${target}/c/0/0`, new Uint8Array(4000));
  await convert(source, target, options);
  t.deepEqual((await loaded(target)).values, pattern('int32', [40, 100]).fill(0, 0, 1000));

  writeFileSync(copy, 'old');
  writeFileSync(`${target}/c/3/0`, 'cut');
  await refuses(t, convert(target, copy, { overwrite: true }), 'BAD_FILE', /\.zarr: Its chunk c\/3\/0 is cut/);
  t.is(readFileSync(copy, 'utf8'), 'old');
});
