// ResNet-18, with one call for each operation.

/** `weight(shape, spread, mean)` gives each weight in turn. The result is a function from images to logits. */
export function resnet(rt, weight, { base, classes }) {
  const call = (...args) => rt.call(...args)[0];
  function unit(inputs, outputs, side, stride) {
    const w = weight([outputs, inputs, side, side], Math.sqrt(1 / (inputs * side * side)));
    const statistics = [0, 1, 1, 0].map((mean) => weight([outputs], 0.05, mean));
    const config = { strides: [stride, stride], paddings: [side >> 1, side >> 1] };
    return (x) => call('BatchNorm', [call('Conv', [x, w], config), ...statistics]);
  }
  function residual(inputs, outputs) {
    const stride = inputs === outputs ? 1 : 2;
    const [first, second] = [unit(inputs, outputs, 3, stride), unit(outputs, outputs, 3, 1)];
    const skip = stride > 1 ? unit(inputs, outputs, 1, stride) : (x) => x;
    return (x) => call('Relu', [call('Add', [second(call('Relu', [first(x)])), skip(x)])]);
  }
  const stem = unit(3, base, 7, 2);
  const pooling = { window: [3, 3], strides: [2, 2], paddings: [1, 1] };
  const stages = [
    (x) => call('MaxPool', [call('Relu', [stem(x)])], pooling),
    ...Array.from({ length: 8 }, (_, i) => residual(base << (Math.max(i - 1, 0) >> 1), base << (i >> 1))),
  ];
  const [w, b] = [weight([classes, 8 * base], 0.02), weight([classes], 0.02)];

  return (images) =>
    rt.tidy(() => {
      const features = stages.reduce((x, stage) => rt.tidy(() => stage(x)), images);
      return call('Add', [call('MatMul', [call('Mean', [features], { axis: [2, 3] }), w], { transposeB: true }), b]);
    });
}
