import test from 'ava';
import { BufferArgs, defineFunction, definePlugin, kernel } from 'opyard';
import { DEVICES, rt } from '../support/runtime.js';
import '../support/steady-memory.js';

let resolved = 0;
const Centre = defineFunction({ name: 'Centre', inputs: ['x'], outputs: ['y'], infer: ([x]) => (resolved++, [x]) });
const centre = kernel(Centre, 'any', {
  accepts: () => ++resolved > 0,
  calc(inputs, outputs, { calc, empty, tensor }) {
    const total = empty([], 'float32');
    calc('Sum', inputs, new BufferArgs().addArg(total, 'add'));
    calc('Subtract', [inputs.at(0), total.divide(tensor(inputs.at(0).size))], outputs);
  },
});
const extras = definePlugin({ name: 'centre', functions: [Centre], kernels: [centre] });
rt.use(extras);

for (const device of DEVICES) {
  const tensor = (data) => rt.tensor(data, { device });

  test.serial(`a replay computes from new data, with no resolving and no new tensors, on ${device}`, async (t) => {
    const x = tensor([1, 2, 6]);
    const idle = rt.memory()[device];
    const step = rt.record(() => {
      const scaled = x.multiply(2);
      const [centred] = rt.call(Centre, [scaled.slice([null, null, -1])]);
      scaled.dispose();
      return { y: centred.add(tensor([100, 200, 300])) };
    });
    t.deepEqual(await step.result.y.toArray(), [106, 198, 296]);
    const recorded = [resolved, rt.memory()[device]];
    for (const n of [1, 2, 3]) {
      // These would take the memory of the recording's temporaries, if that had been given up.
      const others = [tensor([9, 9, 9]), tensor(9)];
      x.write([3 * n, 0, 0]);
      step.replay();
      t.deepEqual(await step.result.y.toArray(), [100 - 2 * n, 200 - 2 * n, 300 + 4 * n]);
      t.deepEqual(await Promise.all(others.map((each) => each.toArray())), [[9, 9, 9], 9]);
      for (const each of others) each.dispose();
    }
    t.deepEqual([resolved, rt.memory()[device]], recorded);
    step.dispose();
    step[Symbol.dispose]();
    t.deepEqual([rt.memory()[device], step.result.y.disposed], [idle, true]);
    t.throws(() => step.replay(), { code: 'DISPOSED' });
    x.dispose();
  });

  test.serial(`older tensors carry over between replays, and those made inside start anew, on ${device}`, async (t) => {
    const [x, total] = [rt.zeros([2], { device }), rt.zeros([2], { device })];
    const step = rt.record(() => {
      const made = [rt.zeros([2], { device }), tensor([5, 5]), tensor([0, 0]), rt.zeros([2], { device })];
      made[2].slice(1).write(7);
      for (const each of [total, ...made.slice(0, 3)]) rt.calc('Copy', [x], new BufferArgs().addArg(each, 'add'));
      return made;
    });
    x.write([1, 2]);
    step.result[3].write([9, 9]);
    for (let i = 0; i < 3; i++) step.replay();
    const results = await Promise.all([total, ...step.result].map((each) => each.toArray()));
    t.deepEqual(results, [
      [3, 6],
      [1, 2],
      [6, 7],
      [1, 9],
      [0, 0],
    ]);
    step.dispose();
  });

  test.serial(`a recording reuses the memory of what is disposed in it on ${device}`, async (t) => {
    const x = tensor([0, 0]);
    const { tensors } = rt.memory()[device];
    const step = rt.record(() => {
      let y = x.add(0);
      for (let i = 0; i < 50; i++) {
        const [view, zeros] = [y.slice(), rt.zeros([2], { device })];
        const next = y.add(1);
        rt.calc('Copy', [zeros], new BufferArgs().addArg(next, 'add'));
        for (const each of [y, zeros]) each.dispose();
        t.throws(() => view.add(1), { code: 'DISPOSED' });
        y = next;
      }
      return y;
    });
    t.is(rt.memory()[device].tensors, tensors + 3);
    x.write([1, 2]);
    step.replay();
    t.deepEqual(await step.result.toArray(), [51, 52]);
    step.dispose();
  });

  test.serial(`replays keep their place among writes, calls and reads on ${device}`, async (t) => {
    const x = tensor([0]);
    const step = rt.record(() => x.add(1));
    const reads = [10, 20, 30].map((value) => {
      x.write([value]);
      step.replay();
      return step.result.multiply(2).toArray();
    });
    step.dispose();
    t.deepEqual(await Promise.all(reads), [[22], [42], [62]]);
  });

  test.serial(`bad data fails the replay that meets it, and no later one, on ${device}`, async (t) => {
    const x = tensor([1]);
    const step = rt.record(() =>
      rt.call('Map', [x], { code: "(x) => { check(x > 0, 'not positive'); return x; }" })[0].add(1),
    );
    const replayed = async (value) => {
      x.write([value]);
      step.replay();
      return step.result.toArray();
    };
    t.deepEqual(await replayed(2), [3]);
    await t.throwsAsync(replayed(-1), { code: 'OUT_OF_RANGE', message: /not positive/ });
    t.deepEqual(await replayed(4), [5]);
    step.dispose();
  });

  test.serial(`a replay is refused whole once a tensor that it uses is disposed on ${device}`, async (t) => {
    const [count, x] = [tensor([0]), tensor([1, 2])];
    const step = rt.record(() => [rt.calc('Add', [count, 1], [count]), x.sum()]);
    x.dispose();
    t.throws(() => step.replay(), { code: 'DISPOSED', message: /float32\[2\]/ });
    t.deepEqual(await count.toArray(), [1]);
    step.dispose();
  });

  test.serial(`what cannot be replayed is refused, and a failed recording leaves nothing, on ${device}`, async (t) => {
    const x = tensor([1]);
    const other = rt.record(() => x.add(1));
    const { tensors } = rt.memory()[device];
    t.throws(() => rt.record(() => x.add(1).reshape([2])), { code: 'SHAPE_MISMATCH' });
    t.throws(() => rt.record(async () => x.add(1)), { code: 'BAD_ARGUMENT', message: /async/ });
    t.throws(() => rt.record(() => rt.record(() => x.add(1))), { code: 'BAD_ARGUMENT' });
    t.throws(() => rt.record(() => other.replay()), { code: 'BAD_ARGUMENT' });
    t.throws(() => rt.record(x), { code: 'BAD_ARGUMENT' });
    const { result } = rt.record(() => [x.read(), x.to('cpu'), x.writeAsync([2])]);
    await Promise.all(
      result.map((refused) => t.throwsAsync(refused, { code: 'BAD_ARGUMENT', message: /cannot be replayed/ })),
    );
    t.true(rt.memory()[device].tensors <= tensors);
    other.replay();
    t.deepEqual(await other.result.toArray(), [2]);
    other.dispose();
  });

  test.serial(`a profile lists the caller's calls, as a table and as a trace, on ${device}`, async (t) => {
    const x = rt.zeros([300, 200], { device });
    const profile = await rt.profile(async () => {
      const y = x.add(1).add(1);
      await y.read();
      t.throws(() => y.add(y.T), { code: 'SHAPE_MISMATCH' });
      await t.throwsAsync(
        rt.profile(() => {}),
        { code: 'BAD_ARGUMENT' },
      );
      return rt.call(Centre, [y])[0];
    });
    x.add(1);
    t.is(await profile.result.max().toArray(), 0);
    const { calls } = profile;
    t.deepEqual(
      calls.map(({ name }) => name),
      ['Add', 'Add', 'Centre'],
    );
    t.like(calls[0], { inputs: ['float32[300,200]', '1'], device, kernel: 'portable' });
    t.true(
      calls.every(({ start, duration, host }) => start >= host.start - 1e-3 && duration >= 0 && host.duration > 0),
    );
    t.regex(profile.table(), new RegExp(`^Add\\(float32\\[300,200\\], 1\\) +${device} +portable +2 +[\\d.]+ `, 'm'));

    const spans = JSON.parse(JSON.stringify(profile.trace())).traceEvents.filter(({ ph }) => ph === 'X');
    t.is(spans.length, 3 + calls.filter(({ clock }) => clock === 'device').length);
    t.like(spans.at(-1), { name: 'Centre', ts: 1000 * calls[2].start, dur: 1000 * calls[2].duration });
  });

  test.serial(`a profile covers replays, and ends when its function throws, on ${device}`, async (t) => {
    const x = tensor([1]);
    const step = rt.record(() => x.add(1));
    await t.throwsAsync(
      rt.profile(() => x.reshape([2])),
      { code: 'SHAPE_MISMATCH' },
    );
    x.write([2]);
    const { calls } = await rt.profile(() => step.replay());
    t.deepEqual([calls.map((call) => call.device), await step.result.toArray()], [[device], [3]]);
    step.dispose();
  });
}

test.serial('one recording can hold calls for both devices', async (t) => {
  const inputs = DEVICES.map((device) => rt.tensor([1], { device }));
  const step = rt.record(() => inputs.map((x) => x.add(1)));
  inputs.forEach((x, i) => x.write([10 * (i + 1)]));
  step.replay();
  t.deepEqual(await Promise.all(step.result.map((y) => y.toArray())), [[11], [21]]);
  step.dispose();
});

test.serial("a GPU replay inherits its inputs' failures, and a broken shader fails every replay", async (t) => {
  const x = rt.tensor([-1], { device: 'gpu' });
  const input = x.add(0);
  const step = rt.record(() => input.add(1));
  rt.calc('Map', [x], [input], { code: "(x) => { check(x > 0, 'not positive'); return x; }" });
  step.replay();
  await t.throwsAsync(step.result.read(), { code: 'OUT_OF_RANGE' });
  input.write([1]);
  step.replay();
  t.deepEqual(await step.result.toArray(), [2]);

  const calc = (_, outputs, { dispatch }) =>
    dispatch({
      buffers: { y: outputs.at(0) },
      workgroups: [1],
      wgsl: '@compute @workgroup_size(1) fn main() { y[0] = nope; }',
    });
  rt.use(definePlugin({ name: 'broken', kernels: [kernel(Centre, 'gpu', { name: 'broken', priority: -1, calc })] }));
  const broken = rt.record(() => rt.call(Centre, [x], {}, { kernel: 'broken' })[0]);
  for (let i = 0; i < 2; i++) {
    const beside = x.add(1);
    broken.replay();
    await t.throwsAsync(broken.result.read(), { message: /nope/ });
    t.deepEqual(await beside.toArray(), [0]);
  }
});
