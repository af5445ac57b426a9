// Random statements on tiles: `{ lines, run(names) }`. `run` gives 'break' or 'continue' if it leaves a loop's turn.
import { Expressions, applied, converted, listOf } from './expressions.js';
import { copy, placeOf } from './interpreter.js';

export const variableOf = (text, dtype, axes) => ({ text, dtype, axes, run: (names) => names[text] });

const indented = ({ lines }) => lines.map((line) => `  ${line}`);

function sequence(statements) {
  function run(names) {
    for (const statement of statements) {
      const jump = statement.run(names);
      if (jump) return jump;
    }
    return undefined;
  }
  return { lines: statements.flatMap(({ lines }) => lines), run };
}

export class Statements extends Expressions {
  /** Some statements, whose variables join the scope. */
  body(scope, count, depth) {
    const kinds = ['declare', 'declare', 'assign', 'assign', 'set', 'set', 'jump'];
    if (depth > 0) kinds.push('loop', 'loop', 'sweep', 'branch');
    const statements = [];
    while (statements.length < count) {
      const statement = this[this.random.pick(kinds)](scope, depth - 1);
      if (statement) statements.push(statement);
    }
    return sequence(statements);
  }

  /** A block's own variables end with it. */
  #inner(scope, depth) {
    const inner = { ...scope, variables: [...scope.variables] };
    return sequence([this.body(inner, this.random.int(0, 2), depth), this.assign(inner) ?? this.declare(inner)]);
  }

  #target(scope, fits) {
    return this.random.pick(scope.variables.filter(fits));
  }

  declare(scope) {
    const { random } = this;
    const value = this.any(scope, random() < 0.2 ? [] : this.someAxes(scope), random.int(0, 3));
    const variable = { ...variableOf(this.name('v'), value.dtype, value.axes), isCopy: /^\w+$/.test(value.text) };
    scope.variables.push(variable);
    this.unread.add(variable);
    const run = (names) => void (names[variable.text] = copy(value.run(names)));
    return { lines: [`let ${variable.text} = ${value.text};`], run };
  }

  /** To one variable, or to two at once. */
  assign(scope) {
    const small = ({ axes }) => axes.reduce((size, { length }) => size * length, 1) <= Math.max(1, scope.room);
    const targets = [...new Set([0, 1].map(() => this.#target(scope, small)))].slice(0, this.random.int(1, 2));
    if (!targets[0]) return undefined;
    const values = targets.map((target) => {
      const value = converted(this.any(scope, target.axes, this.random.int(1, 2)), target.dtype);
      // Most keep something of the old value, so that what came before still shows in the result.
      return this.random() < 0.6 ? applied(target.axes, 'a + b', target, value) : value;
    });
    for (const target of targets) this.unread.add(target);
    function run(names) {
      const results = values.map((value) => copy(value.run(names)));
      targets.forEach(({ text }, i) => (names[text] = results[i]));
    }
    const side = (items) => (items.length > 1 ? `[${listOf(items)}]` : items[0].text);
    return { lines: [`${side(targets)} = ${side(values)};`], run };
  }

  set(scope, _, target = this.#target(scope, ({ axes }) => axes.length > 0)) {
    if (!target) return undefined;
    const indices = target.axes.map((axis) => {
      const own = scope.counters.find((counter) => counter.axis === axis);
      if (own && this.random() < 0.7) return { text: own.text, run: (names) => names[own.text] };
      const { text, run } = this.random() < 0.3 ? this.computedIndex(scope, 1) : this.index(scope, axis);
      const held = (names) => Math.max(0, Math.min(run(names), axis.length - 1));
      return { text: `max(0, min(${text}, ${axis.text} - 1))`, run: held };
    });
    this.unread.add(target);
    const value = converted(this.any(scope, [], this.random.int(0, 2)), target.dtype);
    this.unread.add(target);
    function run(names) {
      const [{ shape, values }, index] = [names[target.text], indices.map((each) => each.run(names))];
      values[placeOf(shape, index)] = value.run(names).values[0];
    }
    // Code that changes a copy and never reads it is refused, as a mistake.
    const read = target.isCopy ? [`const ${this.name('read')} = ${target.text};`] : [];
    return { lines: [`${target.text}.set(${listOf([...indices, value])});`, ...read], run };
  }

  jump(scope) {
    if (!scope.looping) return undefined;
    const [test, jump] = [this.condition(scope, [], 1), this.random.pick(['break', 'continue'])];
    return { lines: [`if ${test.text} ${jump};`], run: (names) => test.run(names).values[0] && jump };
  }

  branch(scope, depth) {
    const [test, yes, no] = [this.condition(scope, [], 1), this.#inner(scope, depth), this.#inner(scope, depth)];
    const lines = [`if ${test.text} {`, ...indented(yes), '} else {', ...indented(no), '}'];
    return { lines, run: (names) => (test.run(names).values[0] ? yes : no).run(names) };
  }

  #counted(scope, bound, axis, room, bodyIn) {
    const k = this.name('k');
    const body = bodyIn({ ...scope, counters: [...scope.counters, { text: k, axis }], room, looping: true });
    function run(names) {
      const end = bound.run(names);
      for (names[k] = 0; names[k] < end; names[k]++) if (body.run(names) === 'break') break;
    }
    return { lines: [`for (let ${k} = 0; ${k} < ${bound.text}; ${k}++) {`, ...indented(body), '}'], run };
  }

  /** A few turns that carry tiles: a literal number, or one that a length or the data gives. */
  loop(scope, depth) {
    const { random } = this;
    const [turns, axis, name] = [random.int(1, 4), random.pick(scope.axes), this.name('end')];
    const count = random.pick([
      () => ({ text: `${turns}`, run: () => turns }),
      () => ({ text: `${axis.text} % 4 + 1`, run: () => (axis.length % 4) + 1 }),
      () => {
        const { text, run } = this.computedIndex(scope, 1);
        return { text: `${text} & 3`, run: (names) => run(names) & 3 };
      },
    ])();
    const bound = { text: name, run: count.run };
    const { lines, run } = this.#counted(scope, bound, undefined, scope.room, (inner) => this.#inner(inner, depth));
    return { lines: [`const ${name} = ${count.text};`, ...lines], run };
  }

  /** A turn for each place along an axis of a tile, which sets an element there. */
  sweep(scope) {
    const target = this.#target(scope, ({ axes }) => axes.length > 0);
    const axis = target && this.random.pick(target.axes);
    if (!axis || axis.length > scope.room) return undefined;
    const bound = { text: axis.text, run: () => axis.length };
    return this.#counted(scope, bound, axis, scope.room / axis.length, (inner) => {
      const own = { ...inner, variables: [...inner.variables] };
      return sequence([this.body(own, this.random.int(0, 1), 0), this.set(own, 0, target)]);
    });
  }
}
