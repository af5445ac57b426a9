import test from 'ava';
import { BufferArgs } from 'opyard';
import { DEVICES, rt } from '../support/runtime.js';

for (const device of DEVICES) {
  test.serial(
    `a recording lists its calls down to the primitives, with what they read and write, on ${device}`,
    (t) => {
      const [x, total] = [rt.zeros([2, 3], { device }), rt.zeros([2], { device })];
      const step = rt.record(() => {
        const scaled = x.T.multiply(2);
        rt.calc('Sum', [scaled], new BufferArgs().addArg(total, 'add'), { axis: 0 });
        x.slice(1).write([1, 2, 3]);
      });
      t.teardown(() => step.dispose());
      const [created, product, sum, write] = step.nodes;
      t.like(created, { kind: 'create', device, buffer: 0, bytes: 24 });
      t.like(product, { kind: 'call', function: 'Multiply', kernel: 'portable', device });
      t.deepEqual(product.reads, [{ buffer: 1, dtype: 'float32', shape: [3, 2], strides: [1, 3], offset: 0 }, 2]);
      t.like(product.writes, [{ buffer: 0, mode: 'assign' }]);
      t.like(sum, {
        function: 'Sum',
        config: { axis: 0, keepDims: false },
        reads: [{ buffer: 0 }],
        writes: [{ buffer: 2, mode: 'add' }],
      });
      t.like(write, { kind: 'write', target: { buffer: 1, offset: 3, shape: [3] } });

      const [map] = product.calls;
      t.like(map, { function: 'Map', reads: product.reads, schedule: { loops: [{ kind: 'map' }] } });
      const reduce = sum.calls.find((node) => node.function === 'Reduce');
      t.like(reduce.schedule.loops, [{ kind: 'reduce', length: 3 }]);
      t.regex(
        String(step),
        /^#0 float32\[3,2\] = Multiply\(#1 float32\[3,2\], 2\) by portable on \w+\n {2}#0 .* = Map\(/,
      );
    },
  );

  test.serial(`each stage of the compiler prints what it made on ${device}`, (t) => {
    const x = rt.zeros([4, 8], { device });
    const step = rt.record(() => rt.call('Map', [x], { code: '(x) => { const y = exp(x); return y * y + y * y; }' }));
    t.teardown(() => step.dispose());
    const { tree, lowered, optimised, schedule } = step.nodes.at(-1).stages();
    const count = (text, word) => text.split(` ${word} `).length - 1;
    t.regex(tree, /y%\d+: float32 = exp\(x%0\)/);
    t.notRegex(lowered, /exp/);
    t.is(count(lowered, 'mul') - count(optimised, 'mul'), 1);
    t.regex(schedule, /^map over \[32\]\n {2}input float32 in slot 0: from 0, strides \[1\]/);
  });

  test.serial(`a failure in a replay names the recorded call on ${device}`, async (t) => {
    const x = rt.tensor([1, 2], { device });
    const step = rt.record(() =>
      rt.call('Map', [x.add(1)], { code: "(x) => { check(x > 0, 'too low'); return x; }" })[0].sum(),
    );
    t.teardown(() => step.dispose());
    x.write([1, -2]);
    await t.throwsAsync(async () => (step.replay(), step.result.read()), {
      message: /^Map\(float32\[2\]\) on \w+.*too low/,
    });
  });
}
