import { setImmediate as turn, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import test from 'ava';
import { BufferArgs } from 'opyard';
import { DEVICES, rt } from '../support/runtime.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const DISPOSED = { name: 'OpyardError', code: 'DISPOSED' };

for (const device of DEVICES) {
  const live = () => rt.memory()[device];
  /** A test that must leave as much live as it found. */
  const balanced = (title, body) =>
    test.serial(`${title} on ${device}`, async (t) => {
      const before = live();
      await body(t, () => live().tensors - before.tensors);
      t.deepEqual(live(), before);
    });

  balanced('memory counts owners at their true width, and calls consume nothing', async (t, added) => {
    const { bytes } = live();
    const x = rt.zeros([3, 5], { dtype: 'int16', device });
    const [y] = rt.call('Add', [x.T, x.T]);
    t.deepEqual([added(), live().bytes - bytes, x.disposed], [2, 60, false]);
    x.dispose();
    y[Symbol.dispose]();
  });

  balanced('disposing a view ends that handle, and disposing the owner ends its views', async (t) => {
    const x = rt.tensor([[1, 2]], { device });
    const [first, second] = [x.T, x.slice(0)];
    first.dispose();
    await t.throwsAsync(first.read(), DISPOSED);
    t.deepEqual(await second.toArray(), [1, 2]);
    x.dispose();
    x.dispose();
    t.true(second.disposed);
  });

  balanced('every use after dispose is DISPOSED, with a warm cache too', async (t) => {
    const [x, y] = [rt.zeros([2, 2], { device }), rt.zeros([2, 2], { device })];
    const view = x.T;
    rt.calc('Add', [x, y], [y]);
    x.dispose();
    for (const dead of [x, view]) {
      t.throws(() => rt.calc('Add', [dead, y], [y]), { ...DISPOSED, message: /Add.*float32\[2,2\]/ });
      const uses = [
        () => rt.calc('Copy', [y], [dead]),
        () => dead.read(),
        () => dead.toArray(),
        () => dead.write([1, 2, 3, 4]),
        () => dead.writeAsync([1, 2, 3, 4]),
        () => dead.to('cpu'),
        () => dead.reshape([4]),
        () => dead.sum(),
        () => rt.create('Copy').prepareFor([dead], [y]),
        () => rt.callAnywhere('Copy', [dead]),
        () => BufferArgs.from([dead]).at(0).matrix(device),
      ];
      for (const use of uses) await t.throwsAsync(async () => use(), DISPOSED, String(use));
    }
    y.dispose();
  });

  balanced('a read gives the values as of when it was asked for', async (t) => {
    const x = rt.tensor([1, 2, 3], { device });
    const reads = [x.read(), x.slice([null, null, -1]).read(), x.read(new Float64Array(3)), x.toArray()];
    const moves = DEVICES.map((other) => x.to(other));
    rt.calc('Add', [x, 10], [x]);
    reads.push(x.read());
    x.write([7, 8, 9]);
    const y = x.add(1);
    reads.push(x.read());
    x.dispose();
    rt.tensor([0, 0, 0], { device }).dispose();
    const copies = await Promise.all(moves);
    const got = await Promise.all([...reads, y.read(), ...copies.map((copy) => copy.read())]);
    t.deepEqual(got.map(String), [
      '1,2,3',
      '3,2,1',
      '1,2,3',
      '1,2,3',
      '11,12,13',
      '7,8,9',
      '8,9,10',
      ...DEVICES.map(() => '1,2,3'),
    ]);
    for (const tensor of [y, ...copies]) tensor.dispose();
  });

  balanced("a fresh tensor never shows a freed one's data", async (t) => {
    for (const size of [1, 100, 100_000]) {
      rt.tensor(new Float32Array(size).fill(7), { device }).dispose();
      await rt.scope(async (s) => {
        const fresh = s.zeros([size], { device });
        s.calc('Add', [fresh.slice(0), 0], [fresh.slice(-1)]);
        t.false((await fresh.read()).some(Boolean));
      });
    }
  });

  balanced('a scope frees all that was made through it, except what it returns', async (t, added) => {
    const outside = rt.tensor([1, 2], { device });
    let temporary;
    const { results } = await rt.scope(async (s) => {
      temporary = s.call('Add', [outside, 1])[0];
      const moved = await temporary.add(1).to(device);
      s.matrix(2, 2, { device }).T.reshape([4]);
      return { results: new Map([['view', [moved.multiply(10).slice(1)]]]), outside };
    });
    const [view] = results.get('view');
    t.deepEqual([await view.toArray(), temporary.disposed, added()], [40, true, 2]);
    view.dispose();
    outside.dispose();
  });

  balanced(
    'a scope that throws frees everything, and an inner scope hands its result to the outer',
    async (t, added) => {
      const failure = new Error('stop');
      const outer = rt.scope(async (s) => {
        const inner = await s.scope((within) => within.tensor([1], { device }).add(1));
        t.deepEqual([await inner.add(1).toArray(), added()], [[3], 2]);
        throw failure;
      });
      await t.throwsAsync(outer, { is: failure });
    },
  );

  balanced('a scope that never waits frees at once', (t, added) => {
    for (let i = 0; i < 3; i++) void rt.scope((s) => s.zeros([2], { device }).add(1).size);
    t.is(added(), 0);
  });

  balanced('callAnywhere leaves nothing but its outputs, which belong to its scope', async (t) => {
    const before = rt.memory();
    await rt.scope(async (s) => {
      const [values] = await s.callAnywhere('Eigh', [s.tensor([[4]], { device })]);
      t.deepEqual(await values.toArray(), [4]);
      await t.throwsAsync(s.callAnywhere('Eigh', [s.tensor([[NaN]], { device })]), { name: 'OpyardError' });
    });
    t.deepEqual(rt.memory(), before);
  });

  balanced("interleaved scopes never free each other's tensors", async (t) => {
    const task = (n) =>
      rt.scope(async (s) => {
        let x = s.tensor([n], { device });
        for (let i = 0; i < n; i++) x = await turn(x.add(1));
        return x.toArray();
      });
    t.deepEqual(await Promise.all([3, 1, 5, 2].map(task)), [[6], [2], [10], [4]]);
  });

  test.serial(`garbage collection frees a forgotten tensor, but not one with a live view, on ${device}`, async (t) => {
    const view = rt.tensor([1, 2, 3], { device }).slice(1);
    const { bytes } = live();
    rt.zeros([1000], { device });
    for (let tries = 0; tries < 200 && live().bytes > bytes; tries++) await sleep(5).then(() => collectGarbage());
    t.true(live().bytes <= bytes);
    t.is(await view.toArray(), 2);
  });

  test.serial(`an impossible allocation says what is live, and the runtime goes on, on ${device}`, async (t) => {
    const error = t.throws(() => rt.zeros([2 ** 20, 2 ** 20], { device }), {
      message: /live tensors hold.*dispose.*scope/,
    });
    t.true(['OUT_OF_MEMORY', 'LIMIT'].includes(error.code));
    const huge = rt.tensor(1, { device }).broadcastTo([2 ** 20, 2 ** 20]);
    t.throws(() => huge.add(1), { code: error.code, message: /^Add\(/ });
    t.deepEqual(await rt.tensor([1], { device }).add(1).toArray(), [2]);
  });
}
