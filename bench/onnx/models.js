// The bytes of the models that have no pretrained weights.
import { readFileSync } from 'node:fs';
import { Model, model, node, tensor } from '../../scripts/onnx-writer.js';
import { dataOf, sizeOf } from '../harness/inputs.js';
import { POOL, weightsBy } from '../models/sizes.js';

function seeded() {
  const pool = dataOf(POOL, 0);
  return weightsBy((shape, start, scale, mean) => {
    const values = new Float32Array(sizeOf(shape));
    for (let i = 0, at = start; i < values.length; i++, at = at + 1 === pool.length ? 0 : at + 1)
      values[i] = mean + scale * pool[at];
    return tensor(values, shape);
  });
}

/** A graph that export.py wrote, with weights that keep the size of what passes through it. */
export function exported(name) {
  const message = Model.decode(readFileSync(new URL(`${name}.onnx`, import.meta.url)));
  const { nodes, initializers } = message.graph;
  const gains = new Set(nodes.flatMap(({ type, inputs }) => (type === 'LayerNormalization' ? inputs[1] : [])));
  const weight = seeded();
  for (const each of initializers) {
    const shape = each.shape.map(Number);
    const spread = shape.length === 1 ? 0.02 : (sizeOf(shape) / shape[0]) ** -0.5;
    each.raw = weight(shape, name === 'encoder' ? spread / 2 : spread, gains.has(each.name) ? 1 : 0).raw;
  }
  return Model.encode(message).finish();
}

const BLOCK = 32;

/** GPT-2 in the form that ONNX Runtime's tools give a language model: 4-bit products, and a cache that goes in and out. */
export function gpt2({ layers, width, heads, vocabulary, context }) {
  const [weight, weights, nodes] = [seeded(), {}, []];
  const constant = (message) => {
    const name = `w${Object.keys(weights).length}`;
    weights[name] = message;
    return name;
  };
  const add = (type, inputs, outputs, attributes) => nodes.push(node(type, inputs.join(' '), outputs, attributes));

  function product(x, y, K, N, hasBias = true) {
    const shape = [N, K / BLOCK, BLOCK / 2];
    const bytes = new Uint8Array(sizeOf(shape));
    // Two codes from 1 to 15 in each byte, so that their mean is the zero point.
    for (let i = 0, state = nodes.length + 1; i < bytes.length; i++) {
      state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0;
      bytes[i] = 17 + (((state >>> 8) & 0xfff) % 15) + 16 * ((state >>> 20) % 15);
    }
    const inputs = [x, constant(tensor(bytes, shape)), constant(weight([N, K / BLOCK], 0.0005, 0.005))];
    add('com.microsoft:MatMulNBits', hasBias ? [...inputs, '- -', constant(weight([N], 0.02))] : inputs, y, {
      K,
      N,
      bits: 4,
      block_size: BLOCK,
    });
  }
  function addAndNorm(x, skip, y, sum) {
    const factors = [weight([width], 0.02, 1), weight([width], 0.02)].map(constant);
    add('com.microsoft:SkipLayerNormalization', [x, skip, ...factors], `${y} - - ${sum}`, { epsilon: 1e-5 });
  }

  add('Gather', [constant(weight([vocabulary, width], 0.5)), 'token'], 'word');
  add('Gather', [constant(weight([context, width], 0.5)), 'position'], 'place');
  addAndNorm('word', 'place', 'normed0', 'sum0');
  const inputs = { token: 'int64[1,1]', position: 'int64[1,1]', last: 'int32[1]', total: 'int32[]' };
  const outputs = { logits: 'float32' };
  for (let i = 0; i < layers; i++) {
    for (const cache of [`keys${i}`, `values${i}`]) {
      inputs[cache] = `float32[1,${heads},past,${width / heads}]`;
      outputs[`next-${cache}`] = 'float32';
    }
    product(`normed${i}`, `qkv${i}`, width, 3 * width);
    const [cached, made] = [`keys${i} values${i} last total`, `seen${i} next-keys${i} next-values${i}`];
    add('com.microsoft:GroupQueryAttention', [`qkv${i} - -`, cached], made, { num_heads: heads, kv_num_heads: heads });
    product(`seen${i}`, `mixed${i}`, width, width);
    addAndNorm(`mixed${i}`, `sum${i}`, `middle${i}`, `half${i}`);
    product(`middle${i}`, `wide${i}`, width, 4 * width);
    add('com.microsoft:FastGelu', [`wide${i}`], `active${i}`);
    product(`active${i}`, `narrow${i}`, 4 * width, width);
    addAndNorm(`narrow${i}`, `half${i}`, `normed${i + 1}`, `sum${i + 1}`);
  }
  product(`normed${layers}`, 'logits', width, vocabulary, false);
  return model({ inputs, outputs, weights, nodes });
}
