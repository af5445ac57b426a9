// What is stored, what spills, and what is too large. The GPU here has WebGPU's default limits.
import test from 'ava';
import { createRuntime } from 'opyard';
import { defaultDevice } from '../support/gpu-devices.js';
import { holds } from '../support/holds.js';
import { range } from './table.js';

const rt = await createRuntime({ devices: ['cpu', 'gpu'], gpu: { device: await defaultDevice() } });

for (const { type: device } of rt.devices) {
  const testWith = (title, run) => test.serial(`${title} on ${device}`, (t) => rt.scope((scope) => run(t, scope)));

  testWith('an input past 128 MiB is read in place', async (t, scope) => {
    const x = scope.tensor([1, 2, 3], { device }).broadcastTo([2 ** 24, 3]);
    const config = { signature: '(m,n)->()', code: '(a) => a.at(m - 1, 2) + a.T.at(1, 5)' };
    await holds(t, scope.call('Vectorize', [x], config)[0], [5]);
  });

  testWith('a tile past 128 MiB that feeds only a fold is never stored', async (t, scope) => {
    const n = 4200;
    const config = { signature: '(n)->()', code: '(x) => (build([n, n], (i, j) => x.at(i) - j) + x).max()' };
    const x = scope.tensor(
      range(n, (i) => 2 * i),
      { dtype: 'int64', device },
    );
    await holds(t, scope.call('Vectorize', [x], config)[0], [3 * (n - 1)]);
  });

  testWith('tiles that no workgroup can hold spill', async (t, scope) => {
    const [rows, n] = [3, 400];
    const code = `(x) => {
      const t = build([n, n], (i, j) => x.at(i) * j);
      t.set(1, 0, -7);
      return (t - t.T).sum({ axis: 1 });
    }`;
    const x = scope.tensor(
      range(rows * n, (i) => i % 7),
      { shape: [rows, n], device },
    );
    const at = (row, i, j) => (i === 1 && j === 0 ? -7 : ((row * n + i) % 7) * j);
    const sumOf = (row, i) => range(n, (j) => at(row, i, j) - at(row, j, i)).reduce((a, b) => a + b);
    const [y] = scope.call('Vectorize', [x], { signature: '(n)->(n)', code });
    await holds(
      t,
      y,
      range(rows * n, (i) => sumOf(Math.floor(i / n), i % n)),
    );
  });

  testWith('a block of 64 KiB is multiplied and sorted', async (t, scope) => {
    const code = '(x, [i, j]) => { const t = x.tile([i, j], [128, 128]); return dot(t, t).argSort(); }';
    // The matrix moves each column one to the right, so its square has each row's 1 two to the right of the diagonal.
    const shift = scope.tensor(
      range(128, (i) => range(128, (j) => Number(j === (i + 1) % 128))),
      { device },
    );
    const [y] = scope.call('Tiles', [shift], { shape: [128, 128], tile: [128, 128], code });
    const order = (one) => [...range(128).filter((j) => j !== one), one];
    await holds(t, y, range(128, (i) => order((i + 2) % 128)).flat());
  });

  testWith('a run that needs over 128 MiB of tiles is LIMIT, and the runtime goes on', async (t, scope) => {
    const code =
      '(x) => { const t = zeros([n, n]); for (let i = 0; i < n; i++) t.set(i, int32(x.at(i)), 1); return t.sum(); }';
    const call = (n) => scope.call('Vectorize', [scope.zeros([n], { device })], { signature: '(n)->()', code })[0];
    t.throws(() => call(6000), { code: 'LIMIT', message: /128 MiB/ });
    await holds(t, call(60), [60]);
  });

  testWith('a block that needs over 128 MiB is LIMIT', (t, scope) => {
    const code = '(x, [i]) => { const t = zeros([B, B]); t.set(int32(x.at(i)), 0, 1); return t.sum(); }';
    const config = { shape: [1], tile: [1], sizes: { B: 6000 }, code };
    t.throws(() => scope.call('Tiles', [scope.zeros([1], { device })], config), { code: 'LIMIT', message: /128 MiB/ });
  });
}
