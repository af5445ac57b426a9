// Expected values that NumPy, SciPy, scikit-image and PyTorch computed: see cases/README.md.
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { check } from './check.js';
import { casesOf } from './read-cases.js';

/** A second adapter gets one of this many of each Function's cases: nearly every case compiles a shader. */
const STRIDE = process.env.OPYARD_SUITE === 'adapter' ? 8 : 1;

/** Declares a test for each Function of a file of cases, on each device. */
export function testCases(file) {
  for (const device of DEVICES) {
    for (const [name, cases] of casesOf(file, device)) {
      test.serial(`${name} gives the expected values on ${device}`, async (t) => {
        for (const each of cases.filter((_, i) => i % STRIDE === 0))
          await rt.scope((scope) => check(t, scope, each, device));
      });
    }
  }
}
