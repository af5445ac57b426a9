// Random kernel code. Each piece is made together with a closure that interprets it: `{ text, dtype, run(names) }`.
import { COMPARISONS, DTYPES, OPERATIONS, cast, comparison, isFloat, isInteger, operation, promote } from './model.js';

export const named = (text, dtype) => ({ text, dtype, run: (names) => names[text] });

export const converted = (x, dtype) =>
  x.dtype === dtype ? x : { text: `${dtype}(${x.text})`, dtype, run: (names) => cast(x.run(names), dtype) };

/** A plain number, which takes the type of what it meets. */
function literalBeside({ dtype }, random) {
  const value = isFloat(dtype) ? random.pick([0, 1, -3, 0.1, 2.5, 1e10]) : random.pick([0, 1, 2, 3, 7, 100]);
  const type = dtype === 'bool' ? 'int64' : dtype;
  return { text: `(${value})`, dtype: type, run: () => cast(value, type) };
}

class Author {
  #count = 0;

  constructor(random) {
    this.random = random;
  }

  expression(leaves, depth = 2) {
    const { random } = this;
    if (depth === 0 || random() < 0.15) return random.pick(leaves);
    const [a, other] = [this.expression(leaves, depth - 1), this.expression(leaves, depth - 1)];
    const kind = random();
    if (kind < 0.15) return converted(a, random.pick(DTYPES));
    if (kind < 0.25) return this.condition(leaves, depth - 1);
    // Left to themselves, most types would end as float64.
    const b = random.pick([other, converted(other, a.dtype), literalBeside(a, random)]);
    if (kind < 0.4) {
      const [test, dtype] = [this.condition(leaves, depth - 1), promote(a.dtype, b.dtype)];
      const run = (names) => cast((test.run(names) ? a : b).run(names), dtype);
      if (kind < 0.35) return { text: `(${test.text} ? ${a.text} : ${b.text})`, dtype, run };
      const [first, second] = [b, a].map((each) => `${dtype}(${each.text})`);
      return { text: `[${first}, ${second}][int32(${test.text})]`, dtype, run };
    }
    for (;;) {
      const pattern = random.pick(Object.keys(OPERATIONS));
      const operands = /\bb\b/.test(pattern) ? [a, b] : [a];
      const dtype = operands.map((each) => each.dtype).reduce(promote);
      const compute = operation(pattern, dtype);
      const text = `(${pattern.replace(/\b[ab]\b/g, (name) => ({ a, b })[name].text)})`;
      if (compute) return { text, dtype, run: (names) => compute(...operands.map((each) => each.run(names))) };
    }
  }

  condition(leaves, depth = 1) {
    const { random } = this;
    if (depth > 0 && random() < 0.25) {
      const [a, b, all] = [this.condition(leaves, depth - 1), this.condition(leaves, depth - 1), random() < 0.5];
      const run = (names) => (all ? a.run(names) && b.run(names) : !a.run(names) || b.run(names));
      return { text: all ? `(${a.text} && ${b.text})` : `(!${a.text} || ${b.text})`, dtype: 'bool', run };
    }
    const a = this.expression(leaves, depth);
    const b = random() < 0.3 ? literalBeside(a, random) : this.expression(leaves, depth);
    const operator = random.pick(Object.keys(COMPARISONS));
    const compare = comparison(operator, a.dtype, b.dtype);
    return { text: `(${a.text} ${operator} ${b.text})`, dtype: 'bool', run: (n) => compare(a.run(n), b.run(n)) };
  }

  /** Running a statement gives undefined, 'break', 'continue' or `{ result }`. */
  statement(scope, depth) {
    const { random } = this;
    const { leaves, variables, looping, dtype } = scope;
    const kind = random.pick(['let', 'assign', 'assign', ...(depth > 0 ? ['if', 'exit', 'for', 'call'] : [])]);
    const set = (name, value) => (names) => void (names[name] = value.run(names));
    if (kind === 'assign' && variables.length > 0) {
      const variable = random.pick(variables);
      const value = converted(this.expression([...leaves, variable]), variable.dtype);
      return { text: `${variable.text} = ${value.text};`, run: set(variable.text, value) };
    }
    if (kind === 'if') {
      const [test, yes, no] = [this.condition(leaves), this.block(scope, depth - 1), this.block(scope, depth - 1)];
      const run = (names) => (test.run(names) ? yes : no).run(names);
      return { text: `if (${test.text}) { ${yes.text} } else { ${no.text} }`, run };
    }
    if (kind === 'exit') {
      const [test, value] = [this.condition(leaves), converted(this.expression(leaves, 1), dtype)];
      const jump = looping && random.pick(['break', 'continue', false]);
      const run = (names) => (test.run(names) ? jump || { result: value.run(names) } : undefined);
      return { text: `if (${test.text}) ${jump || `return ${value.text}`};`, run };
    }
    if (kind === 'for') return this.loop(scope, depth);

    const [name, inRecord] = [`v${this.#count++}`, random() < 0.3];
    const callee = kind === 'call' && this.body(scope, random.pick(DTYPES), depth - 1);
    const value = callee ? { ...callee, text: `(() => ${callee.text})()` } : this.expression(leaves);
    const variable = named(inRecord ? `${name}.field` : name, value.dtype);
    leaves.push(variable, variable);
    variables.push(variable);
    return {
      text: `let ${name} = ${inRecord ? `{ field: ${value.text} }` : value.text};`,
      run: set(variable.text, value),
    };
  }

  loop(scope, depth) {
    const name = `k${this.#count++}`;
    const counter = { text: `int32(${name})`, dtype: 'int32', run: (names) => names[name] };
    const varying = this.random() < 0.6 && converted(this.random.pick(scope.leaves), 'int32');
    const body = this.block({ ...scope, leaves: [...scope.leaves, counter], looping: true }, depth - 1);
    function run(names) {
      for (names[name] = 0n; names[name] < (varying ? varying.run(names) & 3n : 3n); names[name]++) {
        const exit = body.run(names);
        if (exit === 'break') break;
        if (typeof exit === 'object') return exit;
      }
      return undefined;
    }
    const bound = varying ? `(${varying.text} & 3)` : '3';
    return { text: `for (let ${name} = 0; ${name} < ${bound}; ${name}++) { ${body.text} }`, run };
  }

  block(outer, depth, count = this.random.int(1, 2)) {
    const scope = { ...outer, leaves: [...outer.leaves], variables: [...outer.variables] };
    const statements = Array.from({ length: count }, () => this.statement(scope, depth));
    const run = (names) => statements.reduce((exit, statement) => exit ?? statement.run(names), undefined);
    return { text: statements.map(({ text }) => text).join('\n'), run, scope };
  }

  body(outer, dtype, depth, count) {
    const { text, run, scope } = this.block({ ...outer, dtype, looping: false }, depth, count);
    // Every variable has a say in the result, or the compiler would drop most of the program.
    const result = scope.variables.reduce(
      (sum, variable) => {
        const pattern = isInteger(dtype) ? 'a + b' : dtype === 'bool' ? 'a ^ b' : 'a - b';
        const [term, compute] = [converted(variable, dtype), operation(pattern, dtype)];
        return {
          text: `(${sum.text} ${pattern[2]} ${term.text})`,
          dtype,
          run: (n) => compute(sum.run(n), term.run(n)),
        };
      },
      converted(this.expression(scope.leaves, 1), dtype),
    );
    return {
      text: `{ ${text}\nreturn ${result.text}; }`,
      dtype,
      run: (names) => run(names)?.result ?? result.run(names),
    };
  }
}

/** A function body over the given leaves, of `size` statements at its top level, whose result has a dtype. */
export const randomBody = (random, leaves, dtype, size) =>
  new Author(random).body({ leaves, variables: [] }, dtype, 2, size);
