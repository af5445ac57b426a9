// What is timed. A workload has a `step` that gives what is read back first, and a `feed` that uploads its input.
import { decoder } from '../../examples/decoder/model.js';
import { sizeOf } from '../harness/inputs.js';
import { resnet } from './resnet.js';
import { CHANCE, checkedOf, tokensOf, weightsBy } from './sizes.js';

const STRETCH = '(pool, [i]) => pool.at((start + i) % pool.size) * scale + mean';

/** Makes weights on the pool's device, and lists them in `owned`. */
const weightsOf = (rt, pool, owned) =>
  weightsBy((shape, start, scale, mean) => {
    const size = sizeOf(shape);
    owned.push(rt.call('Generate', [pool], { shape: [size], constants: { start, scale, mean }, code: STRETCH })[0]);
    return owned.at(-1).reshape(shape);
  });

const disposer = (owned) => () => owned.forEach((each) => each.dispose());

/** Reads the tokens from `first` to before `end`, after those before them, and samples the next. */
function gpt(rt, pool, sizes, first, end) {
  const [{ device }, owned, all] = [pool, [], tokensOf(sizes)];
  const model = decoder(rt, device, weightsOf(rt, pool, owned), sizes);
  const ints = (data) => rt.tensor(data, { dtype: 'int32', device });
  const [tokens, start, chance] = [ints(all.subarray(first, end)), ints(first), rt.tensor(CHANCE, { device })];
  if (first > 0) {
    const before = [ints(all.subarray(0, first)), ints(0)];
    owned.push(...before, model.logits(...before));
  }
  return {
    feed: () => (tokens.write(all.subarray(first, end)), start.write(first), chance.write(CHANCE)),
    step() {
      const logits = model.logits(tokens, start);
      return [model.sample(logits, chance, sizes.likeliest), logits];
    },
    checked: async ([token, logits]) => [...(await token.read()), ...checkedOf(await logits.read())],
    dispose: disposer([...owned, model, tokens, start, chance]),
  };
}

/** The images stay on the device. The last one's logits are checked. */
function classifier(rt, pool, sizes, batch) {
  const owned = [];
  const weight = weightsOf(rt, pool, owned);
  const [model, images] = [resnet(rt, weight, sizes), weight([batch, 3, sizes.side, sizes.side], 1)];
  return {
    feed() {},
    step: () => [model(images)],
    checked: async ([logits]) => checkedOf(await logits.slice(-1).read()),
    dispose: disposer(owned),
  };
}

/** Each workload, from a runtime, the pool of numbers on a device, and the sizes. */
export const WORKLOADS = {
  'gpt2-token': (rt, pool, { gpt: sizes }) => gpt(rt, pool, sizes, sizes.prompt, sizes.prompt + 1),
  'gpt2-prompt': (rt, pool, { gpt: sizes }) => gpt(rt, pool, sizes, 0, sizes.prompt),
  'resnet18-1': (rt, pool, sizes) => classifier(rt, pool, sizes.resnet, 1),
  'resnet18-32': (rt, pool, sizes) => classifier(rt, pool, sizes.resnet, sizes.resnet.batch),
};

/** One step, as an application would take it: it ends when the result has been read. */
export async function take(workload, recording) {
  workload.feed();
  recording?.replay();
  const results = recording?.result ?? workload.step();
  await results[0].read();
  return results;
}
