// Calls every Function with its examples' configs and inputs, spoilt at random, and gathers what should never come out.
// For longer than the test does: node packages/tests/load/config-fuzzer.js SECONDS SEED DEVICE
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { DTYPES, OpyardError, createRuntime, sizeOf } from 'opyard';
import * as ops from 'opyard/ops';
import { seeded } from '../support/random.js';

const cycle = {};
cycle.axis = cycle;
const NUMBERS = [
  0,
  1,
  2,
  3,
  5,
  -1,
  -2,
  -0,
  0.5,
  1e-30,
  1000,
  2 ** 31,
  -(2 ** 31) - 1,
  2 ** 53 - 1,
  1e300,
  NaN,
  Infinity,
];
const ODDITIES = [
  [undefined, null, true, false, '', '1', 'constructor', '__proto__', 2n ** 70n, -1n, Symbol('odd'), () => 1, cycle],
  [new Map(), new Date(0), Object.create(null), Int32Array.of(1, 2), Object.assign([], { length: 3 })],
  [JSON.parse('{ "__proto__": 1 }'), { toString: 1 }, { kernel: 'return 1;' }, { constructor: null }],
].flat();
/** An error of JavaScript's own means a check is missing, even when it comes wrapped. */
const UNCHECKED = [TypeError, RangeError, ReferenceError, WebAssembly.RuntimeError];

function anyValue(random, depth = 0) {
  const kind = random();
  if (kind < 0.55) return random.pick(NUMBERS);
  if (kind < 0.65) return random.pick(DTYPES);
  if (kind < 0.8 || depth > 2) return random.pick(ODDITIES);
  return Array.from({ length: random.int(0, 4) }, () => anyValue(random, depth + 1));
}

/** A value near to `value`, so that many get past the schema. */
function mutated(value, schema, random) {
  if (schema?.enum && random() < 0.8) return random.pick(schema.enum);
  if (schema?.type === 'boolean' && random() < 0.8) return random() < 0.5;
  if (!Array.isArray(value) || random() < 0.2) return anyValue(random);
  const at = random.int(0, value.length);
  return value.toSpliced(at, random.int(0, 4) && 1, ...(random() < 0.9 ? [mutated(value[at], undefined, random)] : []));
}

function spoiltConfig(example, properties, random) {
  if (random() < 0.03) return anyValue(random);
  const config = { ...example };
  for (let left = random.int(0, 2); left > 0; left--) {
    const key = random.pick(random() < 0.95 ? Object.keys(properties) : ['axis', 'constructor', '']) ?? 'extra';
    config[key] = mutated(config[key] ?? properties[key]?.default, properties[key], random);
  }
  return config;
}

function argumentOf(s, given, device, random) {
  if (random() < 0.02) return anyValue(random);
  if (given === null || typeof given !== 'object') return given;
  if (given.format) return s.sparse({ ...given, device });
  const { data = given, shape, dtype } = Array.isArray(given) ? {} : given;
  const x = s.tensor(data, { shape, dtype, device });
  if (random() < 0.8) return x;
  const resized = random() < 0.5 ? x.shape : x.shape.toSpliced(random.int(0, 3), random.int(0, 1), random.int(0, 3));
  return s.zeros(resized, { dtype: random() < 0.5 ? x.dtype : random.pick(DTYPES), device });
}

function isClean(error) {
  if (!(error instanceof OpyardError) || error.code === 'KERNEL_FAILED') return false;
  let cause = error;
  while (cause instanceof OpyardError) cause = cause.cause;
  return !UNCHECKED.some((kind) => cause instanceof kind) || error.code === 'OUT_OF_MEMORY';
}

const FUNCTIONS = Object.values(ops).filter((fn) => fn.examples?.length);

/** Makes calls while `goOn(count)`. With `computes` false it only validates and plans them, and so compiles nothing. */
export async function fuzzConfigs(rt, { seed, device, computes, goOn, report = () => {} }) {
  const random = seeded(seed);
  const schemas = new Map(FUNCTIONS.map((fn) => [fn, rt.describe(fn).config.properties ?? {}]));
  const tally = { accepted: 0, refused: 0, faults: [] };
  while (goOn(tally.accepted + tally.refused)) {
    const fn = random.pick(FUNCTIONS.filter((each) => random() < 0.2 || Object.keys(schemas.get(each)).length));
    const example = random.pick(fn.examples);
    const config = spoiltConfig(example.config, schemas.get(fn), random);
    await rt.scope(async (s) => {
      const inputs = example.inputs.map((given) => argumentOf(s, given, device, random));
      const call = () => `${fn.name} ${inspect([inputs, config], { breakLength: Infinity, depth: 5, compact: true })}`;
      report(call);
      try {
        rt.explain(fn, inputs, config, { device });
        const small = rt.infer(fn, inputs, config).every(({ shape }) => sizeOf(shape) < 2 ** 20);
        if (computes && small) await Promise.all(s.call(fn, inputs, config, { device }).map((y) => y.read()));
        tally.accepted++;
      } catch (error) {
        tally.refused++;
        if (!isClean(error)) tally.faults.push(`${call()}\n  ${String(error?.code)} ${String(error?.message)}`);
      }
    });
  }
  return tally;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const [seconds = 60, seed = 1, device = 'cpu'] = process.argv.slice(2);
  const rt = await createRuntime({ devices: [device] });
  const goOn = () => performance.now() < 1000 * seconds;
  const report = process.env.TRACE ? (call) => console.error(call()) : undefined;
  const { faults, ...counts } = await fuzzConfigs(rt, { seed: Number(seed), device, computes: true, goOn, report });
  console.log([...faults, JSON.stringify({ ...counts, faults: faults.length })].join('\n'));
  process.exitCode = Number(faults.length > 0);
  await rt.dispose();
}
