// Tests as rows of a table: a call, and the tensors that it must give or the code of its error.
import test from 'ava';
import { DTYPES } from 'opyard';
import { DEVICES, rt } from '../support/runtime.js';

/** By dtype, a function that describes a tensor: from nested arrays, or from flat values and a shape. */
export const of = Object.fromEntries(DTYPES.map((dtype) => [dtype, (data, shape) => ({ dtype, data, shape })]));

export const range = (length, valueAt = (i) => i) => Array.from({ length }, (_, i) => valueAt(i));

export const tensorOf = (scope, { data, ...options }, device) => scope.tensor(data, { ...options, device });

/** Asserts a tensor's dtype, shape and values, those within `tolerance`. A zero's sign does not count. */
export async function matches(t, found, expected, label, tolerance = 0) {
  t.deepEqual([found.dtype, found.shape], [expected.dtype, expected.shape], label);
  const [got, want] = [await found.read(), await expected.read()];
  const near = (a, b) => a === b || Object.is(a, b) || Math.abs(Number(a - b)) <= tolerance;
  const at = want.findIndex((value, i) => !near(got[i], value));
  t.is(at, -1, `${label}: element ${at} is ${got[at]}, not ${want[at]}`);
}

/** Declares a test on each device for each row. What a row has besides these keys is the call's config. */
export function testRows(name, rows) {
  for (const device of DEVICES) {
    for (const [title, { inputs, gives, error, tolerance, ...config }] of Object.entries(rows)) {
      test.serial(`${title} on ${device}`, (t) =>
        rt.scope(async (scope) => {
          const args = inputs.map((input) => (input.dtype ? tensorOf(scope, input, device) : input));
          const call = () => scope.call(name, args, config, { device });
          if (error) return t.throwsAsync(async () => call()[0].read(), error);
          const outputs = call();
          t.is(outputs.length, gives.length);
          for (const [k, y] of outputs.entries())
            await matches(t, y, tensorOf(scope, gives[k], 'cpu'), `output ${k}`, tolerance);
        }),
      );
    }
  }
}
