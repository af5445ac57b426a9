// A routine of the IR as a WGSL function.
import { REPORT_WORDS, bytesOf, writeParameter } from '@opyard/core';
import type { Block, Cell, Machine, Opcode, Routine, Statement, TeamStatement, Term } from '@opyard/core';
import { inLibrary } from './library/index.js';

/** The WGSL type that holds a value's bits. */
export function typeOf(type: Machine | Cell): string {
  return type === 'bool' ? 'bool' : bytesOf(type) === 8 ? 'vec2u' : 'u32';
}

/** A struct with the fields `cell0`, `cell1` and so on. */
export function structOf(name: string, types: readonly (Machine | Cell)[]): string {
  return `struct ${name} { ${types.map((type, i) => `cell${i}: ${typeOf(type)}`).join(', ')} }`;
}

const OPERATORS: Partial<Record<Opcode, string>> = { and: '&', or: '|', xor: '^' };
const words = new Uint32Array(2);

/** A term as WGSL. */
export function termOf(term: Term): string {
  const { type } = term;
  if (term.kind === 'register')
    return `${term.origin?.name.replaceAll(/[^A-Za-z\d]+|^\d+/g, '') || 'value'}_r${term.id}`;
  if (term.kind === 'parameter') {
    const low = `uniforms.parameter${term.index}`;
    return type === 'bool' ? `(${low} != 0u)` : typeOf(type) === 'u32' ? low : `vec2u(${low}, ${low}_high)`;
  }
  if (type === 'bool') return String(term.value);
  writeParameter(words, 0, type, term.value);
  const [low, high] = Array.from(words, (word) => (word < 256 ? `${word}u` : `0x${word.toString(16)}u`));
  if (typeOf(type) !== 'u32') return `vec2u(${low}, ${high})`;
  // A compiler would take x * 0 for 0, x + 0 for x, and an infinity for impossible.
  return type === 'float32' && (!term.value || !Number.isFinite(term.value)) ? `(${low} ^ uniforms.zero)` : low!;
}

function converted(value: string, from: Machine, to: Machine): string {
  if (inLibrary(`${from}_to_${to}`)) return `${from}_to_${to}(${value})`;
  if (from === 'float32') return converted(converted(value, from, 'float64'), 'float64', to);
  if (to === 'float64') return converted(converted(value, from, 'int64'), 'int64', to);
  if (typeOf(from) === typeOf(to)) return value;
  return typeOf(to) === 'u32' ? converted(value, 'int64', 'int32') : converted(value, from, 'int64');
}

/** The operations that a driver may fuse, and do in any way that is right for ordinary numbers. */
const LOOSE: Partial<Record<Opcode, (a: string, b?: string) => string>> = {
  add: (a, b) => `${a} + ${b}`,
  sub: (a, b) => `${a} - ${b}`,
  mul: (a, b) => `${a} * ${b}`,
  div: (a, b) => `${a} / ${b}`,
  lt: (a, b) => `${a} < ${b}`,
  le: (a, b) => `${a} <= ${b}`,
  eq: (a, b) => `${a} == ${b}`,
  neg: (a) => `-${a}`,
  abs: (a) => `abs(${a})`,
  min: (a, b) => `min(${a}, ${b})`,
  max: (a, b) => `max(${a}, ${b})`,
  sqrt: (a) => `sqrt(${a})`,
};

/** A call slows a driver's compiler, but keeps WGSL's from refusing arithmetic on a constant that overflows. */
const floatOf = (term: Term) => `${term.kind === 'constant' ? 'as_float' : 'bitcast<f32>'}(${termOf(term)})`;

function expressionOf({ opcode, args, to, loose }: Extract<Statement, { op: 'compute' }>): string {
  const plain = loose && LOOSE[opcode]?.(...(args.map(floatOf) as [string]));
  if (plain) return to.type === 'bool' ? plain : `bitcast<u32>(${plain})`;
  const [a, b, c] = args.map(termOf) as [string, string?, string?];
  const { type } = args[0]!;
  if (opcode === 'copy' || opcode === 'bitcast') return a;
  if (opcode === 'select') return `select(${c}, ${b}, ${a})`;
  if (opcode === 'convert') return converted(a, type, to.type);
  if (opcode === 'not') return type === 'bool' ? `!${a}` : `~${a}`;
  if (type === 'bool' && opcode === 'xor') return `${a} != ${b}`;
  if (OPERATORS[opcode]) return `${a} ${OPERATORS[opcode]} ${b}`;
  // An operation that the sign makes no difference to is defined once, as the unsigned one.
  return `${inLibrary(`${type}_${opcode}`) ? '' : 'u'}${type}_${opcode}(${args.map(termOf).join(', ')})`;
}

/** How a team's shader writes what only it has. */
export interface TeamText {
  statement(statement: TeamStatement): string;
  condition(term: Term): string;
}

function statementOf(statement: Statement, team?: TeamText): string {
  const conditionOf = (term: Term) => team?.condition(term) ?? termOf(term);
  switch (statement.op) {
    case 'hardware':
      return `let ${termOf(statement.to)} = bitcast<u32>(${statement.name === 'rsqrt' ? 'inverseSqrt' : statement.name}(${floatOf(statement.args[0]!)}));`;
    case 'compute':
      return `let ${termOf(statement.to)} = ${expressionOf(statement)};`;
    case 'read':
      return `let ${termOf(statement.to)} = look_up${statement.input}(${termOf(statement.index)});`;
    case 'declare':
      return `var ${termOf(statement.to)} = ${typeOf(statement.to.type)}();`;
    case 'assign':
      return `${termOf(statement.to)} = ${termOf(statement.from)};`;
    case 'report': {
      const words = Array.from({ length: REPORT_WORDS }, (_, i) =>
        statement.args[i] ? termOf(statement.args[i]) : '0u',
      );
      return `if (${termOf(statement.condition)}) { report(${statement.prints}, ${statement.message}u, array(${words.join(', ')})); }`;
    }
    case 'check':
      return `if (!${termOf(statement.condition)}) { fail(${statement.message}u); }`;
    case 'if': {
      const otherwise = statement.no.length ? ` else {\n${blockOf(statement.no, team)}\n}` : '';
      return `if (${conditionOf(statement.condition)}) {\n${blockOf(statement.yes, team)}\n}${otherwise}`;
    }
    case 'loop':
      // A loop that plainly ends is spared the counter that Dawn adds to any other.
      if (statement.turns !== undefined)
        return `for (var turn = 0u; turn < ${statement.turns}u; turn++) {\n${blockOf(statement.body, team)}\n}`;
      return `loop {
        ${blockOf(statement.head, team)}
        if (!${conditionOf(statement.condition)}) { break; }
        ${blockOf(statement.body, team)}
      }`;
    default:
      return team!.statement(statement);
  }
}

/** Statements as WGSL. A comment marks each place where they pass to another line of the author's code. */
export function blockOf(block: Block, team?: TeamText): string {
  let last: number | undefined;
  const lines = block.map((statement) => {
    const line = (
      'to' in statement && statement.op !== 'assign'
        ? statement.to
        : 'results' in statement
          ? statement.results[0]
          : undefined
    )?.origin?.line;
    const comment = line === undefined || line === last ? '' : `// line ${(last = line)}\n`;
    return comment + statementOf(statement, team);
  });
  return lines.join('\n');
}

/** WGSL allows a function this many. A routine with more inputs takes them as one struct, `Inputs`. */
export const MAX_PARAMETERS = 255;

/** A routine that returns the struct `result`. With `accumulators`, its first inputs are the `cells` fields of each. */
export function functionOf(
  name: string,
  routine: Routine,
  result: string,
  accumulators?: readonly string[],
  cells = 0,
): string {
  const { inputs, body, outputs } = routine;
  const crowded = !accumulators && inputs.length > MAX_PARAMETERS;
  const [structs, fields] = crowded ? [['inputs'], inputs.length] : [accumulators ?? [], cells];
  const packed = structs.length * fields;
  const parameters = [
    ...structs.map((each) => `${each}: ${crowded ? 'Inputs' : 'Accumulator'}`),
    ...inputs.slice(packed).map((x) => `${termOf(x)}: ${typeOf(x.type)}`),
  ];
  const unpacked = inputs
    .slice(0, packed)
    .map((x, i) => `let ${termOf(x)} = ${structs[Math.floor(i / fields)]}.cell${i % fields};`);
  return `${
    crowded
      ? structOf(
          'Inputs',
          inputs.map(({ type }) => type),
        )
      : ''
  }
  fn ${name}(${parameters.join(', ')}) -> ${result} {
    ${unpacked.join('\n')}
    ${blockOf(body)}
    return ${result}(${outputs.map(termOf).join(', ')});
  }`;
}
