// node examples/decoder/main.js [--device cpu] [--tokens 24] [--seed 0]
// Generates with a small decoder. After the prompt, each token is one replay and one read: all that changes is on the device.
import { parseArgs } from 'node:util';
import { createRuntime } from 'opyard';
import { decoder } from './model.js';

const SIZES = { layers: 2, width: 64, heads: 4, vocabulary: 1000, context: 256 };
const PROMPT = [17, 404, 9, 250, 61, 3, 999, 42];
const LIKELIEST = 8;

const text = { type: 'string' };
const { values: flags } = parseArgs({ options: { device: text, tokens: text, seed: text } });
const [count, seed, most] = [Number(flags.tokens ?? 24), Number(flags.seed ?? 0), SIZES.context - PROMPT.length];
if (!Number.isInteger(count) || count < 2 || count > most) {
  console.error(`--tokens takes a whole number from 2 to ${most}.`);
  process.exit(2);
}
const rt = await createRuntime({ devices: flags.device && [flags.device] });
const device = flags.device ?? rt.devices.findLast(({ software }) => !software).type;

// The weights are random, so the tokens mean nothing. Trained ones would be loaded here, in the same order.
let drawn = 0;
const weight = (shape, std, mean = 0) =>
  rt.call('Random', [], { shape, seed: ++drawn, distribution: 'normal', std, mean }, { device })[0];
const model = decoder(rt, device, weight, SIZES);

const ints = (data) => rt.tensor(data, { dtype: 'int32', device });
const [token, position] = [ints([0]), ints(0)];

/** Reads some tokens, draws the next into `token`, and moves on. The position is also the random counter. */
function advance(tokens) {
  const [logits, [chance]] = [model.logits(tokens, position), rt.call('Random', [position], { shape: [], seed })];
  const next = model.sample(logits, chance, LIKELIEST);
  rt.calc('Add', [position, tokens.size], [position]);
  rt.calc('Copy', [next], [token]);
  for (const each of [logits, chance, next]) each.dispose();
}

advance(ints(PROMPT));
const generated = await token.toArray();
// Recording takes a step too.
const step = rt.record(() => advance(token), { fuse: true });
generated.push(...(await token.read()));

const start = performance.now();
while (generated.length < count) {
  step.replay();
  generated.push(...(await token.read()));
}
console.log(`Prompt: ${PROMPT.join(' ')}\nTokens: ${generated.join(' ')}`);
console.log(`${count - 2} replays on the ${device} took ${(performance.now() - start).toFixed(1)} ms.`);
await rt.dispose();
