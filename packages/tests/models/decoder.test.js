import test from 'ava';
import { checkerOf } from '../../../bench/harness/check.js';
import { dataOf } from '../../../bench/harness/inputs.js';
import { TOLERANCE, expectedOf } from '../../../bench/models/expected.js';
import { POOL, SIZES } from '../../../bench/models/sizes.js';
import { WORKLOADS, take } from '../../../bench/models/workloads.js';
import { decoder } from '../../../examples/decoder/model.js';
import { run } from '../support/cli.js';
import { rt } from '../support/runtime.js';
import '../support/steady-memory.js';

for (const name of ['gpt2-token', 'resnet18-32']) {
  test.serial(`a small ${name} is replayed to the results of plain loops, and leaks nothing, on cpu`, async (t) => {
    const pool = rt.tensor(dataOf(POOL, 0));
    const before = rt.memory().cpu.tensors;
    const workload = WORKLOADS[name](rt, pool, SIZES.smoke);
    const recording = rt.record(workload.step, { fuse: true });
    const found = await workload.checked(await take(workload, recording));
    t.is(checkerOf(expectedOf(name, 'smoke'), TOLERANCE)(found), undefined);
    for (const each of [recording, workload]) each.dispose();
    t.is(rt.memory().cpu.tensors, before);
  });
}

test.serial("the decoder example's replays generate what reading the whole text anew does, on cpu", async (t) => {
  const { stdout, stderr } = await run(process.execPath, 'examples/decoder/main.js --device cpu --tokens 6'.split(' '));
  const [text, generated] = stdout.split('\n', 2).map((line) => line.match(/\d+/g).map(Number));
  t.is(generated.length, 6, stderr);
  let seed = 0;
  const weight = (shape, std, mean = 0) =>
    rt.call('Random', [], { shape, seed: ++seed, distribution: 'normal', std, mean })[0];
  const model = decoder(rt, 'cpu', weight, { layers: 2, width: 64, heads: 4, vocabulary: 1000, context: 256 });
  for (const [i, token] of generated.entries()) {
    const logits = model.logits(rt.tensor(text, { dtype: 'int32' }), rt.tensor(0, { dtype: 'int32' }));
    const [chance] = rt.call('Random', [], { shape: [], seed: 0, counter: i && text.length - 1 });
    t.deepEqual(await model.sample(logits, chance, 8).toArray(), [token]);
    text.push(token);
  }
});
