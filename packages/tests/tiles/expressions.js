// Random expressions on tiles, each made with a closure that interprets it: `{ text, dtype, axes, run(names) }`.
// An axis is `{ text, length }`, and `fixed` if the code knows its length when it compiles.
import { sizeOf } from 'opyard';
import { COMPARISONS, DTYPES, cast, comparison, doubt, isFloat, operation, promote } from '../properties/model.js';
import * as tiles from './interpreter.js';

export const ONE = { text: '1', length: 1, fixed: true };
export const shapeOf = (axes) => axes.map(({ length }) => length);
export const listOf = (items) => items.map(({ text }) => text).join(', ');
export const randomDType = (random) => random.pick(['float32', 'float32', 'int32', random.pick(DTYPES)]);

const BINARY = ['a + b', 'a + b', 'a - b', 'a - b', 'a * b', 'a * b', 'min(a, b)', 'max(a, b)', 'a ^ b', 'a & b'];
const UNARY = ['-a', 'abs(a)', 'sign(a)', '~a'];

function elementwise(axes, text, dtype, compute, ...operands) {
  const run = (names) => tiles.elementwise(shapeOf(axes), compute, ...operands.map((each) => each.run(names)));
  return { text, dtype, axes, run };
}

export const converted = (x, dtype) =>
  x.dtype === dtype ? x : elementwise(x.axes, `${dtype}(${x.text})`, dtype, (value) => cast(value, dtype), x);

/** The operation of `pattern` on a and b, or nothing if their dtype lacks it. */
export function applied(axes, pattern, a, b = a) {
  const dtype = promote(a.dtype, b.dtype);
  const compute = operation(pattern, dtype);
  function checked(x, y = x) {
    const result = compute(x, y);
    // A GPU may fuse a product with a sum, and so not round it.
    if (pattern === 'a * b' && isFloat(dtype) && Math.abs(result - Number(x) * Number(y)) > 0) doubt.raised = true;
    return result;
  }
  const text = `(${pattern.replace(/\b[ab]\b/g, (name) => ({ a, b })[name].text)})`;
  return compute && elementwise(axes, text, dtype, checked, ...(a === b ? [a] : [a, b]));
}

function transposed(x) {
  return {
    text: `${x.text}.T`,
    dtype: x.dtype,
    axes: x.axes.toReversed(),
    run: (names) => tiles.transpose(x.run(names)),
  };
}

function reshaped(x, axes) {
  const run = (names) => ({ shape: shapeOf(axes), values: x.run(names).values });
  return { text: `${x.text}.reshape([${listOf(axes)}])`, dtype: x.dtype, axes, run };
}

/** Exactly associative. The second depends on the order of its operands. */
function randomCombiner(random, dtype) {
  const last = isFloat(dtype) ? (a, b) => (b > 1 ? b : a) : (a, b) => (b > 0 ? b : a);
  return random.pick([
    ['(a, b) => max(a, b)', operation('max(a, b)', dtype)],
    [`(a, b) => b > ${isFloat(dtype) ? 1 : 0} ? b : a`, last],
  ]);
}

/**
 * Writes expressions of a wanted shape. A scope has the `variables` and weak `counters` in sight, the `axes` that new
 * tiles may have, the `room` for one in elements, and in Tiles `block(axes)`, which reads an input.
 */
export class Expressions {
  #count = 0;
  /** Variables whose latest value nothing has read, which are preferred. */
  unread = new Set();

  constructor(random) {
    this.random = random;
  }

  name(letter) {
    return `${letter}${this.#count++}`;
  }

  /** Another axis that fits beside these. */
  axisBeside(scope, axes) {
    const fitting = scope.axes.filter(({ length }) => length * sizeOf(shapeOf(axes)) <= scope.room);
    return this.random.pick(fitting) ?? ONE;
  }

  /** Mostly an axis that some variable has beside these, so that the variable itself can be an operand. */
  #partner(scope, axes) {
    const own = axes.filter((axis) => axis !== ONE);
    const spare = scope.variables.flatMap((variable) => {
      if (variable.axes.length !== own.length + 1 || sizeOf(shapeOf(variable.axes)) > scope.room) return [];
      return variable.axes.filter((_, i) => listOf(variable.axes.toSpliced(i, 1)) === listOf(own));
    });
    return spare.length > 0 && this.random() < 0.7 ? this.random.pick(spare) : this.axisBeside(scope, axes);
  }

  /** The axes of some variable, or new ones. */
  someAxes(scope) {
    const { random } = this;
    const known = random.pick(scope.variables.filter(({ axes }) => axes.length && sizeOf(shapeOf(axes)) <= scope.room));
    if (known && random() < 0.6) return known.axes;
    const axes = [];
    for (let rank = random.pick([1, 1, 2, 2, 2, 3, 4]); rank > 0; rank--) axes.push(this.axisBeside(scope, axes));
    return axes;
  }

  any(scope, axes, depth) {
    if (depth <= 0) return this.leaf(scope, axes);
    const kinds = 'leaf binary binary binary unary where fold fold dot dot scan topK transpose reshape build at choice';
    for (;;) {
      const made = this[this.random.pick(kinds.split(' '))](scope, axes, depth - 1);
      if (made) return made;
    }
  }

  #choose(variables) {
    const unread = variables.filter((variable) => this.unread.has(variable));
    const variable = this.random.pick(unread.length > 0 ? unread : variables);
    this.unread.delete(variable);
    return variable;
  }

  leaf(scope, axes) {
    const { random } = this;
    const matching = scope.variables.filter((variable) => listOf(variable.axes) === listOf(axes));
    if (matching.length > 0 && random() < 0.85) return this.#choose(matching);
    const same = ({ axes: own }) =>
      listOf(own.filter((axis) => axis !== ONE)) === listOf(axes.filter((axis) => axis !== ONE));
    const turned = scope.variables.filter((variable) => listOf(variable.axes.toReversed()) === listOf(axes));
    const padded = scope.variables.filter((variable) => variable.axes.length > 0 && same(variable));
    if (axes.length > 1 && turned.length > 0 && random() < 0.7) return transposed(this.#choose(turned));
    if (axes.length > 0 && padded.length > 0 && random() < 0.7) return reshaped(this.#choose(padded), axes);
    if (scope.block && axes.length > 0 && axes.length <= scope.blockRank && random() < 0.8)
      return scope.block(scope, axes);
    if (random() < 0.15) return this.made(scope, axes);
    return this.gathered(scope, axes, this.#choose(scope.variables.filter((variable) => variable.axes.length > 0)));
  }

  made(scope, axes) {
    const [dtype, shape] = [randomDType(this.random), shapeOf(axes)];
    const filled = (text, valueAt) => ({ text, dtype, axes, run: (names) => tiles.build(shape, valueAt(names)) });
    const wrapped = (i) => cast(BigInt(i), dtype);
    if (axes.length === 1 && this.random() < 0.6)
      return filled(
        `${dtype}(int32(arange(${axes[0].text})))`,
        () =>
          ([i]) =>
            wrapped(i),
      );
    const { text, run } = this.index(scope, this.axisBeside(scope, []));
    if (axes.length === 0) return filled(`${dtype}(int32(${text}))`, (names) => () => wrapped(run(names)));
    if (this.random() < 0.3) return filled(`zeros([${listOf(axes)}], '${dtype}')`, () => () => wrapped(0));
    return filled(`full([${listOf(axes)}], ${dtype}(int32(${text})))`, (names) => () => wrapped(run(names)));
  }

  /** An index for an axis, as `{ text, run }`. It may be out of range. */
  index(scope, axis) {
    const { random } = this;
    const counters = scope.counters.filter((counter) => counter.axis === axis);
    const name = (random.pick(counters) ?? random.pick(scope.counters))?.text;
    const number = random.pick([0, random.int(-1, axis.length)]);
    if (!name || random() < 0.1) return { text: `${number}`, run: () => number };
    if (counters.length === 0 && random() < 0.8)
      return { text: `(${name} + 1) % ${axis.text}`, run: (names) => (names[name] + 1) % axis.length };
    const [text, compute] = random.pick([
      [name, (i) => i],
      [name, (i) => i],
      [name, (i) => i],
      [`${name} - 1`, (i) => i - 1],
      [`${name} + 2`, (i) => i + 2],
      [`${axis.text} - 1 - ${name}`, (i) => axis.length - 1 - i],
      [`(3 * ${name}) % ${axis.text}`, (i) => (3 * i) % axis.length],
    ]);
    return { text, run: (names) => compute(names[name]) };
  }

  /** An index that the data chooses. */
  computedIndex(scope, depth) {
    const x = converted(converted(this.any(scope, [], depth), 'int8'), 'int32');
    return { text: `(${x.text} + 2)`, run: (names) => Number(x.run(names).values[0]) + 2 };
  }

  #read(scope, source, depth) {
    const { random } = this;
    const clamps = random() < 0.4;
    const indices = source.axes.map((axis) =>
      depth > 0 && random() < 0.3 ? this.computedIndex(scope, 0) : this.index(scope, axis),
    );
    function run(names) {
      const [{ shape, values }, wanted] = [source.run(names), indices.map((each) => each.run(names))];
      const index = clamps ? wanted.map((i, axis) => Math.max(0, Math.min(i, shape[axis] - 1))) : wanted;
      return tiles.scalar(tiles.inside(shape, index) ? values[tiles.placeOf(shape, index)] : cast(0, source.dtype));
    }
    const text = `${source.text}.${clamps ? 'atClamped' : 'at'}(${listOf(indices)})`;
    return { text, dtype: source.dtype, axes: [], run };
  }

  #built(scope, axes, elementIn) {
    if (axes.length === 0) return elementIn(scope);
    const counters = axes.map((axis) => ({ text: this.name('i'), axis }));
    const room = scope.room / sizeOf(shapeOf(axes));
    const body = elementIn({ ...scope, counters: [...scope.counters, ...counters], room });
    const run = (names) =>
      tiles.build(shapeOf(axes), (index) => {
        counters.forEach(({ text }, axis) => (names[text] = index[axis]));
        return body.run(names).values[0];
      });
    return { text: `build([${listOf(axes)}], (${listOf(counters)}) => ${body.text})`, dtype: body.dtype, axes, run };
  }

  /** A tile of these axes, from the elements of one that has others. */
  gathered(scope, axes, source) {
    return this.#built(scope, axes, (inner) => this.#read(inner, source, 0));
  }

  build(scope, axes, depth) {
    return axes.length > 0 && this.#built(scope, axes, (inner) => this.any(inner, [], depth));
  }

  at(scope, axes, depth) {
    return axes.length === 0 && this.#read(scope, this.any(scope, this.someAxes(scope), depth), depth);
  }

  /** Two operands that together broadcast to these axes. */
  #pair(scope, axes, depth) {
    const { random } = this;
    const owners = axes.map(() => random.pick(['both', 'both', 'a', 'a', 'b']));
    const own = axes.map((axis, i) => (owners[i] === 'b' ? ONE : axis));
    const other = axes.map((axis, i) => (owners[i] === 'a' ? ONE : axis));
    while (other[0] === ONE && random() < 0.8) other.shift();
    const [a, second] = [this.any(scope, own, depth), this.any(scope, other, depth)];
    const b = second === a ? this.any(scope, other, 1) : second;
    // Left to themselves, most dtypes would end as float64.
    const pair = [a, random() < 0.8 ? converted(b, a.dtype) : b];
    return random() < 0.5 ? pair : pair.reverse();
  }

  binary(scope, axes, depth) {
    const [a, b] = this.#pair(scope, axes, depth);
    return applied(axes, this.random.pick(BINARY), a, b) ?? applied(axes, 'a + b', a, b);
  }

  unary(scope, axes, depth) {
    const a = this.any(scope, axes, depth);
    return applied(axes, this.random.pick(UNARY), a) ?? converted(a, randomDType(this.random));
  }

  condition(scope, axes, depth) {
    const [[a, b], operator] = [this.#pair(scope, axes, depth), this.random.pick(Object.keys(COMPARISONS))];
    return elementwise(axes, `(${a.text} ${operator} ${b.text})`, 'bool', comparison(operator, a.dtype, b.dtype), a, b);
  }

  where(scope, axes, depth) {
    const [test, [a, b]] = [this.condition(scope, axes, depth - 1), this.#pair(scope, axes, depth - 1)];
    const dtype = promote(a.dtype, b.dtype);
    const pick = (chosen, x, y) => cast(chosen ? x : y, dtype);
    return elementwise(axes, `where(${listOf([test, a, b])})`, dtype, pick, test, a, b);
  }

  choice(scope, axes, depth) {
    const [test, a] = [this.condition(scope, [], depth - 1), this.any(scope, axes, depth - 1)];
    const b = converted(this.any(scope, axes, depth), a.dtype);
    if (a === b) return undefined;
    const run = (names) => (test.run(names).values[0] ? a : b).run(names);
    return { text: `(${test.text} ? ${a.text} : ${b.text})`, dtype: a.dtype, axes, run };
  }

  /** The axes of a tile, and the options with which it folds to these. */
  #unfolded(scope, axes) {
    const { random } = this;
    if (axes.length === 0) return { from: this.someAxes(scope) };
    const extra = this.#partner(scope, axes);
    const keepDims = axes.includes(ONE) && random() < 0.8;
    const axis = keepDims ? axes.indexOf(ONE) : random.int(0, axes.length);
    const from = axes.toSpliced(axis, Number(keepDims), extra);
    return { from, axis, options: `{ axis: ${random.pick([axis, axis - from.length])}, keepDims: ${keepDims} }` };
  }

  fold(scope, axes, depth) {
    const { random } = this;
    const { from, axis, options } = this.#unfolded(scope, axes);
    if (from.length > 4) return undefined;
    const x = this.any(scope, from, depth);
    const [combiner, combine] = randomCombiner(random, x.dtype);
    const total = ['sum', tiles.summed(x.dtype), (line) => tiles.sum(line, tiles.summed(x.dtype))];
    const [method, dtype, ofLine] = random.pick([
      total,
      total,
      total,
      ['min', x.dtype, (line) => line[tiles.extreme(line, 1)]],
      ['max', x.dtype, (line) => line[tiles.extreme(line, -1)]],
      ['argMin', 'int32', (line) => BigInt(tiles.extreme(line, 1))],
      ['argMax', 'int32', (line) => BigInt(tiles.extreme(line, -1))],
      ['any', 'bool', (line) => line.some((value) => cast(value, 'bool'))],
      ['all', 'bool', (line) => line.every((value) => cast(value, 'bool'))],
      ['reduce', x.dtype, (line) => line.reduce((a, b) => combine(a, b))],
    ]);
    const text = `${x.text}.${method}(${[method === 'reduce' && combiner, options].filter(Boolean).join(', ')})`;
    return { text, dtype, axes, run: (names) => tiles.fold(x.run(names), axis, shapeOf(axes), ofLine) };
  }

  dot(scope, axes, depth) {
    if (axes.length > 2) return undefined;
    const split = axes.length === 1 ? this.random.int(0, 1) : 1;
    const inner = this.#partner(scope, axes.slice(0, 1));
    // The interpreter takes less over a term than over an element, so the terms get more room.
    if (inner.length * sizeOf(shapeOf(axes)) > 64 * Math.max(1, scope.room)) return undefined;
    const sides = [
      [...axes.slice(0, split), inner],
      [inner, ...axes.slice(split)],
    ];
    if (sides.some((side) => sizeOf(shapeOf(side)) > Math.max(1, scope.room))) return undefined;
    const [left, right] = sides.map((side) => this.any(scope, side, depth));
    const dtype = left.dtype === 'bool' ? 'float32' : left.dtype;
    const [a, b] = [converted(left, dtype), converted(right, dtype)];
    const run = (names) => tiles.dot(a.run(names), b.run(names), shapeOf(axes), dtype);
    return { text: `dot(${a.text}, ${b.text})`, dtype, axes, run };
  }

  scan(scope, axes, depth) {
    if (axes.length === 0) return undefined;
    const x = this.any(scope, axes, depth);
    const [[combiner, combine], wide] = [randomCombiner(this.random, x.dtype), tiles.summed(x.dtype)];
    const running = (line) => tiles.totals(line, wide).map((total) => cast(total, wide));
    const [call, dtype, change] = this.random.pick([
      ['cumSum()', wide, (line) => running(line).slice(1)],
      [`scan(${combiner})`, x.dtype, (line) => tiles.prefixes(line, combine)],
      ['argSort()', 'int32', (line) => tiles.ranking(line).map(BigInt)],
    ]);
    const run = (names) => tiles.alongLast(x.run(names), shapeOf(axes), change);
    return { text: `${x.text}.${call}`, dtype, axes, run };
  }

  topK(scope, axes, depth) {
    const k = axes.at(-1);
    const among = this.#partner(scope, axes.slice(0, -1));
    if (!k?.fixed || among.length < k.length) return undefined;
    const [x, part] = [this.any(scope, axes.with(-1, among), depth), this.random.int(0, 1)];
    const best = (line) => tiles.ranking(line, -1).slice(0, k.length);
    const change = (line) => best(line).map((i) => [line[i], BigInt(i)][part]);
    const run = (names) => tiles.alongLast(x.run(names), shapeOf(axes), change);
    return { text: `${x.text}.topK(${k.text})[${part}]`, dtype: [x.dtype, 'int32'][part], axes, run };
  }

  transpose(scope, axes, depth) {
    return axes.length > 1 && transposed(this.any(scope, axes.toReversed(), depth));
  }

  reshape(scope, axes, depth) {
    if (axes.length === 0) return undefined;
    const text = `(${axes.map((axis) => axis.text).join(' * ')})`;
    const flat = { text, length: sizeOf(shapeOf(axes)), fixed: axes.every(({ fixed }) => fixed), factors: axes };
    const forms = [[flat], axes.toReversed(), axes.filter((axis) => axis !== ONE), axes.flatMap((a) => a.factors ?? a)];
    const from = this.random.pick(forms.filter(({ length }) => length >= 1 && length <= 4));
    return reshaped(this.any(scope, from, depth), axes);
  }
}
