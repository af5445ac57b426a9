import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { DTYPES } from 'opyard';
import { fromBytes, inspect, load, save, toBytes } from 'opyard/io';
import { DEVICES, rt } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';
import { FILES, bytesOf, contentOf, expected } from './pattern.js';

/** What make-safetensors.py put in plain.safetensors. */
const PLAIN = {
  ...Object.fromEntries(
    DTYPES.filter((dtype) => !['complex128', 'bfloat16'].includes(dtype)).map((dtype) => [
      dtype,
      expected(dtype, [2, 3]),
    ]),
  ),
  scalar: expected('float16', []),
  empty: expected('float32', [0, 4]),
  ...Object.fromEntries(['größe "a":0', '10', '9'].map((name) => [name, expected('uint8', [5])])),
};

/** A file as the format's description has it. */
function fileOf(header, data = []) {
  const text = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, Buffer.from(data)]);
}
const entry = (dtype, shape, start, end) => ({ dtype, shape, data_offsets: [start, end] });

for (const device of DEVICES) {
  test(`a file of Python's safetensors loads on ${device}`, async (t) => {
    const tensors = await load(rt, new URL('plain.safetensors', FILES), { device });
    const found = await Promise.all(Object.entries(tensors).map(async ([name, each]) => [name, await contentOf(each)]));
    t.deepEqual(Object.fromEntries(found), PLAIN);
    t.is(tensors.scalar.device, device);
  });
}

test("tensors are written byte for byte as Python's safetensors writes them", async (t) => {
  const tensors = Object.entries(PLAIN).map(([name, { values, ...spec }]) => [name, rt.tensor(values, spec)]);
  const bytes = await toBytes('safetensors', Object.fromEntries(tensors), { metadata: { format: 'pt' } });
  t.deepEqual(Buffer.from(bytes), bytesOf('plain.safetensors'));
});

test('BF16 loads as bfloat16, and is written back byte for byte', async (t) => {
  const { w } = await fromBytes(rt, bytesOf('bf16.safetensors'), 'safetensors');
  t.deepEqual(await w.read(), Float32Array.of(1.5, -3.140625, 2 ** 100, -Infinity, 2 ** -133));
  t.is(w.dtype, 'bfloat16');
  t.deepEqual(Buffer.from(await toBytes('safetensors', { w })), bytesOf('bf16.safetensors'));
});

test('a saved view is outlined, and loads by a name that holds a colon', async (t) => {
  const path = join(scratchFolder(t), 'w.SafeTensors');
  await save(path, { 'a:0': rt.tensor([1, 2, 3, 4], { shape: [2, 2] }).T }, { metadata: { step: '7' } });
  t.deepEqual(await inspect(path), [{ name: 'a:0', dtype: 'float32', shape: [2, 2], metadata: { step: '7' } }]);
  t.deepEqual((await (await load(rt, `${path}:a:0`)).toArray()).flat(), [1, 3, 2, 4]);
  await t.throwsAsync(load(rt, `${path}:a:1`), { code: 'BAD_FILE', message: /no array named 'a:1'.*'a:0'/ });
});

test('one tensor is read from the end of a file of 256 GiB', async (t) => {
  const [path, size] = [join(scratchFolder(t), 'large.safetensors'), 2 ** 38];
  const head = fileOf({ large: entry('U8', [size], 0, size), small: entry('I16', [2], size, size + 4) });
  // What is never written takes no room on the disk.
  const file = openSync(path, 'w');
  writeSync(file, head);
  writeSync(file, Uint8Array.of(1, 2, 255, 255), 0, 4, head.length + size);
  closeSync(file);
  t.deepEqual(await (await load(rt, `${path}:small`)).toArray(), [513, -1]);
  t.like(await inspect(path), [{ shape: [size] }, { shape: [2] }]);
  await t.throwsAsync(load(rt, path), { code: 'LIMIT', message: /2 GiB/ });
});

test('a tensor loads beside one of an unknown dtype, unaligned and under any name', async (t) => {
  const bytes = fileOf({ w: entry('F8_E4M3', [1], 0, 1), ['__proto__']: entry('U16', [1], 1, 3) }, [9, 1, 1]);
  t.deepEqual(await (await fromBytes(rt, bytes, 'safetensors:__proto__')).toArray(), [257]);
  await t.throwsAsync(fromBytes(rt, bytes, 'safetensors'), {
    code: 'BAD_FILE',
    message: /'w' has the dtype 'F8_E4M3'/,
  });
});

test('a bad file is refused with its cause', async (t) => {
  const a = entry('U8', [2], 0, 2);
  for (const [bytes, message] of [
    [Buffer.alloc(0), /empty/],
    [Buffer.from('version https://git-lfs.github.com/spec/v1\n'), /Git LFS pointer/],
    [Buffer.from('<!doctype html>'), /does not start as a .safetensors file/],
    [fileOf({ a }).subarray(0, 5), /truncated inside its header/],
    [fileOf({ a }).subarray(0, 20), /truncated inside its header/],
    [fileOf('{"a":'), /not JSON/],
    [fileOf('[]'), /not a JSON object/],
    [fileOf({ __metadata__: { step: 7 } }), /not a record of strings/],
    [fileOf({ a: null }), /'a' needs a dtype/],
    [fileOf({ a: entry('U8', [-1, -2], 0, 2) }, [1, 2]), /'a' needs a dtype, a shape/],
    [fileOf({ a: entry('F8_E5M2', [2], 2, 0) }), /ends before it starts/],
    [fileOf({ a: entry('F32', [2 ** 40], 0, 2) }, [1, 2]), /'a' is F32\[1099511627776\], but has 2 bytes/],
    [fileOf({ a }, [1]), /truncated: it has \d+ bytes of \d+/],
    [fileOf({ a }, [1, 2, 3, 4]), /2 bytes after its last array/],
    [fileOf({ a, b: entry('U8', [2], 1, 3) }, [1, 2, 3]), /'b' overlaps/],
    [fileOf({ a, b: entry('U8', [1], 3, 4) }, [1, 2, 3, 4]), /'b' comes after a gap/],
  ])
    await t.throwsAsync(fromBytes(rt, bytes, 'w.safetensors'), { code: 'BAD_FILE', message });
});

test('what the format cannot hold is not saved', async (t) => {
  const x = rt.tensor([1]);
  for (const [tensors, options, message] of [
    [{ z: rt.zeros([1], { dtype: 'complex128' }) }, {}, /'z' is complex128/],
    [{ __metadata__: x }, {}, /cannot be named/],
    [{ x }, { metadata: { step: 7 } }, /options.metadata.step/],
  ])
    await t.throwsAsync(toBytes('safetensors', tensors, options), { code: 'BAD_ARGUMENT', message });
});
