/** One channel: a colour image, whose last axis has 3 or 4 values, gives its luminance. */
export function greyOf(rt, image) {
  const colour = image.shape.length > 2 && [3, 4].includes(image.shape.at(-1));
  if (!colour) return image;
  const channels = [0, 1, 2].map((channel) => image.slice(...image.shape.slice(1).map(() => null), channel));
  return rt.call('Map', channels, { code: '(r, g, b) => 0.2125 * r + 0.7154 * g + 0.0721 * b', dtype: 'float32' })[0];
}

/** Finds the bright objects of a plane or a stack, and measures them. Only their number leaves the device. */
export async function analyse(rt, image, sigma) {
  const [blurred] = rt.call('GaussianBlur', [image], { sigma });
  const [threshold] = rt.call('OtsuThreshold', [blurred]);
  const [mask] = rt.call('Greater', [blurred, threshold]);
  const [labels, found] = rt.call('Label', [mask]);
  const count = await found.toArray();
  const [area, mean, min, max, centroid] = rt.call('LabelStatistics', [labels, image], { count });
  return { threshold, labels, count, area, mean, min, max, centroid };
}

/** The measurements as one float64 table with a row for each object, and the names of its columns. */
export function tableOf(rt, { count, area, mean, min, max, centroid }) {
  const [label] = rt.call('Arange', [], { start: 1, stop: count + 1 }, { device: area.device });
  const columns = [label, area, mean, min, max].map((column) => column.reshape([count, 1]));
  const parts = [...columns, centroid].map((part) => part.cast('float64'));
  const header = ['label', 'area', 'mean', 'min', 'max', ...['z', 'y', 'x'].slice(-centroid.shape[1])];
  return { table: rt.call('Concat', parts, { axis: 1 })[0], header };
}

/** An RGB picture of the image with each object tinted and outlined. A stack is seen from above. */
export function overlayOf(rt, image, labels) {
  const [plane, objects] = [image, labels].map((each) => (each.shape.length === 3 ? each.max({ axis: 0 }) : each));
  const code = `(plane, low, high, objects, [y, x, channel]) => {
    const [value, darkest, brightest] = [float32(plane.at(y, x)), float32(low.at()), float32(high.at())];
    const grey = (255 * (value - darkest)) / (brightest - darkest);
    const label = objects.at(y, x);
    if (label === 0) return uint8(grey);
    // Steps of the golden angle give neighbouring labels far-apart hues.
    const tint = 140 + 115 * cos(2.4 * float32(label) + 2.094 * channel);
    const differs = (dy, dx) => objects.atClamped(y + dy, x + dx) !== label;
    const outline = differs(-1, 0) || differs(1, 0) || differs(0, -1) || differs(0, 1);
    return uint8(outline ? tint : 0.65 * grey + 0.35 * tint);
  }`;
  return rt.call('Generate', [plane, plane.min(), plane.max(), objects], { shape: [...plane.shape, 3], code })[0];
}
