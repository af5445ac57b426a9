import { figureFrom, median } from '../harness/timing.js';

/** The median of the number that a program prints last, in a few fresh processes. */
const inFreshProcesses = (count, program) =>
  median(Array.from({ length: count }, () => figureFrom('--input-type=module', '--eval', program)));

/** From before the import to the result of a first Add, in milliseconds. */
const firstCall = (device) => `
  const start = performance.now();
  const { createRuntime } = await import('opyard');
  const rt = await createRuntime({ devices: ['${device}'] });
  const [y] = rt.call('Add', [rt.tensor([1, 2], { device: '${device}' }), 3]);
  if (String(await y.read()) !== '4,5') throw new Error('Add is wrong');
  console.log(performance.now() - start);`;

/** Each of the 3,500 small calls after the first, in microseconds: the engine has yet to optimise them. */
const coldCall = (device) => `
  const { createRuntime } = await import('opyard');
  const rt = await createRuntime({ devices: ['${device}'] });
  const x = rt.zeros([16, 16], { device: '${device}' });
  if ((await rt.call('Add', [x, 3])[0].read())[255] !== 3) throw new Error('Add is wrong');
  const start = performance.now();
  for (let i = 0; i < 3500; i++) rt.call('Add', [x, 3])[0].dispose();
  await rt.sync();
  console.log((performance.now() - start) / 3.5);`;

/** The time to the result of kernel code that was never seen, once the compiler itself has run. */
async function newKernel(scope, device) {
  const x = scope.zeros([64, 64], { device });
  const times = [];
  for (let terms = 1; terms <= 9; terms++) {
    const start = performance.now();
    const [y] = scope.call('Map', [x], { code: `(x) => max(x, 0) + sqrt(x * x + 1)${' + 1'.repeat(terms)}` });
    const [value] = await y.read();
    times.push(performance.now() - start);
    if (value !== terms + 1) throw new Error(`Map gave ${value}, not ${terms + 1}`);
  }
  return median(times);
}

/** How many wasm or WGSL modules are made while `work` runs. */
async function compilations(device, work) {
  const { globals } = device === 'gpu' ? await import('webgpu') : {};
  const [owner, name] = globals ? [globals.GPUDevice.prototype, 'createShaderModule'] : [WebAssembly, 'Module'];
  const original = owner[name];
  let count = 0;
  owner[name] = new Proxy(original, {
    apply: (...args) => (count++, Reflect.apply(...args)),
    construct: (target, args) => (count++, new target(...args)),
  });
  try {
    await work();
  } finally {
    owner[name] = original;
  }
  return count;
}

/** The modules that 200 calls compile, when `vary(i)` gives each one's shape and scalar. */
async function variants(scope, device, fn, config, vary) {
  const call = (i) => {
    const [shape, ...scalars] = vary(i);
    scope.call(fn, [scope.zeros(shape, { device }), ...scalars], config);
  };
  const count = await compilations(device, () => Array.from({ length: 200 }, (_, i) => call(i)));
  if (count === 0) throw new Error('not even the first compilation was seen');
  return count;
}

export default {
  title: 'The first call, and what compiles again',
  jobs({ device }) {
    const onCpu = (atMost) => (device === 'cpu' ? { atMost } : undefined);
    const shapeOf = (i) => [2 + ((i * 37) % 300), 2 + ((i * 91) % 400)];
    const counted = (name, atMost, ...sweep) => ({
      name,
      unit: 'compiled',
      target: { atMost },
      measure: (rt) => rt.scope((scope) => variants(scope, device, ...sweep)),
    });
    return [
      {
        name: 'first-call',
        unit: 'ms',
        target: onCpu(300),
        measure: () => inFreshProcesses(3, firstCall(device)),
      },
      { name: 'cold-call', unit: 'us', measure: () => inFreshProcesses(3, coldCall(device)) },
      { name: 'new-kernel', unit: 'ms', target: onCpu(10), measure: (rt) => rt.scope((s) => newKernel(s, device)) },
      counted('200-scalars', 1, 'Multiply', {}, (i) => [[64, 64], i + 0.5]),
      counted('200-shapes-subtract', 20, 'Subtract', {}, (i) => [shapeOf(i), 0.5]),
      counted('200-shapes-sum', 20, 'Sum', { axis: 0 }, (i) => [shapeOf(i)]),
    ];
  },
};
