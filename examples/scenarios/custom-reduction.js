// An exact int64 reduction with the caller's own combiner, prepared once and then called into a given output.
import { BufferArgs, createRuntime } from 'opyard';

const rt = await createRuntime();
const data = BigInt64Array.from({ length: 140 * 3 }, (_, i) => 2n ** 53n + BigInt(i));
const reduce = rt.create('Reduce', {
  axis: 0,
  code: { kernel: 'return plus(input1, input2);', functions: 'function plus(a, b) { return a + b; }' },
});

for (const { type: device } of rt.devices) {
  const sums = rt.zeros([3], { dtype: 'int64', device });
  const inputs = new BufferArgs().addArg(rt.tensor(data, { shape: [140, 3], device }));
  const outputs = new BufferArgs().addArg(sums);
  await reduce.prepareFor(inputs, outputs);
  reduce.calc(inputs, outputs);
  console.log(`${device}: ${(await sums.read()).join(' ')}`);
}
await rt.dispose();
