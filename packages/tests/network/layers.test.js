import test from 'ava';
import { BufferArgs } from 'opyard';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { LAYERS, generate, slopes } from './reference.js';

const random = seeded(6);

/** Values between -2 and 2 that float16 holds exactly, distinct and not zero, so that no slope is taken at a corner. */
function floats(...shape) {
  const pool = Array.from({ length: 2048 }, (_, i) => (i - 1023.5) / 512);
  return generate(shape, () => pool.splice(random.int(0, pool.length - 1), 1)[0]);
}
const integers = (data, shape = [data.length]) => ({ shape, data, dtype: 'int32' });
const offsets = integers([0, 0, 4, 5, 5, 7, 7]);

const CASES = {
  Conv: [
    [[floats(2, 2, 4, 5), floats(3, 2, 3, 2)], { paddings: [1, 2] }],
    [
      [floats(1, 4, 5, 6), floats(2, 2, 2, 2)],
      { groups: 2, strides: [2, 3], dilations: [2, 1], paddings: [0, 3, 1, 0] },
    ],
    [[floats(2, 2, 4, 3), floats(4, 1, 3, 3)], { groups: 2, paddings: [1, 1] }],
    [[floats(2, 3, 3, 3), floats(2, 3, 1, 1)], { strides: [2, 2] }],
    [[floats(0, 2, 3, 3), floats(2, 2, 2, 2)], {}],
  ],
  MaxPool: [
    [[floats(2, 1, 5, 11)], { window: [2, 2] }],
    [[floats(3, 3, 4, 6)], { window: [2, 2] }],
    [[floats(1, 2, 5, 6)], { window: [3, 3], strides: [2, 1], paddings: [2, 1, 0, 2] }],
    [[floats(1, 2, 6, 7)], { window: [1, 2], strides: [3, 4] }],
    [[floats(1, 1, 17, 19)], { window: [8, 9] }],
  ],
  AveragePool: [
    [[floats(2, 3, 5, 7)], { window: [2, 3] }],
    [[floats(1, 2, 4, 9)], { window: [2, 3], strides: [2, 1] }],
    [[floats(1, 2, 5, 6)], { window: [3, 3], strides: [2, 1], paddings: [2, 1, 0, 2] }],
    [[floats(1, 1, 17, 19)], { window: [8, 9] }],
  ],
  Relu: [[[floats(3, 7)], {}]],
  Sigmoid: [[[floats(3, 7)], {}]],
  Softmax: [
    [[floats(2, 37)], {}],
    [[floats(2, 3, 5)], { axis: 1 }],
    [[floats(2, 0)], {}],
  ],
  SoftmaxCrossEntropy: [
    [[floats(3, 21), integers([20, 0, 7])], {}],
    [[floats(2, 2, 3), { ...integers([0, 2, 1, 1], [2, 2]), dtype: 'uint8' }], {}],
    [[floats(4), { ...integers([3], []), dtype: 'int64' }], {}],
  ],
  CrossMapNormal: [
    [[floats(2, 5, 1, 3)], { size: 4, scale: 0.3, pow: 0.75 }],
    [[floats(1, 2, 2, 2)], { size: 7, scale: 1, pow: 2 }],
  ],
  CosSim: [
    [[floats(3, 5), floats(3, 5)], { scale: -1.5 }],
    [[floats(4, 5), floats(1, 5)], {}],
  ],
  ContextProjection: [
    [[floats(7, 2), offsets, floats(4, 2)], { contextLength: 5, contextStart: -2 }],
    [[floats(7, 2), offsets, floats(6, 2)], { contextLength: 2, contextStart: 2, beginPad: 1 }],
    [[floats(7, 2), offsets, floats(4, 2)], { contextLength: 2, contextStart: -4 }],
    [[floats(7, 3), offsets], { contextLength: 3, contextStart: -1 }],
  ],
  RowConv: [
    [[floats(7, 3), offsets, floats(3, 3)], {}],
    [[floats(70, 1), integers([0, 3, 66, 70]), floats(5, 1)], {}],
    [[floats(0, 2), integers([0]), floats(2, 2)], {}],
  ],
  BlockExpand: [
    [[floats(2, 2, 4, 5)], { blocks: [2, 3], strides: [3, 2], paddings: [0, 1] }],
    [[floats(1, 1, 3, 3)], { blocks: [2, 2] }],
  ],
  ScaleSubRegion: [[[floats(2, 2, 3, 4), integers([1, 2, 2, 3, 1, 1, 2, 2, 1, 3, 2, 4], [2, 6])], { value: -2.5 }]],
};

const TOLERANCE = { float16: 4e-3, float32: 1e-5, float64: 1e-7 };

const near = (t, found, expected, tolerance, what) =>
  agree(t, found, expected, what, tolerance * Math.max(1, ...expected.map(Math.abs)));

const namesOf = (args) => args.map((arg) => (arg.name ?? arg).replace('?', ''));

/** The call of a layer and those of its gradients, each with the outputs that the plain loops expect. */
function callsOf(name, [inputs, config]) {
  const y = LAYERS[name](inputs, config);
  const dy = generate(y.shape, () => random.int(-8, 8) / 8);
  const forward = namesOf(rt.describe(name).inputs);
  const values = { y, dy, ...Object.fromEntries(forward.map((each, i) => [each, inputs[i]])) };
  if (name === 'CrossMapNormal')
    values.denom = { ...y, data: y.data.map((value, i) => (inputs[0].data[i] / value) ** (1 / config.pow)) };

  const gradients = (name === 'Conv' ? ['ConvGradInput', 'ConvGradFilter'] : [`${name}Grad`]).map((gradient) => {
    const described = rt.describe(gradient);
    const shapes = Object.entries({ inputShape: inputs[0].shape, filterShape: inputs[1]?.shape });
    const wanted = namesOf(described.outputs).map((each) => forward.indexOf(each.slice(1)));
    return {
      name: gradient,
      inputs: namesOf(described.inputs).flatMap((each) => values[each] ?? []),
      config: {
        ...config,
        ...Object.fromEntries(shapes.filter(([key]) => key in (described.config.properties ?? {}))),
      },
      expected: wanted.filter((i) => inputs[i]).map((i) => slopes(LAYERS[name], inputs, config, dy, i)),
    };
  });
  return [{ name, inputs, config, expected: values.denom ? [y, values.denom] : [y] }, ...gradients];
}

for (const [layer, cases] of Object.entries(CASES)) {
  const calls = cases.flatMap((each) => callsOf(layer, each));

  for (const device of DEVICES) {
    // The other dtypes run the same kernel code, and their shaders take a software adapter long to compile.
    for (const [dtype, tolerance] of Object.entries(device === 'cpu' ? TOLERANCE : { float32: TOLERANCE.float32 })) {
      test.serial(`${layer} and its gradients match plain loops in ${dtype} on ${device}`, (t) =>
        rt.scope(async (s) => {
          for (const { name, inputs, config, expected } of calls) {
            const outputs = s.call(
              name,
              inputs.map((x) => s.tensor(x.data, { shape: x.shape, dtype: x.dtype ?? dtype, device })),
              config,
            );
            for (const [i, { shape, data }] of expected.entries()) {
              t.deepEqual([outputs[i].shape, outputs[i].dtype], [shape, dtype]);
              near(t, await outputs[i].read(), data, tolerance, `${name} ${JSON.stringify(config)}`);
            }
          }
        }),
      );
    }

    test.serial(`${layer} and its gradients read views and add to them on ${device}`, (t) =>
      rt.scope(async (s) => {
        const reversed = ({ shape, data, dtype }) =>
          s.tensor(data.toReversed(), { shape, dtype, device }).slice(...shape.map(() => [null, null, -1]));
        for (const { name, inputs, config, expected } of calls.slice(0, calls.length / cases.length)) {
          const args = inputs.map(reversed);
          const outputs = rt
            .infer(name, args, config)
            .map(({ shape }) => s.tensor(generate(shape, () => 1).data, { shape, device, order: 'F' }));
          rt.create(name, config).calc(
            BufferArgs.from(args),
            outputs.reduce((all, y) => all.addArg(y, 'add'), new BufferArgs()),
          );
          for (const [i, { data }] of expected.entries())
            near(
              t,
              await outputs[i].read(),
              data.map((value) => value + 1),
              1e-5,
              name,
            );
        }
      }),
    );
  }
}
