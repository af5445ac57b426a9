import test from 'ava';
import { BufferArgs, createRuntime } from 'opyard';
import { holds } from '../support/holds.js';
import { seeded } from '../support/random.js';
import { runtimeWith } from './samples.js';

const GiB = 2 ** 30;
const matrixOf = (tensor) => new BufferArgs().addArg(tensor).at(0).matrix('cpu');
/** Takes addresses and no memory: zeros are not written until something reads them. */
const ballast = (rt, bytes) => rt.zeros([bytes], { dtype: 'uint8' });

async function fresh(t) {
  const rt = await runtimeWith(3);
  t.teardown(() => rt.dispose());
  return rt;
}

test.serial('tensors across and above the 2 GiB address give what low ones do', async (t) => {
  const [low, high] = [await fresh(t), await fresh(t)];
  const data = Float32Array.from({ length: 2 ** 20 }, seeded(1));
  const results = (rt) => {
    const x = rt.tensor(data, { shape: [1024, 1024] });
    const images = x.reshape([4, 4, 256, 256]);
    return [
      x.add(x.T),
      x.slice([null, null, -1]).sum({ axis: 0 }),
      x.max(),
      rt.zeros([2 ** 20]).add(1),
      ...rt.call('CumSum', [x]),
      ...rt.call('Generate', [x], { shape: x.shape, code: '(x, [i, j]) => x.at(i - 1, j + 1) + x.at(j, i)' }),
      ...rt.call('MatMul', [x.slice([0, 64]), x]),
      ...rt.call('Conv', [images, x.slice([0, 8], [0, 36]).reshape([8, 4, 3, 3])], { paddings: [1, 1] }),
      ...rt.call('Conv', [images, x.slice([0, 4], [0, 9]).reshape([4, 1, 3, 3])], { groups: 4 }),
    ];
  };
  const expected = await Promise.all(results(low).map((tensor) => tensor.read()));
  // The first input then straddles the address, and the second lies near the end of the memory.
  for (const bytes of [2 * GiB - 5 * 2 ** 20 - 2 ** 19, 1.85 * GiB]) {
    ballast(high, Math.floor(bytes));
    for (const [i, tensor] of results(high).entries()) await holds(t, tensor, expected[i], `Result ${i}`);
  }
  t.is(matrixOf(high.tensor([[1, 2]])).get(0, 1), 2);
});

test.serial('a view with more than 2^31 elements is reduced whole', async (t) => {
  const rt = await fresh(t);
  const ones = rt.tensor(new Uint8Array(2 ** 16).fill(1)).broadcastTo([2 ** 15 + 1, 2 ** 16]);
  t.is(await ones.sum().toArray(), 2n ** 31n + 2n ** 16n);
});

test.serial('a CpuMatrix stays valid while the memory grows', async (t) => {
  const rt = await fresh(t);
  const x = rt.tensor([[1, 2, 3]]);
  const matrix = matrixOf(x);
  ballast(rt, 3.9375 * GiB);
  matrix.set(0, 0, 7);
  x.slice(0, [2, 3]).write([9]);
  t.deepEqual(matrix.to1DArray(), [7, 2, 9]);
  t.deepEqual(await x.add(1).toArray(), [[8, 3, 10]]);
});

test.serial('a CpuMatrix is DISPOSED with its tensor, its owner or its runtime', async (t) => {
  const rt = await createRuntime({ devices: ['cpu'] });
  const [a, b, c] = [0, 1, 2].map(() => rt.tensor([[1, 2]]));
  for (const [matrix, owner] of [
    [matrixOf(a), a],
    [matrixOf(b.T), b],
    [matrixOf(c), rt],
  ]) {
    t.is(matrix.sum(), 3);
    await owner.dispose();
    t.throws(() => matrix.get(0, 0), { code: 'DISPOSED' });
    t.throws(() => matrix.set(0, 0, 1), { code: 'DISPOSED' });
    t.throws(() => matrix.mul(2), { code: 'DISPOSED' });
  }
});

test.serial('an impossible allocation fails at once, and the runtime goes on', async (t) => {
  const rt = await fresh(t);
  const column = rt.zeros([2 ** 16, 1]);
  const held = ballast(rt, 3 * GiB);
  const start = process.cpuUsage();
  t.throws(() => ballast(rt, GiB), { code: 'OUT_OF_MEMORY', message: /2 live tensors hold .*dispose.*scope/ });
  t.throws(() => column.add(column.T), { code: 'OUT_OF_MEMORY' });
  t.regex(t.throws(() => rt.zeros([2 ** 25, 2 ** 25])).code, /OUT_OF_MEMORY|LIMIT/);
  const { user, system } = process.cpuUsage(start);
  t.true(user + system < 100_000, 'the processor time of all three, in microseconds');
  held.dispose();
  t.is(ballast(rt, 3.5 * GiB).size, 3.5 * GiB);
});

test.serial('live tensors never share memory, and a fresh one never shows a freed one', async (t) => {
  const rt = await fresh(t);
  const random = seeded(2);
  const live = [];
  const check = ({ tensor, value }) =>
    holds(t, tensor, new Uint8Array(tensor.size).fill(value), `${tensor.size} bytes`);
  for (let i = 0; i < 400; i++) {
    const tensor = ballast(rt, Math.floor(2 ** (random() * 19)));
    if (i % 2) await check({ tensor, value: 0 });
    const value = random.int(1, 255);
    tensor.write(new Uint8Array(tensor.size).fill(value));
    live.push({ tensor, value });
    if (live.length < 30) continue;
    const [freed] = live.splice(random.int(0, live.length - 1), 1);
    await check(freed);
    freed.tensor.dispose();
  }
});

test.serial("a runtime never shows a disposed one's data", async (t) => {
  for (let i = 0; i < 2; i++) {
    const rt = await createRuntime({ devices: ['cpu'] });
    const x = rt.zeros([300, 1001]);
    t.is(matrixOf(x).max(), 0);
    x.write(new Float32Array(x.size).fill(5));
    await rt.dispose();
  }
});

test.serial('freed tensors merge, in whatever order they went', async (t) => {
  const rt = await fresh(t);
  const random = seeded(3);
  const tensors = Array.from({ length: 20_000 }, () => ballast(rt, Math.floor(2 ** (random() * 20))));
  const last = ballast(rt, 2 * GiB);
  const bytes = tensors.reduce((sum, { size }) => sum + size, 0);
  t.throws(() => ballast(rt, bytes), { code: 'OUT_OF_MEMORY' });
  while (tensors.length > 0) tensors.splice(random.int(0, tensors.length - 1), 1)[0].dispose();
  t.is(ballast(rt, bytes).size, bytes);
  t.false(last.disposed);
});
