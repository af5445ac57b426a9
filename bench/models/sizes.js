// The models' sizes and weights, which opyard, PyTorch and the plain loops all take from here.
import { input, sizeOf } from '../harness/inputs.js';

/** `prompt` is also the context of the one token. `likeliest` is the k of its sampling. */
export const SIZES = {
  full: {
    gpt: { layers: 12, width: 768, heads: 12, vocabulary: 50_257, context: 576, prompt: 512, likeliest: 40 },
    resnet: { base: 64, classes: 1000, side: 224, batch: 32 },
  },
  smoke: {
    gpt: { layers: 2, width: 32, heads: 2, vocabulary: 600, context: 24, prompt: 16, likeliest: 8 },
    resnet: { base: 4, classes: 10, side: 32, batch: 3 },
  },
};

/** Each weight is the next stretch of these numbers, scaled. Their count is prime, so no two rows are alike. */
export const POOL = input([1_000_003]);

/** What picks the sampled token. */
export const CHANCE = 0.5;

/** The prompt, and after it the one token. */
export const tokensOf = ({ prompt, vocabulary }) =>
  Int32Array.from({ length: prompt + 1 }, (_, i) => (i * 7919 + 13) % vocabulary);

/** Gives weights in turn, from `make(shape, start, scale, mean)`. The pool is uniform, and `spread` a standard deviation. */
export function weightsBy(make) {
  let used = 0;
  return (shape, spread, mean = 0) => {
    const start = used % POOL.shape[0];
    used += sizeOf(shape);
    return make(shape, start, spread * Math.sqrt(3), mean);
  };
}

/** About a hundred logits are checked, spread evenly. */
export const checkedOf = (logits) => [...logits].filter((_, i) => i % Math.ceil(logits.length / 100) === 0);
