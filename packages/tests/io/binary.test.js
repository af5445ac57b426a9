import test from 'ava';
import { fromBytes, load, toBytes } from 'opyard/io';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { FILES, NAMES, PATTERNS, bytesOf, contentOf, expected, pattern } from './pattern.js';

const make = (dtype, shape, device) => rt.tensor(pattern(dtype, shape), { dtype, shape, device });

for (const device of DEVICES) {
  for (const name of PATTERNS) {
    const [what, dtype, lengths, extension] = name.split('.');
    const shape = lengths ? lengths.split('x').map(Number) : [];

    test(`${name} loads on ${device}`, async (t) => {
      const tensor = await load(rt, new URL(name, FILES), { device });
      t.is(tensor.device, device);
      t.deepEqual(await contentOf(tensor), expected(dtype, shape));
    });

    if (what === 'plain' && extension === 'npy') {
      test(`${name} is written byte for byte as NumPy writes it on ${device}`, async (t) => {
        t.deepEqual(Buffer.from(await toBytes('npy', make(dtype, shape, device))), bytesOf(name));
      });
    }
  }

  test(`every float16 bit pattern survives .npy on ${device}`, async (t) => {
    const bits = Uint16Array.from({ length: 65536 }, (_, i) => i);
    const bytes = await toBytes('npy', rt.tensor(bits, { device }).view({ dtype: 'float16' }));
    const back = await fromBytes(rt, bytes, 'npy', { device });
    t.deepEqual(await back.view({ dtype: 'uint16' }).read(), bits);
  });

  test(`a view is saved as its elements on ${device}`, async (t) => {
    const x = rt.tensor([1, 2, 3, 4, 5, 6], { dtype: 'float16', shape: [2, 3], device });
    const back = async (view) => (await fromBytes(rt, await toBytes('npy', view), 'npy')).toArray();
    t.deepEqual((await back(x.T)).flat(), [1, 4, 2, 5, 3, 6]);
    t.deepEqual(await back(x.slice(1)), [4, 5, 6]);
  });
}

for (const name of ['stored.npz', 'deflated.npz', 'zip64.npz']) {
  test(`${name} gives a record, or one array by name`, async (t) => {
    const { a, größe, ...rest } = await load(rt, new URL(name, FILES));
    t.deepEqual(await contentOf(a), expected('float32', [3, 4]));
    t.deepEqual(await contentOf(größe), expected('int64', [2]));
    t.deepEqual(rest, {});
    t.deepEqual(await contentOf(await fromBytes(rt, bytesOf(name), `${name}:größe`)), expected('int64', [2]));
    await t.throwsAsync(fromBytes(rt, bytesOf(name), `${name}:nothing`), { code: 'BAD_FILE', message: /'a', 'größe'/ });
  });
}

for (const name of NAMES.filter((each) => NAMES.includes(`${each}.npy`))) {
  test(`${name} loads as Python reads it`, async (t) => {
    const [tensor, wanted] = [await load(rt, new URL(name, FILES)), await load(rt, new URL(`${name}.npy`, FILES))];
    t.deepEqual(await contentOf(tensor), await contentOf(wanted));
  });
}

for (const [name, message, dtype, shape] of [
  ['cut-out.tif', /has 6 pages, but 1/, 'uint16', [5, 7]],
  ['too-few.tif', /has 6 pages, but 2/, 'uint16', [2, 5, 7]],
  ['aborted.ome.tif', /has 6 pages, but 3/, 'uint8', [3, 5, 7]],
  ['animated.png', /2 images/, 'uint8', [5, 3]],
  ['appended.npy', /several arrays/, 'uint8', [5, 3]],
]) {
  test(`${name} holds more than is read, so it loads only with partial`, async (t) => {
    const error = await t.throwsAsync(load(rt, new URL(name, FILES)), { code: 'BAD_FILE', message });
    t.regex(error.message, /--partial/);
    t.deepEqual(await contentOf(await load(rt, new URL(name, FILES), { partial: true })), expected(dtype, shape));
  });
}

test('an OME-TIFF loads as its pages, or along its own axes', async (t) => {
  const read = async (name, axes) => contentOf(await load(rt, new URL(`${name}.ome.tif`, FILES), { axes }));
  t.deepEqual(await read('cells'), expected('uint8', [6, 5, 7]));
  t.deepEqual(await read('cells', true), expected('uint8', [2, 3, 5, 7]));
  t.deepEqual(await read('shuffled', true), expected('uint8', [2, 3, 5, 7]));
  t.deepEqual(await read('positions', true), expected('uint8', [2, 2, 5, 7, 3]));
  t.like(await read('part'), { shape: [6, 5, 7] });
  await t.throwsAsync(read('part', true), { code: 'BAD_FILE', message: /other files/ });
  await t.throwsAsync(read('aborted', true), { code: 'BAD_FILE', message: /6 planes, but it has 3/ });
});

test('the bytes may be used again as soon as fromBytes returns', async (t) => {
  for (const name of ['zstd.uint16.2x5x7.tif', 'lzw-stack.uint16.2x70x90.tif', 'colour.jpg']) {
    const bytes = bytesOf(name);
    const tensor = fromBytes(rt, bytes, name);
    bytes.fill(0);
    t.deepEqual(await contentOf(await tensor), await contentOf(await load(rt, new URL(name, FILES))));
  }
});

test('a format that is only read is not written', async (t) => {
  for (const name of ['jpg', 'stk']) {
    await t.throwsAsync(toBytes(name, make('uint8', [2, 2])), { code: 'BAD_ARGUMENT', message: /only read/ });
  }
});

test('a record is saved as .npz, compressed if asked', async (t) => {
  const arrays = { x: make('int16', [300, 20]), ['__proto__']: make('bool', [3]) };
  const [stored, deflated] = [await toBytes('npz', arrays), await toBytes('npz', arrays, { compression: 'deflate' })];
  t.true(deflated.length < stored.length / 2);
  for (const bytes of [stored, deflated]) {
    const back = await fromBytes(rt, bytes, 'npz');
    t.deepEqual(Object.keys(back), ['x', '__proto__']);
    t.deepEqual(await contentOf(back.x), expected('int16', [300, 20]));
  }
});

for (const [extension, dtypes, shapes, compressions] of [
  ['png', ['uint8', 'uint16'], ['1x1', '5x7', '5x7x2', '5x7x3', '5x7x4'], [undefined]],
  ['tif', ['uint8', 'int16', 'uint32', 'float32'], ['5x7', '1x5x7', '5x7x4', '2x3x5x7'], ['none', 'lzw', 'deflate']],
]) {
  test(`.${extension} keeps dtype, shape and values`, async (t) => {
    for (const dtype of dtypes) {
      for (const shape of shapes.map((text) => text.split('x').map(Number))) {
        for (const compression of compressions) {
          const bytes = await toBytes(extension, make(dtype, shape), { compression });
          t.deepEqual(await contentOf(await fromBytes(rt, bytes, extension)), expected(dtype, shape));
        }
      }
    }
  });
}

test('LZW survives a full table, on noise and on long runs', async (t) => {
  const random = seeded(3);
  for (const levels of [1, 2, 256]) {
    const data = Uint8Array.from({ length: 300_000 }, () => random.int(0, levels - 1));
    const bytes = await toBytes('tif', rt.tensor(data, { shape: [500, 600] }), { compression: 'lzw' });
    t.true(Buffer.from(await (await fromBytes(rt, bytes, 'tif')).read()).equals(data));
  }
});

test('a mask is saved in black and white', async (t) => {
  const back = await fromBytes(rt, await toBytes('png', rt.tensor([[true, false]])), 'png');
  t.deepEqual(await back.toArray(), [[255, 0]]);
});

const PREDICTED = 'lzw-predictor-big-endian.uint16.5x7.tif';

/** A test file with some bytes replaced. */
function altered(name, find, replacement) {
  const bytes = bytesOf(name);
  Buffer.from(replacement, 'latin1').copy(bytes, typeof find === 'number' ? find : bytes.indexOf(find, 0, 'latin1'));
  return bytes;
}

for (const [name, bytes, message] of [
  ['objects.npy', bytesOf('objects.npy'), /pickled/],
  ['records.npy', bytesOf('records.npy'), /named fields/],
  ['empty.npy', new Uint8Array(), /empty/],
  ['short.npy', bytesOf('plain.int32.2x3.npy').subarray(0, -1), /truncated.*24 bytes, but 23/],
  ['huge.npy', altered('plain.int32.2x3.npy', '(2, 3)', '(9999999, 9999999)}'), /claims int32\[9999999,9999999\]/],
  ['picture.npy', bytesOf('plain.uint8.5x7.png'), /does not start as a .npy/],
  ['short.npz', bytesOf('stored.npz').subarray(0, 300), /truncated/],
  ['flipped.npz', altered('stored.npz', 200, 'x'), /'a'.*checksum/],
  ['short.png', bytesOf('plain.uint8.5x7.png').subarray(0, 60), /truncated/],
  ['huge.png', altered('plain.uint8.5x7.png', 16, '\x7f\0\0\0'), /claims 2130706432x5/],
  ['flipped.png', altered('plain.uint8.5x7.png', 60, 'x'), /damaged/],
  ['short.tif', bytesOf('plain.uint8.5x11.tif').subarray(0, -1), /truncated/],
  ['short-stack.tif', bytesOf('imagej-one-directory.uint16.6x5x7.tif').subarray(0, -80), /truncated/],
  ['huge.tif', altered('plain.uint8.5x11.tif', 18, '\0\0\0\x7f'), /claims 1 page.*2130706432/],
  ['odd.tif', altered(PREDICTED, '\x01\x3d\0\x03', '\x01\x3d\0\x03\0\0\0\x01\0\0'), /predictor, 0/],
  ['loop.tif', Buffer.from('II*\0\x08\0\0\0\0\0\x08\0\0\0', 'latin1'), /loop/],
  ['unequal-pages.tif', bytesOf('unequal-pages.tif'), /page 2 is uint8\[2,2\]/],
  ['photo.gif', bytesOf('objects.npy'), /'gif'.*\.npy/],
  ['short-pixels.png', bytesOf('short-pixels.png'), /19 of their 20 bytes/],
  ['short-interlaced.png', bytesOf('short-interlaced.png'), /truncated: its pixels/],
  ['short.stk', altered('metamorph.uint16.6x5x7.stk', '\x5d\x83\x05\0', '\x5d\x83\x05\0\x0c'), /has 12 pages/],
  ['flipped.tif', altered('zstd.uint16.2x5x7.tif', '\x28\xb5\x2f\xfd', 'x'), /Zstd data is damaged/],
  ['cmyk.jpg', bytesOf('cmyk.jpg'), /CMYK/],
  ['short.jpg', bytesOf('colour.jpg').subarray(0, -40), /truncated/],
  ['ended.jpg', altered('colour.jpg', bytesOf('colour.jpg').length - 60, '\xff\xd9'), /damaged.*premature end/],
  ['huge.jpg', altered('colour.jpg', '\xff\xc0', '\xff\xc0\0\x11\x08\x7f\0\x7f\0'), /claims 32512x32512/],
]) {
  test(`${name} is refused, with the cause`, async (t) => {
    const error = await t.throwsAsync(fromBytes(rt, bytes, name), { code: 'BAD_FILE', message });
    t.true(error.message.startsWith(`${name}: `));
  });
}

test('a missing file and a misspelt option are named', async (t) => {
  await t.throwsAsync(load(rt, 'absent.npy'), { code: 'BAD_FILE', message: /absent.npy.*no such file/ });
  await t.throwsAsync(load(rt, 'absent.npy', { devise: 'gpu' }), { code: 'BAD_ARGUMENT', message: /'device'/ });
});
