// ONNX's own node tests, with its own tolerance. Each case either passes, or is refused by name.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { OpyardError, bytesOf } from 'opyard';
import { loadOnnx } from 'opyard/onnx';
import { NODE_TESTS } from '../../../scripts/onnx-node-tests.js';
import { ELEMENTS, Tensor } from '../../../scripts/onnx-writer.js';
import { DEVICES, rt } from '../support/runtime.js';

/** The names of the cases that are refused, and what the error must name. The first row that fits counts. */
const REFUSED = [
  [/FLOAT8|e4m3|e5m2|e8m0/, /element type float8/],
  [/FLOAT4|float4/, /element type float4/],
  [/INT[24]|int[24]/, /element type u?int[24]/],
  [/string|strnorm|regex|label_encoder/, /element type string|missing: .*(String|Regex|LabelEncoder)/],
  [
    /sequence_(?!batch|time)|_seq$|seq_none|_opt$|to_sequence|_sequence$|optional/,
    /missing: .*(Sequence|Optional)|A sequence/,
  ],
  [/ai_onnx_ml/, /missing: \w+ \(ai\.onnx\.ml\)/],
  [/adagrad|adam|momentum/, /missing: \w+ \(ai\.onnx\.preview\.training\)/],
  [/image_decoder/, /missing: ImageDecoder/],
  [/tfidf/, /missing: TfIdfVectorizer/],
  [/training_dropout(?!_zero)/, /Dropout in training mode/],
  [/qlinearmatmul_.._int8/, /QLinearMatMul.*int8 result/],
  [/^test_scan_sum/, /Scan before opset 9/],
];

const refusalOf = (name) => REFUSED.find(([pattern]) => pattern.test(name))?.[1];

/** Those with Bernoulli expect NumPy's random numbers. */
const NAMES = readdirSync(NODE_TESTS)
  .filter((name) => !name.includes('bernoulli'))
  .sort();

/** The cases that must give their expected values. */
export const PASSING = NAMES.filter((name) => !refusalOf(name));

function tensorIn(scope, path, device) {
  const { shape: lengths, type, raw, floats, int32s, int64s, doubles } = Tensor.decode(readFileSync(path));
  const [shape, dtype] = [lengths.map(Number), ELEMENTS[type]];
  const tensor = scope.zeros(shape, { dtype, device });
  const bits = (width) => tensor.view({ dtype: `uint${width}`, shape: [(tensor.size * bytesOf(dtype) * 8) / width] });
  if (raw.length > 0) bits(8).write(raw);
  else if (dtype.endsWith('float16')) bits(16).write(int32s);
  else tensor.reshape([-1]).write([...floats, ...int32s, ...doubles, ...int64s.map((each) => BigInt(String(each)))]);
  return tensor;
}

async function compare(t, name, actual, expected) {
  // The inverse DFT's expected values have rounding errors of their own, of 2e-7 where the answer is 0.
  const absolute = t.title.startsWith('dft_inverse') ? 1e-6 : 1e-7;
  t.deepEqual(
    { name, dtype: actual.dtype, shape: actual.shape },
    { name, dtype: expected.dtype, shape: expected.shape },
  );
  const [got, wanted] = [await actual.read(), await expected.read()];
  const relative = { bfloat16: 2 ** -6, float16: 1e-3, float32: 1e-3, float64: 1e-3 }[expected.dtype];
  const fits = (value, i) =>
    value === wanted[i] ||
    Object.is(value, wanted[i]) ||
    (relative && Math.abs(value - wanted[i]) <= absolute + relative * Math.abs(wanted[i]));
  const at = got.findIndex((value, i) => !fits(value, i));
  t.is(at, -1, `${name}[${at}] is ${got[at]}, not ${wanted[at]}`);
}

const check = (t, name, device) =>
  rt.scope(async (scope) => {
    const model = await loadOnnx(rt, join(NODE_TESTS, name, 'model.onnx'), { device });
    const file = (side, i) => join(NODE_TESTS, name, 'test_data_set_0', `${side}_${i}.pb`);
    try {
      const inputs = model.inputs.map((input, i) => [input.name, tensorIn(scope, file('input', i), device)]);
      const results = await model.run(Object.fromEntries(inputs));
      for (const [i, output] of model.outputs.entries()) {
        await compare(t, output.name, results[output.name], tensorIn(scope, file('output', i), 'cpu')).finally(() =>
          results[output.name].dispose(),
        );
      }
    } finally {
      model.dispose();
    }
  });

/** Declares the tests of one of two halves. Neighbours share shaders, so the halves are dealt in runs. */
export function declareHalf(half) {
  for (const name of NAMES.filter((_, i) => Math.floor(i / 32) % 2 === half)) {
    for (const device of DEVICES) {
      test.serial(`${name.replace('test_', '')} on ${device}`, async (t) => {
        const [message, before] = [refusalOf(name), rt.memory()];
        if (message) await t.throwsAsync(check(t, name, device), { instanceOf: OpyardError, message });
        else await check(t, name, device);
        t.deepEqual(rt.memory(), before);
      });
    }
  }
}
