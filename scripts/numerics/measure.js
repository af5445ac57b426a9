// Prints the worst error of each maths function, dtype and device as a Markdown table. Needs python3 with NumPy.
// node scripts/numerics/measure.js [--count 200000] [--devices cpu,gpu] [--functions exp,log] [--dtypes float32]
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createRuntime } from 'opyard';
import { samples } from '../../packages/tests/numerics/samples.js';

const BINARY = 'divide,pow,atan2,hypot,fmod,remainder';
const UNARY =
  'sqrt,rsqrt,cbrt,exp,exp2,expm1,log,log1p,log2,log10,sin,cos,tan,asin,acos,atan,sinh,cosh,tanh,asinh,acosh,atanh,erf,erfc,lgamma';
const option = (fallback) => ({ type: 'string', default: fallback });
const { values: flags } = parseArgs({
  options: {
    count: option('200000'),
    devices: option('cpu,gpu'),
    functions: option(`${UNARY},${BINARY}`),
    dtypes: option('float16,float32,float64'),
  },
});
const [devices, functions, dtypes] = [flags.devices, flags.functions, flags.dtypes].map((flag) => flag.split(','));

const judge = spawn('python3', [fileURLToPath(new URL('reference.py', import.meta.url))], {
  stdio: ['pipe', 'pipe', 'inherit'],
});
const answers = createInterface(judge.stdout)[Symbol.asyncIterator]();
const rt = await createRuntime({ devices });

/** The worst error on each device. One past 4 ULP is reported with its arguments. */
async function measure(name, dtype) {
  const arity = BINARY.split(',').includes(name) ? 2 : 1;
  const data = samples(name, arity, dtype, Number(flags.count));
  const code = arity === 1 ? `(x) => ${name}(x)` : `(x, y) => ${name === 'divide' ? 'x / y' : `${name}(x, y)`}`;
  const errors = [];
  for (const device of devices) {
    const columns = await rt.scope((s) => {
      const inputs = data.map((each) => s.tensor(each, { dtype, device }));
      return Promise.all([...inputs, ...s.call('Map', inputs, { code })].map((tensor) => tensor.read()));
    });
    const flushes = device === 'gpu' && dtype === 'float32';
    judge.stdin.write(`${JSON.stringify({ name, dtype, arity, flushes, count: data[0].length })}\n`);
    for (const column of columns) judge.stdin.write(new Uint8Array(Float64Array.from(column).buffer));
    const { error, where } = JSON.parse((await answers.next()).value);
    if (!(error <= 4)) console.error(`${name} ${dtype} on ${device}: ${where}`);
    errors.push(Number(error).toFixed(2));
  }
  return errors;
}

const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
const headings = ['Function', ...dtypes.flatMap((dtype) => devices.map((device) => `${dtype} ${device}`))];
console.log(`${rt.devices.map(({ name }) => name).join('; ')}\n`);
row(headings);
row(headings.map(() => '---'));
for (const name of functions) {
  const cells = [name];
  for (const dtype of dtypes) cells.push(...(await measure(name, dtype)));
  row(cells);
}
judge.stdin.end();
await rt.dispose();
