// What checkFunction catches in hand-written WGSL.
import test from 'ava';
import { kernel } from 'opyard';
import { checkWith, culprits, declareScale, portable } from './scale.js';

async function check({ body = 'y[i] = uniforms.factor * x[i];', groups = (n) => Math.ceil(n / 64), ...options }) {
  const Scale = declareScale({ dtypes: ['float32'] });
  const { handles, strided } = options;
  const shader = kernel(Scale, 'gpu', {
    handles,
    accepts: ([x]) => !strided || x.layout.contiguous,
    calc(inputs, outputs, { config, dispatch }) {
      const [x, y] = [inputs.at(0), outputs.at(0)];
      dispatch({
        buffers: { x, y },
        strided,
        uniforms: { n: { u32: x.size }, factor: { f32: config.factor } },
        workgroups: [groups(x.size)],
        wgsl: `@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
          let i = id.x;
          if (i < uniforms.n) { ${body} }
        }`,
      });
    },
  });
  return checkWith([Scale], [portable(Scale), shader], { effort: 'quick' });
}

test.serial('a correct shader passes on gpu', async (t) => {
  t.like(await check({}), { ok: true, notes: [] });
});

test.serial('a shader that is given too few workgroups, at the first size that needs two, on gpu', async (t) => {
  const report = await check({ groups: () => 1, handles: { wholeOutput: true } });
  t.deepEqual(culprits(report), ['unwritten: gpu on gpu']);
  const [rows, columns] = report.failures[0].inputs[0].shape;
  t.true(rows * columns > 64 && rows * columns < 80);
});

test.serial('a shader that disagrees with the CPU on gpu', async (t) => {
  t.deepEqual(culprits(await check({ body: 'y[i] = uniforms.factor * abs(x[i]);' })), ['disagreement: gpu on gpu']);
});

test.serial("a shader that binds whole buffers and forgets its arguments' offsets on gpu", async (t) => {
  t.true(culprits(await check({ strided: true })).includes('stray-write: gpu on gpu'));
});

test.serial("a shader that does not compile, against its author's own line, on gpu", async (t) => {
  const report = await check({ body: 'y[i] = uniforms.facter * x[i];' });
  t.deepEqual(culprits(report), ['error: gpu on gpu']);
  t.regex(report.failures[0].message, /BAD_CODE: WGSL, line 3, column \d+: .*facter/);
});
