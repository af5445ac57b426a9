import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chunked } from 'opyard/chunked';
import { save } from 'opyard/io';
import { FILTERS } from '../../packages/tests/images/reference.js';
import { lazily } from '../harness/check.js';
import { bytesOf, dataOf, input } from '../harness/inputs.js';

/** Twelve bits in sixteen, as a camera gives, so that compression has something to do. */
const stackOf = (shape) =>
  input(shape, { dtype: 'uint16', data: () => dataOf(input(shape, { dtype: 'uint16' }), 0).map((bits) => bits >> 4) });

/** Both sides read a Zarr array that they wrote beforehand, with the same chunks and codec. */
function onZarr(name, x, { chunks, compression }, { run, after, dask, ...job }) {
  return {
    name: `${name}-${compression === 'none' ? 'raw' : compression}`,
    inputs: [x],
    repeat: 1,
    ...job,
    opyard: {
      async before(rt, tensor) {
        const folder = mkdtempSync(join(tmpdir(), 'opyard-bench-'));
        await save(join(folder, 'in.zarr'), tensor, { chunks, compression });
        return [{ folder, dispose: () => rmSync(folder, { recursive: true }) }];
      },
      async run(rt, { folder }) {
        const big = chunked(rt);
        return run(big, await big.open(join(folder, 'in.zarr')), join(folder, 'out.zarr'));
      },
      after,
    },
    dask: { before: `(Folder(a, (${chunks},), '${compression}'),)`, ...dask },
  };
}

const blur = (x, storage, target) =>
  onZarr('blur', x, storage, {
    bytes: 3 * bytesOf(x),
    expected: (data) => lazily(data.length, FILTERS.GaussianBlur({ shape: x.shape, data }, { sigma: 2 })),
    tolerance: 0.01,
    target,
    run: (big, image, out) =>
      big
        .call('GaussianBlur', [image], { sigma: 2 })[0]
        .save(out, { overwrite: true, compression: storage.compression }),
    dask: {
      run: `a.save(a.open().map_overlap(
        lambda x: ndimage.gaussian_filter(x, 2, mode='nearest', output=np.float32), depth=8, boundary='none', dtype=np.float32))`,
      after: 'result[...]',
    },
  });

const sum = (x, storage, target) =>
  onZarr('sum', x, storage, {
    bytes: bytesOf(x),
    expected: (data) => [data.reduce((total, value) => total + value, 0)],
    target,
    run: (big, image, out) => big.call('Sum', [image])[0].save(out, { overwrite: true }),
    dask: { run: 'a.save(a.open().sum())', after: 'result[...]' },
  });

export default {
  title: 'From Zarr to Zarr',
  jobs({ device, scale }) {
    if (device !== 'cpu') return [];
    const [shape, chunks] =
      scale === 'smoke'
        ? [
            [24, 32, 32],
            [12, 16, 16],
          ]
        : [
            [128, 512, 768],
            [64, 256, 256],
          ];
    const x = stackOf(shape);
    return ['none', 'zstd'].flatMap((compression) => [
      blur(x, { chunks, compression }, { speedup: 2 }),
      sum(x, { chunks, compression }, { speedup: 1 }),
    ]);
  },
};
