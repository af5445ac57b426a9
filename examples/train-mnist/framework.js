// A neural network framework that knows no layer: the registry says what each takes, and which Functions are its gradients.
import { sizeOf } from 'opyard';

const MOMENTUM = '(w, v, dw, rate, momentum) => [w - rate * (momentum * v + dw), momentum * v + dw]';

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** A Function that takes and gives objects of tensors, by the names in its declaration. */
function byName(rt, name, config) {
  const { inputs, outputs, gradient = [], config: schema } = rt.describe(name);
  function call(s, values, shapes = {}) {
    const needed = Object.entries(shapes).filter(([key]) => schema.properties?.[key]);
    const args = inputs.map((input) => values[input]);
    const results = s.call(name, args, { ...config, ...Object.fromEntries(needed) });
    return Object.fromEntries(outputs.map((output, i) => [output, results[i]]));
  }
  return { call, inputs, outputs, gradients: [gradient].flat().map((each) => byName(rt, each, config)) };
}

/** Builds the network of a description. Its methods make tensors through `s`: a scope, or the runtime in a recording. */
export function build(rt, description, device) {
  let seed = 0;
  function initial(shape) {
    const fanIn = sizeOf(shape.slice(1));
    const spread = { distribution: 'normal', std: Math.sqrt(2 / fanIn), seed: seed++ };
    return fanIn === 1 ? rt.zeros(shape, { device }) : rt.call('Random', [], { shape, ...spread }, { device })[0];
  }
  const layers = description.layers.map(({ function: name, config, weights = {} }) => ({
    ...byName(rt, name, config),
    weights: mapValues(weights, initial),
    velocities: mapValues(weights, (shape) => rt.zeros(shape, { device })),
  }));
  const loss = { ...byName(rt, description.loss), weights: {} };

  /** Each layer's inputs and outputs. */
  function forward(s, chain, x, labels) {
    return chain.map((layer) => {
      const values = { ...layer.weights, labels, [layer.inputs[0]]: x };
      Object.assign(values, layer.call(s, values));
      x = values.y;
      return values;
    });
  }

  /** One step of gradient descent with momentum, which gives the mean loss. `rate` is a tensor, so a replay can change it. */
  function train(s, x, labels, rate) {
    const chain = [...layers, loss];
    const tape = forward(s, chain, x, labels);
    let [dy] = s.call('Full', [], { shape: labels.shape, value: 1 / labels.size }, { device });
    for (const [i, { inputs, gradients, weights, velocities }] of [...chain.entries()].reverse()) {
      const values = { ...tape[i], dy };
      const shapes = { inputShape: values[inputs[0]].shape, filterShape: values[inputs[1]]?.shape };
      const wanted = [...Object.keys(weights), ...(i > 0 ? [inputs[0]] : [])].map((name) => `d${name}`);
      for (const { outputs, call } of gradients) {
        if (outputs.some((output) => wanted.includes(output))) Object.assign(values, call(s, values, shapes));
      }
      for (const [name, w] of Object.entries(weights)) {
        const state = [w, velocities[name]];
        rt.calc('Map', [...state, values[`d${name}`], rate, description.momentum], state, { code: MOMENTUM });
      }
      dy = values[`d${inputs[0]}`];
    }
    return s.call('Mean', [tape.at(-1).y])[0];
  }

  return { layers, train, predict: (s, x) => s.call('ArgMax', [forward(s, layers, x).at(-1).y], { axis: 1 })[0] };
}
