// An application, which the test bundles against the installed package. The test calls what it leaves in `globalThis`.
import { createRuntime } from 'opyard';
import { fromBytes, load, toBytes } from 'opyard/io';
import { loadOnnx } from 'opyard/onnx';
import { check } from './check.js';

/** As much of ava's `t` as `check` uses. */
const t = {
  is(actual, expected, message) {
    if (actual !== expected) throw new Error(message);
  },
  deepEqual: (actual, expected, message) => t.is(JSON.stringify(actual), JSON.stringify(expected), message),
  throwsAsync: async (work, { code }, message) => t.is((await work().catch((error) => error)).code, code, message),
};

globalThis.application = createRuntime({ threads: 2 }).then((rt) => ({
  devices: () => rt.devices,

  /** The failures among conformance cases, which come as lines of JSON. */
  async conform(lines, device) {
    const failures = [];
    for (const each of lines.map((line) => JSON.parse(line))) {
      await rt.scope((scope) => check(t, scope, each, device)).catch(({ message }) => failures.push(message));
    }
    return failures;
  },

  /** The sum of the integers below 2^22, several times, so that workers have started by the last. */
  async largeSums(device) {
    const x = rt.call('Arange', [], { stop: 2 ** 22 }, { device })[0];
    const sums = [];
    for (let round = 0; round < 5; round++) {
      sums.push(String(await x.sum().toArray()));
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return [...new Set(sums)];
  },

  /** A real function, which the bundler has minified, on a fetched table, through a file's bytes. */
  async files(device) {
    const table = await load(rt, 'table.csv', { device });
    const [squares] = rt.call('Map', [table], { code: (value) => Math.abs(value) * value });
    return (await fromBytes(rt, await toBytes('tif', squares, { compression: 'deflate' }), 'tif')).toArray();
  },

  /** A fetched model, whose weights are in a file beside it. */
  async model(device) {
    const model = await loadOnnx(rt, 'model.onnx', { device });
    const { y } = await model.run({ x: rt.tensor([[1, 2]], { device }) });
    return y.toArray();
  },

  /** The values of a fetched file. */
  values: async (name) => Array.from(await (await load(rt, name)).read()),
}));
