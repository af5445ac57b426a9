// Random calls on random chunks give what they give in memory. OPYARD_SEEDS=100-200 tries more of them.
import test from 'ava';
import { isInexact, partsOf, sizeOf } from 'opyard';
import { chunked } from 'opyard/chunked';
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';
import { fresh, memoryFor, stored } from './arrays.js';
import { RECIPES } from './recipes.js';

const [first, last] = (process.env.OPYARD_SEEDS ?? '1-3').split('-').map(Number);
const SEEDS = { cpu: Array.from({ length: last - first + 1 }, (_, i) => first + i), gpu: [first] };
const ON_GPU = ['chains of filters', 'a Scan that is not commutative, under a filter', 'Label'];
const TOLERANCES = { bfloat16: 1e-2, float16: 2e-3, complex128: 1e-12, float32: 2e-5, float64: 1e-12 };

/** A recipe's inputs and its outputs, in memory. */
async function inMemory(recipe, seed, device) {
  const [random, inputs] = [seeded(seed), []];
  function input(shape, dtype, next = () => (isInexact(dtype) ? 100 * random() : random.int(0, 99))) {
    const values = Array.from({ length: sizeOf(shape) * partsOf(dtype) }, next);
    inputs.push(rt.tensor(values, { shape, dtype, device }));
    return inputs.at(-1);
  }
  const calls = [];
  const outputs = recipe.make(random, input, (name, args, config) => {
    calls.push({ name, args, config, results: rt.call(name, args, config) });
    return calls.at(-1).results;
  });
  return { random, inputs, calls, outputs };
}

/** The same calls on chunked arrays. Now and then an input stays a tensor. */
async function lazily({ random, inputs, calls, outputs }) {
  const [big, lazy] = [chunked(rt), new Map()];
  for (const [i, x] of inputs.entries()) {
    const chunks = x.shape.map((length) => random.int(Math.ceil(length / 4), Math.ceil(length / 1.5)));
    if (i === 0 || random() < 0.7) lazy.set(x, await big.open(await stored(x, chunks)));
  }
  for (const { name, args, config, results } of calls) {
    const operands = args.map((arg) => lazy.get(arg) ?? arg);
    big.call(name, operands, config).forEach((array, i) => lazy.set(results[i], array));
  }
  return outputs.map((y) => lazy.get(y));
}

for (const [title, recipe] of Object.entries(RECIPES)) {
  for (const device of ON_GPU.includes(title) ? ['cpu', 'gpu'] : ['cpu']) {
    test.serial(`${title}: any chunks give the results in memory on ${device}`, async (t) => {
      let mostTasks = 0;
      for (const seed of SEEDS[device]) {
        const made = await inMemory(recipe, seed * 1000 + title.length, device);
        const arrays = await lazily(made);
        const options = { out: arrays.map(() => fresh()) };
        const big = chunked(rt, { device, memory: memoryFor(arrays, made.random.int(3, 10), options) });
        mostTasks = Math.max(mostTasks, ...big.plan(arrays, options).map(({ tasks }) => tasks));
        const before = rt.memory();
        const results = await big.compute(arrays, options);
        t.deepEqual(rt.memory(), before);

        const calls = made.calls.map(({ name, args, config }) => `${name}(${args.join()}) ${JSON.stringify(config)}`);
        const message = `Seed ${seed}: ${calls.join('; ')}`;
        for (const [i, wanted] of made.outputs.entries()) {
          const [found, expected] = [
            await chunked(rt)
              .compute([results[i]])
              .then(([y]) => y.read()),
            await wanted.read(),
          ];
          t.deepEqual([results[i].dtype, results[i].shape], [wanted.dtype, wanted.shape], message);
          const tolerance = (recipe.rounds && TOLERANCES[wanted.dtype]) || 0;
          const isNear = (value, k) =>
            tolerance > 0 && Math.abs(value - expected[k]) <= tolerance * Math.abs(expected[k]);
          const wrong = found.findIndex((value, k) => !Object.is(value, expected[k]) && !isNear(value, k));
          t.is(wrong, -1, `${message}: output ${i} has ${found[wrong]} for ${expected[wrong]}`);
        }
        for (const x of [...made.inputs, ...made.calls.flatMap(({ results: each }) => each)]) x.dispose();
      }
      t.true(mostTasks > 2);
    });
  }
}
