import type { NumberType } from '../dtype/promotion.js';
import { operandsOf, resultsOf } from './tree.js';
import type { Arm, Lambda, Local, Step, Steps, TileShape } from './tree.js';

/** A type as messages and listings show it. */
export const typeName = (type: NumberType): string =>
  type === 'weakInt' ? 'integer' : type === 'weakFloat' ? 'float' : type;

/** A tile's shape as messages and listings show it. */
export const shapeText = (shape: TileShape): string => `[${shape.map(({ text }) => text).join(',')}]`;

const nameOf = ({ id, name }: Local) => `${name ?? ''}%${id}`;
const names = (locals: readonly Local[]) => locals.map(nameOf).join(', ');
const typed = (locals: readonly Local[]) =>
  locals
    .map((each) => `${nameOf(each)}: ${typeName(each.type)}${each.shape.length ? shapeText(each.shape) : ''}`)
    .join(', ');
const indented = (lines: readonly string[]) => lines.map((line) => `  ${line}`);

function armLines({ body, outputs }: Arm, word: string): string[] {
  return indented([...linesOf(body), ...(outputs.length ? [`${word} ${names(outputs)}`] : [])]);
}

function stepLines(step: Step): string[] {
  const set = (text: string) => [`${typed('to' in step ? [step.to] : [])} = ${text}`];
  switch (step.op) {
    case 'known':
      return set(step.value.text);
    case 'cast':
      return set(`${step.overflow === 'fit' ? 'convert' : 'cast'}(${nameOf(step.from)})`);
    case 'apply':
      return set(`${step.name}(${names(step.args)})`);
    case 'select':
      return set(`${nameOf(step.condition)} ? ${nameOf(step.yes)} : ${nameOf(step.no)}`);
    case 'read':
      return set(`input${step.tensor.input}.${step.clamped ? 'atClamped' : 'at'}(${names(step.indices)})`);
    case 'declare':
      return [`variable ${typed([step.to])}`];
    case 'get':
      return set(nameOf(step.from));
    case 'assign':
      return [`${nameOf(step.to)} <- ${nameOf(step.from)}`];
    case 'print':
      return [`print ${JSON.stringify(step.message)}, ${step.values.map(nameOf).join(', ')}`];
    case 'deposit':
      return [`deposit ${nameOf(step.from)} at ${step.indices.map(nameOf).join(', ')}`];
    case 'check':
      return [`check ${nameOf(step.condition)}, ${JSON.stringify(step.message.split('\n')[0])}`];
    case 'if': {
      const otherwise = armLines(step.no, 'give');
      const head = `${step.results.length ? `${typed(step.results)} = ` : ''}if ${nameOf(step.condition)}`;
      return [head, ...armLines(step.yes, 'give'), ...(otherwise.length ? ['else', ...otherwise] : [])];
    }
    case 'loop':
      return ['loop', ...indented([...linesOf(step.head), `while ${nameOf(step.condition)}`, ...linesOf(step.body)])];
    case 'broadcast':
    case 'transpose':
    case 'reshape':
    case 'dot':
    case 'sort':
      return set(`${step.op}(${names(operandsOf(step))})`);
    case 'at':
      return set(`${nameOf(step.from)}.${step.clamped ? 'atClamped' : 'at'}(${names(step.indices)})`);
    case 'set':
      return [`${nameOf(step.to)}[${names(step.indices)}] <- ${nameOf(step.from)}`];
    case 'window':
      return set(`input${step.tensor.input}.tile(${names(step.indices)}), else ${nameOf(step.from)}`);
    case 'build':
    case 'scan':
    case 'fold': {
      const over =
        step.op === 'fold'
          ? ` ${names(step.args)} along ${step.axes.join(', ')} by`
          : step.op === 'scan'
            ? ` ${nameOf(step.from)} by`
            : '';
      return [
        `${typed(resultsOf(step))} = ${step.op}${over} (${typed(step.lambda.inputs)})`,
        ...armLines(step.lambda, 'give'),
      ];
    }
    case 'block':
      return linesOf(step.body);
  }
}

const linesOf = (steps: Steps): string[] => steps.flatMap(stepLines);

/** A function of a typed tree, as text. */
export function printLambda(name: string, lambda: Lambda): string {
  return [`${name}(${typed(lambda.inputs)})`, ...armLines(lambda, 'return')].join('\n');
}
