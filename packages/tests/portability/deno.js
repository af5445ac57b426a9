// Deno's WebGPU is Firefox's: wgpu, with the shader compiler naga. scripts/deno.js runs the two halves side by side.
import assert from 'node:assert/strict';
import { createRuntime } from 'opyard';
import { declarePaths, declareTrials } from './trials.js';

const { Deno, navigator } = globalThis;
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const rt = await createRuntime({ devices: ['cpu', 'gpu'], threads: 1, gpu: { device } });

/** As much of ava's assertions as the trials use. */
const t = { is: assert.equal, deepEqual: assert.deepEqual, throwsAsync: assert.rejects };
/** The runtime's pools keep buffers from one test to the next. */
const shared = { sanitizeOps: false, sanitizeResources: false };

/** Declares every other trial, starting with number `half`. */
export function testHalf(half) {
  let count = 0;
  const test = (name, run) => count++ % 2 === half && Deno.test({ name, ...shared, fn: () => run(t) });
  declareTrials(test, rt, 1);
  declarePaths(test, rt);
}
