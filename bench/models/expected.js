// What each workload must give. At full size the plain loops take minutes, so their results are kept in expected.json:
// `node bench/models/expected.js` writes it.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { dataOf } from '../harness/inputs.js';
import { gpt, resnet, sampled } from './loops.js';
import { POOL, SIZES, checkedOf } from './sizes.js';

export const TOLERANCE = 1e-4;

const FILE = new URL('expected.json', import.meta.url);
const rounded = (logits) => checkedOf(logits).map((value) => Number(value.toFixed(6)));

function computed(sizes) {
  const [logitsAfter, logitsOf] = [gpt(dataOf(POOL, 0), sizes.gpt), resnet(dataOf(POOL, 0), sizes.resnet)];
  const withToken = (logits) => [sampled(logits, sizes.gpt.likeliest), ...rounded(logits)];
  return {
    'gpt2-token': withToken(logitsAfter(sizes.gpt.prompt)),
    'gpt2-prompt': withToken(logitsAfter(sizes.gpt.prompt - 1)),
    'resnet18-1': rounded(logitsOf(0)),
    'resnet18-32': rounded(logitsOf(sizes.resnet.batch - 1)),
  };
}

const known = {};

/** The checked values of a workload, at the size 'full' or 'smoke'. */
export function expectedOf(name, size) {
  known[size] ??= size === 'full' ? JSON.parse(readFileSync(FILE, 'utf8')) : computed(SIZES[size]);
  return known[size][name];
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(FILE, `${JSON.stringify(computed(SIZES.full))}\n`);
