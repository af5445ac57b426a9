// What goes before and after PP-OCR's two models. It takes lines that are level, or nearly so.

/** The detector sees at most this many pixels a side, and the recogniser lines of this height. */
const [LONGEST_SIDE, LINE_HEIGHT] = [960, 48];

/** A picture as the models take one: [1, 3, height, width], blue first, from -1 to 1. What is transparent is white. */
export function planesOf(rt, picture) {
  const [height, width, channels = 1, more] = picture.shape;
  if (!width || !height || channels > 4 || more || !/^uint(8|16)$/.test(picture.dtype))
    throw new Error(
      `A picture is grey or in colour, with 8 or 16 bits. This is ${picture.dtype}[${picture.shape.join()}].`,
    );
  const code = `(x, [n, c, i, j]) => {
    const cover = x.shape[2] % 2 === 0 ? float32(x.at(i, j, x.shape[2] - 1)) / white : 1;
    return 1 - 2 * cover * (1 - float32(x.at(i, j, x.shape[2] < 3 ? 0 : 2 - c)) / white);
  }`;
  const config = { code, shape: [1, 3, height, width], constants: { white: picture.dtype === 'uint8' ? 255 : 65_535 } };
  return rt.call('Generate', [picture.reshape([height, width, channels])], config)[0];
}

/** The mean chance and the bounds of each connected group of pixels that are likely to be text. */
async function groupsIn(s, chances) {
  const [labels, found] = s.call('Label', [s.call('Greater', [chances, 0.3])[0]]);
  const count = Number(await found.toArray());
  if (count === 0) return [];
  const indices = s.call(
    'Generate',
    [],
    { shape: chances.shape, code: '([i, j]) => [i, j]' },
    { device: chances.device },
  );
  const [rows, columns, scores] = [...indices, chances].map((image) =>
    s.call('LabelStatistics', [labels, image], { count }),
  );
  const lists = [scores[1], rows[2], rows[3], columns[2], columns[3]].map((each) => each.read());
  const [score, top, bottom, left, right] = await Promise.all(lists);
  return Array.from(score, (_, i) => ({
    score: score[i],
    top: top[i],
    bottom: bottom[i] + 1,
    left: left[i],
    right: right[i] + 1,
  }));
}

/** The rows and columns of each line of text, in reading order. */
export function findLines(rt, detector, planes) {
  return rt.scope(async (s) => {
    const lengths = planes.shape.slice(2);
    const scale = Math.min(1, LONGEST_SIDE / Math.max(...lengths));
    const shape = lengths.map((length) => 32 * Math.max(1, Math.round((length * scale) / 32)));
    const [chances] = Object.values(await detector.run({ x: s.call('Resize', [planes], { shape })[0] }));
    const groups = await groupsIn(s, chances.reshape(shape)).finally(() => chances.dispose());

    // The detector marks the middle of a line, so each box grows by a share of its area over its perimeter.
    const boxes = groups.flatMap(({ score, top, bottom, left, right }) => {
      const [height, width] = [bottom - top, right - left];
      if (score < 0.6 || Math.min(height, width) < 3) return [];
      const margin = (0.75 * height * width) / (height + width);
      const span = (start, end, axis) => [
        Math.max(0, Math.floor(((start - margin) * lengths[axis]) / shape[axis])),
        Math.min(lengths[axis], Math.ceil(((end + margin) * lengths[axis]) / shape[axis])),
      ];
      return { rows: span(top, bottom, 0), columns: span(left, right, 1) };
    });
    const middle = ({ rows }) => (rows[0] + rows[1]) / 2;
    const areLevel = (a, b) => Math.abs(middle(a) - middle(b)) < (a.rows[1] - a.rows[0]) / 4;
    return boxes.sort((a, b) => (areLevel(a, b) ? a.columns[0] - b.columns[0] : middle(a) - middle(b)));
  });
}

/** The text in a box. */
export function readLine(rt, recogniser, planes, { rows, columns }, characters) {
  return rt.scope(async (s) => {
    const line = planes.slice(null, null, rows, columns);
    const width = Math.ceil((LINE_HEIGHT * line.shape[3]) / line.shape[2]);
    // Lines are padded to a few widths, since each new shape is recorded anew.
    const pads = [
      [0, 0],
      [0, 0],
      [0, 0],
      [0, 320 * Math.ceil(width / 320) - width],
    ];
    const [x] = s.call('Pad', s.call('Resize', [line], { shape: [LINE_HEIGHT, width] }), { pads });
    const [chances] = Object.values(await recogniser.run({ x }));
    const classes = await s.call('ArgMax', [chances], { axis: -1 })[0].read();
    chances.dispose();
    return Array.from(classes, (each, i) => (each === classes[i - 1] ? '' : characters[each]))
      .join('')
      .trim();
  });
}
