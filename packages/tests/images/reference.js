// The image Functions as plain loops over { shape, data }. A filter is a function of one pixel's flat position.

export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

export function placeOf(index, shape) {
  return shape.map((length, axis) => Math.floor(index / sizeOf(shape.slice(axis + 1))) % length);
}

/** The pixel at a place inside or outside an image. */
export function pixel({ shape, data }, place, border = 'nearest') {
  let index = 0;
  for (const [axis, length] of shape.entries()) {
    let i = place[axis];
    while (i < 0 || i >= length) {
      if (border === 'constant') return typeof data[0] === 'bigint' ? 0n : 0;
      if (border === 'nearest') i = i < 0 ? 0 : length - 1;
      else i = i < 0 ? -1 - i : 2 * length - 1 - i;
    }
    index = index * length + i;
  }
  return data[index];
}

/** Every offset of a box, in raster order. */
function boxOf(radii) {
  const sides = radii.map((radius) => 2 * radius + 1);
  return Array.from({ length: sizeOf(sides) }, (_, k) => placeOf(k, sides).map((i, axis) => i - radii[axis]));
}

const perAxis = (value, { shape }) => (Array.isArray(value) ? value : shape.map(() => value));

function windows(image, offsets, border) {
  return (index) => {
    const centre = placeOf(index, image.shape);
    const moved = (offset) => offset.map((step, axis) => centre[axis] + step);
    return offsets.map((offset) => pixel(image, moved(offset), border));
  };
}

/** The sum over a box of each pixel times `weightOf(offset)`. */
function weighted(image, radii, border, weightOf) {
  const offsets = boxOf(radii);
  const [weights, windowAt] = [offsets.map(weightOf), windows(image, offsets, border)];
  return (index) => windowAt(index).reduce((sum, value, k) => (weights[k] ? sum + weights[k] * Number(value) : sum), 0);
}

function ranked(image, { radius, border }, pick) {
  const windowAt = windows(image, boxOf(perAxis(radius, image)), border);
  return (index) => pick(windowAt(index).sort((a, b) => (a < b ? -1 : Number(a > b))));
}

/** All the pixels of a filter's result. */
export const imageOf = ({ shape }, at) => ({ shape, data: Array.from({ length: sizeOf(shape) }, (_, i) => at(i)) });

export const FILTERS = {
  GaussianBlur(image, { sigma, border }) {
    const sigmas = perAxis(sigma, image);
    const radii = sigmas.map((each) => Math.floor(4 * each + 0.5));
    const height = (offset) => Math.exp(-offset.reduce((sum, i, axis) => sum + (i && (i / sigmas[axis]) ** 2 / 2), 0));
    const total = boxOf(radii).reduce((sum, offset) => sum + height(offset), 0);
    return weighted(image, radii, border, (offset) => height(offset) / total);
  },
  DifferenceOfGaussians(image, { sigma1, sigma2, border }) {
    const [first, second] = [sigma1, sigma2].map((sigma) => FILTERS.GaussianBlur(image, { sigma, border }));
    return (index) => first(index) - second(index);
  },
  MeanFilter(image, { radius, border }) {
    const radii = perAxis(radius, image);
    const count = boxOf(radii).length;
    return weighted(image, radii, border, () => 1 / count);
  },
  MinimumFilter: (image, config) => ranked(image, config, (sorted) => sorted[0]),
  MaximumFilter: (image, config) => ranked(image, config, (sorted) => sorted.at(-1)),
  MedianFilter: (image, config) => ranked(image, config, (sorted) => sorted[sorted.length >> 1]),
  TopHat(image, config) {
    const opened = FILTERS.MaximumFilter(imageOf(image, FILTERS.MinimumFilter(image, config)), config);
    return (index) => image.data[index] - opened(index);
  },
  Sobel(image, { axis, border }) {
    const along = (chosen) =>
      weighted(image, perAxis(1, image), border, (offset) =>
        offset.reduce((weight, i, each) => weight * (each === chosen ? i : 2 - Math.abs(i)), 1),
      );
    if (axis !== undefined) return along(axis < 0 ? axis + image.shape.length : axis);
    const slopes = image.shape.map((_, each) => along(each));
    return (index) => Math.hypot(...slopes.map((slope) => slope(index)));
  },
  Laplace(image, { border }) {
    const weightOf = (offset) => [-2 * offset.length, 1, 0, 0][offset.filter(Boolean).length];
    return weighted(image, perAxis(1, image), border, weightOf);
  },
  Convolve(image, { border }, weights) {
    const radii = weights.shape.map((length) => length >> 1);
    const flipped = (offset) => offset.map((i, axis) => radii[axis] - i);
    return weighted(image, radii, border, (offset) => Number(pixel(weights, flipped(offset), 'constant')));
  },
};

/** Labels by flood fill from each unlabelled pixel in raster order. */
export function floodFill({ shape, data }, connectivity = 1) {
  const [depth, height, width] = [1, 1, ...shape].slice(-3);
  const steps = boxOf([1, 1, 1]).filter((offset) => offset.filter(Boolean).length <= connectivity);
  const [dz, dy, dx] = [0, 1, 2].map((axis) => Int32Array.from(steps, (step) => step[axis]));
  const labels = new Int32Array(data.length);
  let count = 0;
  for (let seed = 0; seed < data.length; seed++) {
    if (!data[seed] || labels[seed]) continue;
    labels[seed] = ++count;
    for (const waiting = [seed]; waiting.length > 0;) {
      const index = waiting.pop();
      const row = Math.floor(index / width);
      for (let k = 0; k < dx.length; k++) {
        const z = Math.floor(row / height) + dz[k];
        const y = (row % height) + dy[k];
        const x = (index % width) + dx[k];
        const next = (z * height + y) * width + x;
        if (z < 0 || z >= depth || y < 0 || y >= height || x < 0 || x >= width) continue;
        if (!data[next] || labels[next]) continue;
        labels[next] = count;
        waiting.push(next);
      }
    }
  }
  return { labels, count };
}

/** A square mask with one line of single pixels that winds from a corner to the centre. */
export function spiral(side) {
  const data = new Uint8Array(side * side);
  let [at, step] = [0, 1];
  data[0] = 1;
  for (let turn = 0, length = side - 1; length > 0; length -= ++turn > 1 && turn % 2 === 1 ? 2 : 0) {
    for (let i = 0; i < length; i++) data[(at += step)] = 1;
    step = Math.abs(step) === 1 ? step * side : -Math.sign(step);
  }
  return data;
}
