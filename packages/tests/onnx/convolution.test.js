import test from 'ava';
import { loadOnnx } from 'opyard/onnx';
import { model, node, tensor } from '../../../scripts/onnx-writer.js';
import { rt } from '../support/runtime.js';

const [BATCH, CHANNELS, FILTERS] = [2, 16, 17];
const uneven = (length, step) => Float32Array.from({ length }, (_, i) => Math.sin(i * i * step));

const CASES = [
  { height: 9, width: 11, taps: 3, pads: [1, 1, 1, 1] },
  { height: 10, width: 30, taps: 2, pads: [0, 2, 3, 0], stride: 2, dilation: 3 },
  { height: 6, width: 25, taps: 1, pads: [0, 0, 0, 0] },
];

for (const { height, width, taps, pads, stride = 1, dilation = 1 } of CASES) {
  test.serial(`3x${taps} filters on ${height}x${width} images give a plain loop's sums on cpu`, async (t) => {
    const [x, w, bias] = [
      uneven(BATCH * CHANNELS * height * width, 0.7),
      uneven(FILTERS * CHANNELS * 3 * taps, 1.3),
      uneven(FILTERS, 1),
    ];
    const weights = { w: tensor(w, [FILTERS, CHANNELS, 3, taps]), bias: tensor(bias) };
    const nodes = [node('Conv', 'x w bias', 'y', { pads, strides: [1, stride], dilations: [1, dilation] })];
    const loaded = await loadOnnx(rt, model({ inputs: { x: 'float32' }, outputs: { y: 'float32' }, weights, nodes }));
    const result = await loaded.run({ x: rt.tensor(x, { shape: [BATCH, CHANNELS, height, width] }) });

    const rows = height + pads[0] + pads[2] - 2;
    const columns = Math.floor((width + pads[1] + pads[3] - (taps - 1) * dilation - 1) / stride) + 1;
    t.deepEqual(result.y.shape, [BATCH, FILTERS, rows, columns]);
    const errors = (await result.y.read()).map((value, at) => {
      const [plane, i, j] = [Math.floor(at / (rows * columns)), Math.floor(at / columns) % rows, at % columns];
      const [n, m] = [Math.floor(plane / FILTERS), plane % FILTERS];
      let sum = bias[m];
      for (let k = 0; k < CHANNELS * 3 * taps; k++) {
        const [c, row, column] = [
          Math.floor(k / (3 * taps)),
          i - pads[0] + (Math.floor(k / taps) % 3),
          j * stride - pads[1] + (k % taps) * dilation,
        ];
        if (row >= 0 && row < height && column >= 0 && column < width)
          sum += w[m * CHANNELS * 3 * taps + k] * x[((n * CHANNELS + c) * height + row) * width + column];
      }
      return Math.abs(value - sum);
    });
    t.true(
      errors.every((error) => error < 5e-5),
      `${Math.max(...errors)}`,
    );
  });
}
