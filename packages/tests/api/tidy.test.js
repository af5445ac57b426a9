import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';

for (const device of DEVICES) {
  const live = () => rt.memory()[device].tensors;
  const of = (data) => rt.tensor(data, { device });

  test.serial(`tidy frees all but what comes back, be that a view or a copy, on ${device}`, async (t) => {
    for (const data of [
      [[1, 2]],
      [
        [1, 3],
        [2, 4],
      ],
    ]) {
      const before = live();
      const y = rt.tidy(() => rt.tidy(() => of(data).add(0).add(0).transpose().reshape([-1])));
      t.is(live(), before + 1);
      t.deepEqual(
        await y.toArray(),
        data.flat().sort((a, b) => a - b),
      );
      y.dispose();
      t.is(live(), before);
    }
  });

  test.serial(`views that come out of tidy together each own the memory on ${device}`, async (t) => {
    const [outside, before] = [of([5]), live()];
    const [a, b, c] = rt.tidy(() => ((x) => [x.slice(0), x.slice(1), outside.slice(0)])(of([1, 2])));
    a.dispose();
    t.is(await b.toArray(), 2);
    b.dispose();
    c.dispose();
    t.is(live(), before);
    t.false(outside.disposed);
  });

  test.serial(`what is retained outlives tidy and a scope on ${device}`, async (t) => {
    const [before, kept] = [live(), []];
    rt.tidy(() => void kept.push(of([1, 2]).slice(1).retain()));
    const view = await rt.scope((s) => s.tensor([3, 4], { device }).slice(1));
    kept.push(view.retain());
    view.dispose();
    t.deepEqual(await Promise.all(kept.map((each) => each.toArray())), [2, 4]);
    for (const each of kept) each.dispose();
    t.is(live(), before);
  });

  test.serial(`tidy frees all when its function throws or waits on ${device}`, (t) => {
    const before = live();
    t.throws(() => rt.tidy(() => of([1, 2]).add(of([1, 2, 3]))), { code: 'SHAPE_MISMATCH' });
    t.throws(() => rt.tidy(async () => of([1])), { message: /rt\.scope/ });
    t.is(live(), before);
  });

  for (const fuse of [false, true]) {
    test.serial(
      `tidy works in a recording, and a scope's error fails it, with fuse ${fuse} on ${device}`,
      async (t) => {
        const [x, before] = [of([1, 2]), live()];
        const recording = rt.record(() => rt.tidy(() => x.add(1).multiply(2).slice(1)), { fuse });
        x.write([3, 4]);
        recording.replay();
        t.is(await recording.result.toArray(), 10);
        recording.dispose();
        const failing = (s) => s.call('Add', [x.add(1), of([1, 2, 3])]);
        t.throws(() => rt.record(() => void rt.scope(failing), { fuse }), { code: 'SHAPE_MISMATCH' });
        const late = rt.record(() => void rt.scope(async (s) => failing(s)), { fuse });
        await rt.sync();
        t.throws(() => late.replay(), { code: 'SHAPE_MISMATCH' });
        late.dispose();
        t.is(live(), before);
      },
    );
  }

  test.serial(`a recording keeps its tensors inside tidy on ${device}`, async (t) => {
    let recording;
    const x = of([1]);
    rt.tidy(() => void (recording = rt.record(() => x.add(1))));
    t.deepEqual(await recording.result.toArray(), [2]);
    recording.dispose();
  });

  test.serial(`memory lists live tensors with their makers on ${device}`, (t) => {
    const x = rt.zeros([50, 20], { device });
    const y = x.cast('float64');
    t.deepEqual(rt.memory({ details: true })[device].live.slice(0, 2), [
      { shape: [50, 20], dtype: 'float64', bytes: 8000, function: 'Cast' },
      { shape: [50, 20], dtype: 'float32', bytes: 4000, function: undefined },
    ]);
    for (const each of [x, y]) each.dispose();
    t.is(rt.memory({ details: true })[device].live.length, live());
  });

  test.serial(`calc adds to its outputs when told on ${device}`, async (t) => {
    const [x, y] = [of([1, 2]), of([10, 20])];
    rt.calc('Multiply', [x, x], [y], {}, { mode: 'add' });
    t.deepEqual(await y.toArray(), [11, 24]);
    t.throws(() => rt.calc('Copy', [x], [y], {}, { mode: 'plus' }), { message: /'assign' or 'add'/ });
  });
}
