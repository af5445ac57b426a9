// Matrix handles through the C API, which gives status codes and never throws.
import { createRuntime } from 'opyard';
import { Status, createCApi } from 'opyard/capi';

const rt = await createRuntime();
const c = createCApi(rt);
const nameOf = (status) => Object.keys(Status).find((name) => Status[name] === status);

for (const { type } of rt.devices) {
  const handle = c.matrixCreate(128, 32, type === 'gpu');
  const row = Float32Array.from({ length: 32 }, (_, i) => i / 2);
  const [back, shape] = [new Float32Array(32), {}];
  c.matrixSetRow(handle, 127, row);
  await c.matrixGetRow(handle, 127, back);
  c.matrixGetShape(handle, shape);
  console.log(`${type}: ${shape.height} by ${shape.width}, the last row ends in ${back.at(-1)}`);
  console.log(`${type}: row 128 is ${nameOf(c.matrixSetRow(handle, 128, row))}`);
  c.matrixDestroy(handle);
}
console.log(`destroying a "none" handle is ${nameOf(c.matrixDestroy(c.matrixCreateNone()))}`);
await rt.dispose();
