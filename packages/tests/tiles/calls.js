// Random calls of Vectorize and Tiles: `{ inputs, config, outputs }`, with each output's shape, dtype and values.
// A value is undefined where it would depend on the order of a sum, or on a device's rounding.
import { sizeOf } from 'opyard';
import { cast, doubt, isFloat } from '../properties/model.js';
import { broadcasting, indicesOf } from '../properties/views.js';
import { ONE, applied, converted, listOf, randomDType, shapeOf } from './expressions.js';
import { build, element, inside, placeOf } from './interpreter.js';
import { Statements, variableOf } from './statements.js';

/** About how many elements the interpreter goes through for each operation of a program. */
const WORK = { usual: 12_000, large: 80_000, long: 200_000, many: 12_000 };

/** Values so small that most sums of them are exact, with many ties. Now and then, floats that are not finite. */
export function smallValues(random) {
  const odd = random() < 0.1 ? 0.01 : 0;
  return (dtype) => {
    if (isFloat(dtype) && random() < odd) return random.pick([NaN, Infinity, -Infinity]);
    return cast(dtype === 'bool' ? random.int(0, 1) : random.int(dtype.startsWith('u') ? 0 : -6, 6), dtype);
  };
}

/** A program's statements, then its results, which between them read whatever is still unread. */
function program(author, scope, parameters, resultsOf) {
  const body = author.body(scope, author.random.int(1, 4), 2);
  const results = resultsOf(scope.variables.filter((variable) => author.unread.has(variable)));
  const returned = results.length > 1 ? `[${listOf(results)}]` : results[0].text;
  const code = [`(${parameters}) => {`, ...body.lines, `return ${returned};`].join('\n  ');
  function run(names) {
    doubt.raised = false;
    body.run(names);
    const tiles = results.map((result) => result.run(names));
    return doubt.raised ? tiles.map(({ shape }) => build(shape, () => undefined)) : tiles;
  }
  return { code: `${code}\n}`, results, run };
}

/** The lengths of a Vectorize. `long` rows are shared by several teams, and a team takes several of `many` in turn. */
function lengthsOf(random, size) {
  if (size === 'many') return [random.pick([random.int(2, 24), 8, 16]), random.int(3, 9)];
  const n =
    size === 'long'
      ? random.pick([2 ** 16, random.int(2 ** 16, 90_000), 4 * random.int(2 ** 14, 20_000)])
      : random.pick([
          random.int(1, 8),
          random.int(9, 70),
          random.pick([16, 64, 128, 256]),
          random.int(71, WORK[size] / 2),
        ]);
  return [n, Math.min(random.pick([random.int(1, 5), random.int(6, 40), 32]), Math.floor(WORK[size] / n))];
}

export function vectorize(random, view, size) {
  const [work, [n, m]] = [WORK[size], lengthsOf(random, size)];
  const fixed = { n: random() < 0.2, m: random() < 0.3, k: true };
  const axes = Object.entries({ n, m, k: random.pick([2, 3, 4, 5, 8, 17]) }).map(([text, length]) => ({
    text,
    length,
    fixed: fixed[text],
  }));
  const [N, M, K] = axes;
  const others = random.pick([[[M, N]], [[M], []], [[N], [M]], [[N, M], [K]], [[M, K], [N]], [[M], [M, M]]]);
  const cores = [[N], ...others.filter((core) => sizeOf(shapeOf(core)) <= work)];
  const largest = Math.max(...cores.map((core) => sizeOf(shapeOf(core))));
  const room = Math.min(work, largest * random.pick([1, 1, 4, 20]));
  const few = random.pick([1, Math.min(3, Math.ceil(work / room)), Math.ceil((random() * work) / room)]);
  const rows = size === 'many' ? random.int(2048, 4500) : few;
  const batch = rows === 1 ? random.pick([[], [1]]) : random.pick([[rows], [rows], [2, Math.ceil(rows / 2)]]);
  const inputs = cores.map((core, i) =>
    view(
      [...(i === 0 ? batch : size === 'many' ? [] : broadcasting(random, batch)), ...shapeOf(core)],
      randomDType(random),
    ),
  );

  const author = new Statements(random);
  const variables = cores.map((core, i) => variableOf('xyz'[i], inputs[i].dtype, core));
  const scope = { variables: [...variables], counters: [], axes: [N, ...axes], room };
  const { code, results, run } = program(author, scope, listOf(variables), (unread) => [
    author.any(scope, random() < 0.2 ? [] : author.someAxes(scope), 2),
    ...unread.slice(-2),
  ]);
  const runs = indicesOf(batch).map((row) => {
    const rowOf = ({ axes: core }, i) => build(shapeOf(core), (index) => inputs[i].at([...row, ...index]));
    return run(Object.fromEntries(variables.map((variable, i) => [variable.text, rowOf(variable, i)])));
  });
  const sideOf = (items) => items.map((item) => `(${listOf(item.axes).replaceAll(' ', '')})`).join();
  const sizes = Object.fromEntries(axes.filter((axis) => axis.fixed).map(({ text, length }) => [text, length]));
  return {
    inputs,
    config: { signature: `${sideOf(variables)}->${sideOf(results)}`, sizes, code },
    outputs: results.map(({ dtype, axes: core }, i) => ({
      dtype,
      shape: [...batch, ...shapeOf(core)],
      values: runs.flatMap((each) => each[i].values),
    })),
  };
}

/** `x.tile(...)` of one of the inputs, at a corner made of the counters. */
function blockOf(author, inputs, scope, axes) {
  const { random } = author;
  const which = random.int(0, inputs.length - 1);
  const { shape, dtype, at } = inputs[which];
  const skipped = shape.length - axes.length;
  const corner = shape.map((_, axis) => {
    const [own, turn] = [scope.corners[axis], random.pick(scope.counters.slice(scope.corners.length))];
    const step = axes[axis - skipped] ?? ONE;
    if (turn && random() < 0.4)
      return { text: `${turn.text} * ${step.text}`, run: (names) => names[turn.text] * step.length };
    const shift = random.pick([0, 0, 0, -1, 2]);
    if (!own || random() < 0.2) return { text: `${shift}`, run: () => shift };
    return { text: shift ? `${own.text} + ${shift}` : own.text, run: (names) => names[own.text] + shift };
  });
  const fill = dtype !== 'bool' && random() < 0.3 ? 3 : undefined;
  function run(names) {
    const first = corner.map((each) => each.run(names));
    return build(shapeOf(axes), (index) => {
      const place = first.map((start, axis) => start + (index[axis - skipped] ?? 0));
      return inside(shape, place) ? at(place) : cast(fill ?? 0, dtype);
    });
  }
  const text = `${'xy'[which]}.tile([${listOf(corner)}], [${listOf(axes)}]${fill ? `, ${fill}` : ''})`;
  return { text, dtype, axes, run };
}

/** The lengths that the sides of a block are drawn from. */
export const SIDES = {
  usual: [
    [1, 2, 3, 4, 5, 7, 8],
    [3, 8, 12, 16, 17, 32, 33],
    [16, 32, 64],
  ],
  large: [
    [32, 64, 128],
    [5, 37, 48, 70, 100],
    [1, 4, 130, 256],
  ],
};

export function tiled(random, view, size) {
  const [work, lengths] = [WORK[size], random.pick(SIDES[size])];
  const axes = ['A', 'B', 'C'].map((text) => ({ text, length: random.pick(lengths), fixed: true }));
  const [A, B] = axes;
  const tile = random.pick([[A], [A, B], [A, B], [A, A], [ONE, A, B]]);
  const most = Math.max(2, work / Math.max(...shapeOf(axes)) ** 2) ** (1 / tile.length);
  const shape = tile.map(({ length }) => Math.ceil(length * most * (0.3 + 0.7 * random())));
  const rank = Math.max(2, tile.length);
  const near = (axis) => random.pick([shape[axis] ?? B.length, random.int(1, (shape[axis] ?? B.length) + 9)]);
  const inputs = [0, 1].map(() => view([0, 1, 2].slice(0, rank).map(near), randomDType(random)));

  const author = new Statements(random);
  const counters = tile.map((_, axis) => ({ text: `c${axis}` }));
  const block = (inner, wanted) => blockOf(author, inputs, inner, wanted);
  const room = Math.max(64, Math.max(...shapeOf(axes)) ** 2);
  const scope = { variables: [], counters, corners: counters, axes, room, block, blockRank: rank };
  const first = block(scope, tile);
  scope.variables.push(variableOf('t', first.dtype, tile));
  const { code, results, run } = program(author, scope, `x, y, [${listOf(counters)}]`, (unread) => {
    const fitted = (each) =>
      listOf(each.axes) === listOf(tile) || !each.axes.length ? each : author.gathered(scope, tile, each);
    const own = author.any(scope, random() < 0.8 ? tile : tile.slice(1), 2);
    const rest = unread.slice(-2).map(fitted);
    if (random() < 0.3) return [own, ...rest];
    const plus = (a, b) => applied(a.axes.length > b.axes.length ? a.axes : b.axes, 'a + b', a, converted(b, a.dtype));
    return [rest.reduce(plus, own)];
  });

  const outputs = results.map(({ dtype }) => ({ dtype, shape, values: Array(sizeOf(shape)) }));
  for (const cell of indicesOf(shape.map((length, axis) => Math.ceil(length / tile[axis].length)))) {
    const corner = cell.map((i, axis) => i * tile[axis].length);
    const names = Object.fromEntries(counters.map(({ text }, axis) => [text, corner[axis]]));
    const blocks = run({ ...names, t: first.run(names) });
    for (const index of indicesOf(shapeOf(tile))) {
      const place = index.map((i, axis) => corner[axis] + i);
      if (!inside(shape, place)) continue;
      outputs.forEach(({ values }, i) => (values[placeOf(shape, place)] = element(blocks[i], index)));
    }
  }
  const layout =
    outputs.length > 1
      ? { shapes: outputs.map(() => shape), tiles: outputs.map(() => shapeOf(tile)) }
      : { shape, tile: shapeOf(tile) };
  const sizes = Object.fromEntries(axes.map(({ text, length }) => [text, length]));
  return { inputs, outputs, config: { ...layout, sizes, code: code.replace('\n', `\n  let t = ${first.text};\n`) } };
}
