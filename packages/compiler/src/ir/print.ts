import type { Address, Block, Register, Routine, Statement, Term } from './ir.js';

function termOf(term: Term): string {
  if (term.kind === 'constant') return Object.is(term.value, -0) ? '-0' : String(term.value);
  return term.kind === 'register' ? `r${term.id}` : `parameter${term.index}`;
}

const terms = (list: readonly Term[]) => list.map(termOf).join(', ');
const typed = (list: readonly Register[]) => list.map((each) => `${termOf(each)}: ${each.type}`).join(', ');
const indented = (block: Block) => block.flatMap(linesOf).map((line) => `  ${line}`);

const cellOf = ({ array, index, offset, byThread }: Address) =>
  `array${array}[${termOf(index)}${offset ? ` + ${offset}` : ''}${byThread ? ' + thread' : ''}]`;

function linesOf(statement: Statement): string[] {
  switch (statement.op) {
    case 'compute':
      return [`${typed([statement.to])} = ${statement.opcode} ${terms(statement.args)}`];
    case 'read':
      return [`${typed([statement.to])} = input${statement.input}[${termOf(statement.index)}]`];
    case 'hardware':
      return [`${typed([statement.to])} = hardware ${statement.name} ${terms(statement.args)}`];
    case 'load':
      return [`${typed(statement.results)} = ${cellOf(statement)}`];
    case 'store':
      return [`${cellOf(statement)} <- ${terms(statement.args)}`];
    case 'update':
      return [`${typed([statement.to])} = atomic ${statement.opcode} ${cellOf(statement)}, ${termOf(statement.from)}`];
    case 'shuffle':
      return [`${typed([statement.to])} = ${termOf(statement.from)} of thread ^ ${statement.mask}`];
    case 'barrier':
      return ['barrier'];
    case 'declare':
      return [`variable ${typed([statement.to])}`];
    case 'assign':
      return [`${termOf(statement.to)} <- ${termOf(statement.from)}`];
    case 'report':
      return [`if ${termOf(statement.condition)}, report ${statement.message}: ${terms(statement.args)}`];
    case 'check':
      return [`check ${termOf(statement.condition)}, message ${statement.message}`];
    case 'if': {
      const otherwise = statement.no.length ? ['else', ...indented(statement.no)] : [];
      return [`if ${termOf(statement.condition)}`, ...indented(statement.yes), ...otherwise];
    }
    case 'loop':
      return [
        'loop',
        ...indented(statement.head),
        `  while ${termOf(statement.condition)}`,
        ...indented(statement.body),
      ];
  }
}

/** A routine of the IR, as text. */
export function printRoutine(name: string, { inputs, body, outputs }: Routine): string {
  return [`${name}(${typed(inputs)})`, ...indented(body), `  return ${terms(outputs)}`].join('\n');
}
