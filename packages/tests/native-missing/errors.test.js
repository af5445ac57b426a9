// These need no library. The tests that do are the suite `native`.
import test from 'ava';
import { nativeKernels } from 'opyard/native';
import { opyard } from '../support/cli.js';

const INSTALL = /apt-get install libopenblas0/;

test('a library that is not there is NO_DEVICE, with the command that installs one', async (t) => {
  const error = await t.throwsAsync(nativeKernels({ library: '/no/such/libblas.so' }), { code: 'NO_DEVICE' });
  t.regex(error.message, /\/no\/such\/libblas\.so cannot be used/);
  t.regex(error.message, INSTALL);
});

test('wrong options are refused', async (t) => {
  await t.throwsAsync(nativeKernels({ libary: 'x' }), { code: 'BAD_CONFIG', message: /Did you mean 'library'/ });
  for (const options of ['libopenblas.so.0', null, { library: 3 }, { library: '' }])
    await t.throwsAsync(nativeKernels(options), { code: 'BAD_CONFIG' });
});

test('--native reads OPYARD_BLAS, and says what is wrong with it', async (t) => {
  const env = { ...process.env, OPYARD_BLAS: './package.json' };
  const { status, stderr } = await opyard(['call', 'Add', '1', '2', '--native'], { env });
  t.is(status, 1);
  t.regex(stderr, /^error: nativeKernels: \.\/package\.json cannot be used/);
  t.regex(stderr, INSTALL);
});
