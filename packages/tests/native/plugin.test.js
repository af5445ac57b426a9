import test from 'ava';
import koffi from 'koffi';
import { createRuntime } from 'opyard';
import { nativeKernels } from 'opyard/native';
import { codeBlocks } from '../manual/code-blocks.js';
import { withChecks } from '../manual/printed.js';
import { agree } from '../support/agree.js';
import { ROOT, opyard, run } from '../support/cli.js';
import { noise, plugin, rt, valuesOf, whole } from './runtime.js';
import '../support/steady-memory.js';

const threadsInUse = koffi.load(process.env.OPYARD_BLAS ?? 'libopenblas.so.0').func('int openblas_get_num_threads()');
const STARTED = threadsInUse();

const node = (input, env) => run(process.execPath, ['--input-type=module'], { input, env: { ...process.env, ...env } });

test.serial('it takes large calls, and leaves small and thin ones to the built-in kernels', (t) => {
  const isNative = (name, ...shapes) =>
    rt.explain(
      name,
      shapes.map((shape) => rt.zeros(shape)),
    ).kernel === 'native';
  for (const [name, large, small] of [
    [
      'MatMul',
      [
        [200, 200],
        [200, 200],
      ],
      [
        [16, 16],
        [16, 16],
      ],
    ],
    [
      'MatMul',
      [
        [100, 2, 300],
        [300, 300],
      ],
      [
        [2, 1000],
        [1000, 1000],
      ],
    ],
    [
      'Conv',
      [
        [1, 32, 40, 40],
        [64, 32, 5, 5],
      ],
      [
        [1, 32, 40, 40],
        [2, 32, 3, 3],
      ],
    ],
    ['Solve', [[200, 200], [200]], [[1000, 4, 4], [4]]],
    ['Svd', [[50, 50]], [[2, 2]]],
  ])
    t.deepEqual([isNative(name, ...large), isNative(name, ...small)], [true, false], name);
  t.is(rt.explain('Svd', [whole([2, 2], 'complex64')]).kernel, 'native');
});

test.serial('a bad call is an error, and the next one works', async (t) => {
  const [a, gone] = [whole([100, 100]), whole([100, 100])];
  gone.dispose();
  t.throws(() => rt.call('MatMul', [a, whole([99, 100])]), { code: 'SHAPE_MISMATCH' });
  t.throws(() => rt.calc('MatMul', [a, a], [whole([100, 99])]), { code: 'SHAPE_MISMATCH' });
  t.throws(() => rt.call('MatMul', [a, gone]), { code: 'DISPOSED' });
  t.throws(() => rt.call('MatMul', [a.cast('int32'), a], {}, { kernel: 'native' }), { code: 'NO_KERNEL' });
  t.throws(() => rt.call('Svd', [whole([1]).broadcastTo([2 ** 16, 2 ** 16])]), { code: 'OUT_OF_MEMORY' });
  t.deepEqual(await rt.call('MatMul', [whole([100, 0]), whole([0, 100])])[0].read(), new Float32Array(1e4));
});

test.serial('a library without BLAS is refused', (t) =>
  t.throwsAsync(nativeKernels({ library: 'libm.so.6' }), { code: 'NO_DEVICE', message: /libm\.so\.6.*cblas_sgemm/ }),
);

test.serial(
  "each runtime's calls run on its own number of threads, up to those that the library started with",
  async (t) => {
    const counts = [1, STARTED + 1, 2];
    const runtimes = await Promise.all(
      counts.map((threads) => createRuntime({ devices: ['cpu'], threads, plugins: [plugin] })),
    );
    for (const name of ['MatMul', 'Lstsq']) {
      const found = runtimes.map((each) => {
        each.call(name, [each.zeros([100, 100]), each.zeros([100, 100])]);
        return threadsInUse();
      });
      t.deepEqual(found, [1, STARTED, Math.min(2, STARTED)]);
    }
    for (const each of runtimes) await each.dispose();
  },
);

test.serial('a fused recording has the launches that it has without the plug-in, and follows its inputs', async (t) => {
  const plain = await createRuntime({ devices: ['cpu'] });
  const shapes = [[2, 64, 20, 20], [64, 64, 3, 3], [64], [400, 90], [90]];
  const [first, second] = await Promise.all([0, 1].map(() => Promise.all(shapes.map((shape) => whole(shape).read()))));
  const [native, expected] = [rt, plain].map((own) => {
    const inputs = shapes.map((shape, i) => own.tensor(first[i], { shape }));
    const [x, filters, bias, w, b] = inputs;
    const call = (...args) => own.call(...args)[0];
    const step = () => {
      const features = call('Maximum', [call('Conv', [x, filters, bias], { paddings: [1, 1] }), 0]);
      return call('Maximum', [call('MatMul', [features.reshape([128, 400]), w]).add(b), 0]);
    };
    const recording = own.record(step, { fuse: true });
    inputs.forEach((input, i) => input.write(second[i]));
    recording.replay();
    return recording;
  });
  // The built-in Conv has a launch more, in which it pads the images.
  const launchesOf = ({ launches }) => [...new Set(launches.map(({ functions }) => functions.join(' ')))];
  t.deepEqual(launchesOf(native), launchesOf(expected));
  const kernels = (await rt.profile(() => native.replay())).calls.map(({ kernel }) => kernel);
  t.is(kernels.filter((kernel) => kernel === 'native').length, 2, kernels.join());
  agree(t, await valuesOf(native.result), await valuesOf(expected.result), 'the replay');
});

test.serial('a recorded decomposition replays, and calls leave no memory behind', async (t) => {
  const [a, b] = [noise([40, 40]), noise([40])];
  const recording = rt.record(() => rt.call('Solve', [a, b.multiply(2)])[0], { fuse: true });
  a.write(await noise([40, 40]).read());
  recording.replay();
  agree(t, await rt.call('MatMul', [a, recording.result])[0].read(), await b.multiply(2).read(), 'a x', 1e-9);
  const [x, w] = [whole([4, 32, 9, 9]), whole([32, 32, 5, 5])];
  const before = rt.memory();
  rt.tidy(() => void [rt.call('Svd', [a]), rt.call('Conv', [x, w]), rt.call('MatMul', [x.T, x.T.slice(0, 0).T])]);
  t.deepEqual(rt.memory(), before);
});

test.serial('--native gives the command line these kernels', async (t) => {
  const { status, stdout, stderr } = await opyard(['describe', 'Svd', '--native']);
  t.is(status, 0, stderr);
  t.regex(stdout, /native/);
});

test.serial(
  "loading leaves the environment as it was, and refuses a koffi that LAPACK's stack would overflow",
  async (t) => {
    const load = "await (await import('opyard/native')).nativeKernels()";
    const settings = await node(
      `const before = JSON.stringify(process.env); ${load};
    console.log(JSON.stringify(process.env) === before);`,
      { OPENBLAS_THREAD_TIMEOUT: '25' },
    );
    t.is(settings.stdout, 'true\n', settings.stderr);
    const late = await node(
      `(await import('koffi')).load('libm.so.6'); ${load}.catch(({ message }) => console.log(message));`,
    );
    t.regex(late.stdout, /too small a stack/, late.stderr);
  },
);

test.serial('it works in a worker thread', async (t) => {
  const program = `const { createRuntime } = await import('${import.meta.resolve('opyard')}');
    const { nativeKernels } = await import('${import.meta.resolve('opyard/native')}');
    const rt = await createRuntime({ devices: ['cpu'], plugins: [await nativeKernels()] });
    const a = rt.call('Generate', [], { shape: [500, 500], code: '([i, j]) => i === j ? 2 : 0' })[0];
    console.log(await rt.call('Inverse', [a])[0].sum().toArray());`;
  const url = JSON.stringify(`data:text/javascript,${encodeURIComponent(program)}`);
  const { stdout, stderr } = await node(
    `new (await import('node:worker_threads')).Worker(new URL(${url}), { execArgv: [] });`,
  );
  t.is(stdout, '250\n', stderr);
});

for (const { line, code } of codeBlocks(`${ROOT}docs/native.md`)) {
  test.serial(`the code at docs/native.md:${line} runs, and prints what its comments say`, async (t) => {
    const { status, stderr } = await node(withChecks(code));
    t.is(status, 0, stderr);
  });
}
