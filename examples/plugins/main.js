// Loads each plug-in of this folder and calls it. `opyard check examples/plugins/layer-norm.js` checks one.
import { Container } from 'inversify';
import { createRuntime } from 'opyard';
import embedding from './embedding.js';
import handWritten from './hand-written.js';
import layerNorm from './layer-norm.js';
import smallProducts, { METRICS } from './override.js';
import scale from './scale.js';
import softplus from './softplus.js';
import stencil from './stencil.js';
import tracingDevice from './tracing-device/plugin.js';

const application = new Container();
application.bind(METRICS).toConstantValue({ count: (what) => console.log(`The application counts: ${what}`) });
const plugins = [softplus, scale, layerNorm, embedding, stencil, handWritten, tracingDevice];
const rt = await createRuntime({ plugins, parent: application });

for (const { type: device } of rt.devices) {
  const tensor = (data, options) => rt.tensor(data, { ...options, device });
  const x = tensor([1, 2, 6, -1, 0, 1], { shape: [2, 3] });
  const calls = [
    ['Softplus', [x]],
    ['Scale', [x], { factor: 10 }],
    ['LayerNorm', [x, tensor([1, 1, 1]), tensor([0, 0, 0])]],
    ['Embedding', [x, tensor([1], { dtype: 'int32' })]],
    ['Diffuse', [x]],
    ['Polynomial', [x], { coefficients: [2, 0, 1] }],
  ];
  for (const call of calls) {
    const values = Array.from(await rt.call(...call)[0].read(), (value) => value.toFixed(2));
    console.log(`${call[0]} on ${device}, by '${rt.explain(...call).kernel}':`, values.join(' '));
  }
}
console.log('The last loop on the tracing device:', rt.device('trace').trace.at(-1));

const quarterTurn = rt.tensor([0, -1, 1, 0], { shape: [2, 2], dtype: 'float64' });
rt.use(smallProducts);
console.log(await rt.call('MatMul', [quarterTurn, quarterTurn])[0].toArray());
rt.unuse(smallProducts);
console.log(`Unloaded, MatMul is back with '${rt.explain('MatMul', [quarterTurn, quarterTurn]).kernel}'.`);
await rt.dispose();
