// Expected values that NumPy, SciPy, scikit-image and PyTorch computed: see cases/README.md.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { check } from './check.js';

/** A second adapter gets one of this many of each Function's cases: nearly every case compiles a shader. */
const STRIDE = process.env.OPYARD_SUITE === 'adapter' ? 8 : 1;

/** Declares a test for each Function of a file of cases, on each device. */
export function testCases(file) {
  const lines = readFileSync(new URL(`cases/${file}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const cases = lines.map((line) => JSON.parse(line));
  for (const device of DEVICES) {
    const here = cases.filter(({ devices = DEVICES }) => devices.includes(device));
    for (const name of new Set(here.map((each) => each.function))) {
      test.serial(`${name} gives the expected values on ${device}`, async (t) => {
        for (const each of here.filter((one) => one.function === name).filter((_, i) => i % STRIDE === 0))
          await rt.scope((scope) => check(t, scope, each, device));
      });
    }
  }
}
