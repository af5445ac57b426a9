import type { Expression, ForOfStatement, ForStatement } from 'acorn';
import { destructure, lookUp } from './bindings.js';
import { TRUE } from './builder.js';
import { truth } from './conversion.js';
import { evaluate, perform } from './expressions.js';
import { at, type Frame } from './frame.js';
import type { Block } from './ir.js';
import { assignedIn } from './names.js';
import { binary } from './operators.js';
import { Scope } from './scope.js';
import { binderOf, block, guardRest, statement, type Flow } from './statements.js';
import { itemsOf, mistake, numeric } from './values.js';

/** The comparison of the counter with its bound, which is the whole test or the start of a chain of `&&`. */
function boundOf(
  test: Expression | null | undefined,
  counters: ReadonlySet<string>,
): { name: string; rises: boolean } | undefined {
  if (test?.type === 'LogicalExpression' && test.operator === '&&')
    return boundOf(test.left, counters) ?? boundOf(test.right, counters);
  if (test?.type !== 'BinaryExpression' || !/^[<>]=?$/.test(test.operator)) return undefined;
  const names = [test.left, test.right].map((side) => (side.type === 'Identifier' ? side.name : ''));
  const side = names.findIndex((name) => counters.has(name));
  return side < 0 ? undefined : { name: names[side]!, rises: test.operator.startsWith('<') === (side === 0) };
}

/** A loop also ends when a step fails to move its counter toward the bound. Types are finite, so every loop ends. */
export function countedLoop(frame: Frame, { init, test, update, body }: ForStatement): Flow {
  const { pass } = frame;
  const b = pass.builder;
  if (init?.type === 'VariableDeclaration') statement(frame, init);
  else if (init) perform(frame, init);
  const bound = update && boundOf(test, assignedIn(update));
  const counter = bound && frame.scope.find(bound.name);
  if (!bound || counter?.kind !== 'variable') {
    throw mistake('A loop declares a counter, compares it with a bound and steps it: for (let k = 0; k < n; k++).');
  }
  if (counter.locked) throw mistake(`'${bound.name}' is the counter of a loop around this one.`);

  const stop = b.variable('bool');
  const [head, turn, step]: [Block, Block, Block] = [[], [], []];
  const returns = frame.returns.length;
  counter.locked = true;
  const condition = b.within(head, () => b.op('and', truth(pass, evaluate(frame, test!)), b.op('not', stop)));
  b.within(turn, () => {
    block({ ...frame, exits: [...frame.exits, { skip: b.variable('bool'), stop }] }, [body]);
    // After a break, one more step does no harm if nothing can see it.
    const simple = update.type === 'UpdateExpression' && frame.scope.declares(bound.name);
    b.emit({ op: 'if', condition: simple ? TRUE : b.op('not', stop), yes: step, no: [] });
  });
  counter.locked = false;
  b.within(step, () => {
    const before = numeric(lookUp(frame, bound.name));
    perform(frame, update);
    const moved = truth(pass, binary(pass, bound.rises ? '>' : '<', numeric(lookUp(frame, bound.name)), before));
    b.assign(stop, b.op('or', stop, b.op('not', moved)));
  });
  b.emit({ op: 'loop', head, condition, body: turn });
  return guardRest(frame, frame.returns.length > returns ? 'maybe' : 'next');
}

/** `for (const item of array)`: an array's length is fixed, so the body is compiled once for each item. */
export function unrolledLoop(frame: Frame, { left, right, body }: ForOfStatement): Flow {
  if (left.type !== 'VariableDeclaration') throw mistake('Declare the item: for (const item of array).');
  const items = at(frame.source, right, () => itemsOf(evaluate(frame, right)));
  const { pass } = frame;
  const b = pass.builder;
  const [stop, returns, site] = [b.variable('bool'), frame.returns.length, pass.site];
  let mayStop = false;
  items.forEach((each, i) => {
    const turn: Block = [];
    b.emit({ op: 'if', condition: mayStop ? b.op('not', stop) : TRUE, yes: turn, no: [] });
    pass.site = `${site}/${body.start}.${i}`;
    b.within(turn, () => {
      const inner = {
        ...frame,
        scope: new Scope(frame.scope),
        exits: [...frame.exits, { skip: b.variable('bool'), stop }],
      };
      destructure(inner, left.declarations[0]!.id, each, binderOf(left));
      if (block(inner, [body]) !== 'next') mayStop = true;
    });
  });
  pass.site = site;
  return guardRest(frame, frame.returns.length > returns ? 'maybe' : 'next');
}
