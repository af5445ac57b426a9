// node examples/count-objects/generate.js STACK.zarr [--shape 1024,2048,2048]
// Writes a uint16 stack of any size, with a known number of bright balls on a noisy background.
import { parseArgs } from 'node:util';
import { createRuntime } from 'opyard';
import { chunked } from 'opyard/chunked';

/** Each whole cube of this side has one ball. It divides no chunk's side, so many balls lie across chunks. */
const CELL = 45;

const code = `(z, y, x) => {
  const cellOf = (at) => int32(floor(float32(at) / CELL + 0.01));
  const [k, j, i] = [cellOf(z), cellOf(y), cellOf(x)];
  const mixed = (a, b, c) => Math.imul(Math.imul(a, 7919) ^ Math.imul(b, 104729) ^ Math.imul(c, 1299709), 0x2c1b3c6d);
  const bits = mixed(k + 1, j + 1, i + 1);
  const offset = (at, cell, shift) => at - cell * CELL - 19 - ((bits >> shift) & 7);
  const squares = offset(z, k, 16) ** 2 + offset(y, j, 19) ** 2 + offset(x, i, 22) ** 2;
  const inside = (squares <= (8 + ((bits >> 25) & 3)) ** 2) & (k < deep) & (j < high) & (i < wide);
  return uint16(200 + ((mixed(z, y, x) >> 20) & 255) + (inside ? 2000 : 0));
}`;

const options = { shape: { type: 'string', default: '1024,2048,2048' } };
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const shape = flags.shape.split(',').map(Number);
const [deep, high, wide] = shape.map((length) => Math.floor(length / CELL));

const rt = await createRuntime({ devices: ['cpu'] });
const places = shape.map((stop, axis) =>
  rt.call('Arange', [], { stop, dtype: 'int32' })[0].reshape([1, 1, 1].with(axis, stop)),
);
const [stack] = chunked(rt, { memory: '512MiB' }).call('Map', places, { code, constants: { CELL, deep, high, wide } });
await stack.save(positionals[0], { chunks: [64, 256, 256] });
console.log(`${positionals[0]}: ${deep * high * wide} objects`);
