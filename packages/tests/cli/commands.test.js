import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { load, save } from 'opyard/io';
import { opyard } from '../support/cli.js';
import { DEVICES, rt } from '../support/runtime.js';

const cwd = mkdtempSync(join(tmpdir(), 'opyard-'));

const a = rt.tensor([1, 2, 3, 40, 50, 60.5], { shape: [2, 3] });
await save(join(cwd, 'a.npy'), a);
await save(join(cwd, 'two.npz'), { a, b: rt.tensor([1n, 2n ** 60n]) });
writeFileSync(join(cwd, 'doubt.csv'), '1,234;5\n');
writeFileSync(
  join(cwd, 'scale.mjs'),
  `import { defineFunction, definePlugin, kernel, z } from 'opyard';
   const Scale = defineFunction({
     name: 'Scale', inputs: ['x'], outputs: ['y'], config: z.object({ byFactor: z.number() }), infer: ([x]) => [x],
   });
   const calc = (inputs, outputs, { config, calc }) =>
     calc('Map', inputs, outputs, { constants: config, code: '(x) => x * byFactor' });
   export default definePlugin({ name: 'scale', functions: [Scale], kernels: [kernel(Scale, 'any', { calc })] });`,
);

test.after.always(() => rmSync(cwd, { recursive: true }));

async function output(t, line, ...more) {
  const { status, stdout, stderr } = await opyard([...line.split(' '), ...more], { cwd });
  t.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout;
}
const json = async (...args) => JSON.parse(await output(...args, '--json'));

test.serial('devices, list and describe say what the runtime says', async (t) => {
  t.regex(await output(t, 'devices'), /^cpu {2}.+\ngpu {2}.+\n$/);
  t.deepEqual(await json(t, 'list'), rt.functions());
  t.deepEqual(await json(t, 'describe Sum'), rt.describe('Sum'));
  t.regex(await output(t, 'describe Sum'), /^Sum\(x\) -> y\n.*--keep-dims .*Kernels: /s);
});

for (const device of DEVICES) {
  test.serial(`call reads a file and a number, and writes a file on ${device}`, async (t) => {
    t.is(await output(t, `call Add a.npy -3 --device ${device} --out y.npy`), '');
    t.deepEqual([...(await (await load(rt, join(cwd, 'y.npy'))).read())], [-2, -1, 0, 37, 47, 57.5]);
  });
}

test.serial('flags come from the schema, and override --config', async (t) => {
  const sums = { shape: [2, 1], dtype: 'float32', data: [6, 150.5] };
  t.deepEqual(await json(t, 'call Sum --keep-dims a.npy --axis -1'), [sums]);
  t.deepEqual(await json(t, 'call Sum two.npz:a --config {"axis":0,"keepDims":true} --axis=1'), [sums]);
  t.like(await json(t, 'call Sum a.npy --axis 0,1 --keepDims false --dtype float64'), [
    { shape: [], dtype: 'float64' },
  ]);
});

test.serial('a literal takes a dtype that the Function allows', async (t) => {
  t.like(await json(t, 'call Det [[2,0],[1,3]]'), [{ dtype: 'float64', data: [6] }]);
});

test.serial('a literal keeps every digit, and float16 is printed with few', async (t) => {
  t.like(await json(t, 'call Add [9007199254740993,true] 0'), [{ dtype: 'int64', data: ['9007199254740993', 1] }]);
  t.is(await output(t, 'call Cast [0.1,3.14159] --dtype float16'), 'float16[2]\n[0.1, 3.14]\n');
});

test.serial('--json loses nothing', async (t) => {
  t.like(await json(t, 'call Add two.npz:b 1'), [{ data: [2, '1152921504606846977'] }]);
  t.like(await json(t, 'call Divide [0,-1] 0'), [{ data: ['NaN', '-Infinity'] }]);
});

test.serial('a result is printed in columns, and abridged when large', async (t) => {
  t.is(await output(t, 'call Divide a.npy 10'), 'float32[2,3]\n[[ 0.1,  0.2,  0.3],\n [   4,    5, 6.05]]\n');
  const ramp = await output(t, 'call Generate --shape 5000 --code', '([i]) => i');
  t.is(ramp, 'int32[5000]\n[0, 1, 2, ..., 4997, 4998, 4999]\n');
});

test.serial('several outputs go to one .npz, or to a file each and then the screen', async (t) => {
  await output(t, 'call Map [1,2] --out both.npz --code', '(x) => [x + 1, x * 5]');
  t.deepEqual(await (await load(rt, join(cwd, 'both.npz'))).ys1.toArray(), [5n, 10n]);
  t.is(await output(t, 'call Map [1,2] --out first.csv --code', '(x) => [x + 1, x * 5]'), 'ys1: int64[2]\n[5, 10]\n');
  t.is(readFileSync(join(cwd, 'first.csv'), 'utf8'), '2\n3\n');
});

test.serial("--plugin brings a Function and its flags, and --decimal settles a table's doubt", async (t) => {
  const line = 'call Scale doubt.csv --by-factor 2 --decimal , --plugin scale.mjs';
  t.like(await json(t, line), [{ data: [2.468, 10] }]);
});

for (const [line, message] of [
  ['call Summ a.npy', /Did you mean 'Sum'/],
  ['call Sum a.npy --axes 0', /no flag --axes.*--axis/],
  ['call Sum a.npy --axis', /--axis needs a value/],
  ['call Sum a.npy --config {axis', /--config is not JSON/],
  ['call Sum absent.npy', /absent.npy.*no such file/],
  ['call Sum two.npz', /two.npz:NAME: a, b/],
  ['call Sum doubt.csv', /Line 1.*--decimal/],
  ['call Sum a.npy --device tpu', /tpu/],
  ['call Sum a.npy --out nowhere/y.npy', /nowhere\/y.npy: It cannot be written/],
  ['list --plugin absent.js', /absent.js does not exist/],
  ['lsit', /Did you mean list/],
]) {
  test.serial(`opyard ${line} fails in a line or two`, async (t) => {
    const { status, stdout, stderr } = await opyard(line.split(' '), { cwd });
    t.deepEqual({ status, stdout }, { status: 1, stdout: '' });
    t.regex(stderr, message);
    t.regex(stderr, /^error: .*\n(.*\n)?$/);
  });
}
