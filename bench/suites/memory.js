const SHAPES = {
  cpu: { side: 4096, images: [4, 64, 56, 56] },
  gpu: { side: 8192, images: [32, 64, 56, 56] },
  smoke: { side: 64, images: [1, 64, 8, 8] },
};

/** The most that a first call holds from the device's allocator at once, beyond its outputs, in bytes. */
async function scratchOf(rt, type, call) {
  const device = rt.device(type);
  const { allocate, free } = device;
  const sizes = new Map();
  let [held, peak] = [0, 0];
  device.allocate = (bytes) => {
    const memory = allocate.call(device, bytes);
    sizes.set(memory, bytes);
    peak = Math.max(peak, (held += bytes));
    return memory;
  };
  device.free = (memory) => {
    held -= sizes.get(memory) ?? 0;
    free.call(device, memory);
  };
  try {
    const [output] = call();
    await rt.sync();
    return peak - output.size * Float32Array.BYTES_PER_ELEMENT;
  } finally {
    Object.assign(device, { allocate, free });
  }
}

export default {
  title: 'Scratch memory, as a share of the first input',
  jobs({ device, scale }) {
    const { side, images } = SHAPES[scale];
    const row = (name, fn, shapes, config, atMost = 2) => ({
      name,
      size: shapes[0].join('x'),
      unit: '%',
      target: { atMost },
      measure: (rt) =>
        rt.scope(async (scope) => {
          const inputs = shapes.map((shape) => scope.zeros(shape, { device }));
          const bytes = await scratchOf(rt, device, () => scope.call(fn, inputs, config));
          return (100 * bytes) / (inputs[0].size * Float32Array.BYTES_PER_ELEMENT);
        }),
    });
    const square = [[side, side]];
    return [
      row('sum-all', 'Sum', square, {}),
      row('sum-axis0', 'Sum', square, { axis: 0 }),
      row('sum-axis1', 'Sum', square, { axis: 1 }),
      row('sum-tall', 'Sum', [[side ** 2 / 4, 3]], { axis: 0 }),
      row('cumsum-all', 'CumSum', square, {}),
      row('cumsum-axis0', 'CumSum', square, { axis: 0 }),
      row('cumsum-axis1', 'CumSum', square, { axis: 1 }),
      // A full im2col matrix would be 900%.
      row('conv3x3', 'Conv', [images, [64, 64, 3, 3]], { paddings: [1, 1] }, 300),
    ];
  },
};
