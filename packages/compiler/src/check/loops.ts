import type { BinaryExpression, Expression, ForOfStatement, ForStatement } from 'acorn';
import { isWeak } from '../dtype/promotion.js';
import { bytesOf, isInteger } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { ENDLESS } from '../ranges/guards.js';
import { assignedIn } from '../syntax/names.js';
import { literal } from '../tree/known.js';
import type { Local, Steps } from '../tree/tree.js';
import { destructure, lookUp } from './bindings.js';
import { convert, localOf, not, operate, raise, conditionOf } from './conversion.js';
import { evaluate, perform } from './expressions.js';
import { at, type Exit, type Frame } from './frame.js';
import { binary } from './operators.js';
import { Scope } from './scope.js';
import { binderOf, block, guardRest, statement, type Flow } from './statements.js';
import { itemsOf, literalOf, mistake, numeric, type Numeric } from './values.js';

const MAX_LOOP_DEPTH = 12;

/** The comparison of a loop's counter with its bound. */
interface Test {
  readonly name: string;
  readonly rises: boolean;
  readonly inclusive: boolean;
  readonly bound: Expression;
  readonly node: BinaryExpression;
}

/** It is the whole test, or a part of a chain of `&&`. */
function testOf(node: Expression | null | undefined, counters: ReadonlySet<string>): Test | undefined {
  if (node?.type === 'LogicalExpression' && node.operator === '&&')
    return testOf(node.left, counters) ?? testOf(node.right, counters);
  if (node?.type !== 'BinaryExpression' || !/^[<>]=?$/.test(node.operator)) return undefined;
  const sides = [node.left as Expression, node.right];
  const names = sides.map((side) => (side.type === 'Identifier' ? side.name : ''));
  const side = names.findIndex((name) => counters.has(name));
  if (side < 0) return undefined;
  const rises = node.operator.startsWith('<') === (side === 0);
  return { name: names[side]!, rises, inclusive: node.operator.endsWith('='), bound: sides[1 - side]!, node };
}

/** What `k++` or `k -= 2` adds to the counter. */
function incrementOf(update: Expression): number | undefined {
  if (update.type === 'UpdateExpression') return update.operator === '++' ? 1 : -1;
  if (update.type !== 'AssignmentExpression' || update.right.type !== 'Literal') return undefined;
  const sign = { '+=': 1, '-=': -1 }[update.operator as string];
  return sign && sign * Number(update.right.value);
}

/** Whether JavaScript would go on after a step that did not move the counter. There, a narrow integer does not wrap. */
function wouldGoOn(frame: Frame, { test, update }: ForStatement, counted: Test, before: Numeric): Numeric {
  const { checker } = frame;
  const increment = incrementOf(update!);
  if (!increment || isWeak(before.type) || !isInteger(before.type) || bytesOf(before.type) > 4) {
    return conditionOf(checker, evaluate(frame, test!));
  }
  const scope = new Scope(frame.scope);
  scope.define(counted.name, binary(checker, '+', convert(checker, before, 'int64'), literal(increment)));
  return conditionOf(checker, evaluate({ ...frame, scope }, test!));
}

/** Steps the counter. A step that fails to move it toward its bound ends the loop, so that every program ends. */
function guardedStep(frame: Frame, node: ForStatement, counted: Test, stop: Local): Local {
  const { checker, source } = frame;
  const before = numeric(lookUp(frame, counted.name));
  perform(frame, node.update!);
  const moved = localOf(
    checker,
    binary(checker, counted.rises ? '>' : '<', numeric(lookUp(frame, counted.name)), before),
  );
  const stalled: Steps = [];
  checker.branch(moved, [], stalled);
  checker.within(stalled, () => {
    const left = checker.get(stop).local;
    raise(checker, stop);
    const reason =
      `This step did not move '${counted.name}' toward its bound, so the loop would be cut short. ` +
      'Count its turns with another variable, and leave it with break.';
    const ends = localOf(checker, not(checker, wouldGoOn(frame, node, counted, before)));
    const condition = operate(checker, 'bool', 'bitwiseOr', left, ends).local;
    checker.emit({ op: 'check', condition, message: source.error(node.update!, reason).message, values: [] });
  });
  return moved;
}

/** `for (let k = a; k < b; k += c)` */
export function countedLoop(frame: Frame, node: ForStatement): Flow {
  const { checker, scope } = frame;
  const { init, test, update } = node;
  if (init?.type === 'VariableDeclaration') statement(frame, init);
  else if (init) perform(frame, init);
  const counted = update && testOf(test, assignedIn(update));
  const counter = counted && scope.find(counted.name);
  if (!counted || counter?.kind !== 'variable') {
    throw mistake('A loop declares a counter, compares it with a bound and steps it: for (let k = 0; k < n; k++).');
  }
  if (counter.locked) throw mistake(`'${counted.name}' is the counter of a loop around this one.`);
  if (++checker.loopDepth > MAX_LOOP_DEPTH)
    throw new OpyardError('LIMIT', `Loops nest at most ${MAX_LOOP_DEPTH} deep.`);

  const stop = checker.variable('bool');
  const running = () => localOf(checker, not(checker, checker.get(stop)));
  const [head, body, step]: [Steps, Steps, Steps] = [[], [], []];
  const returns = frame.returns.length;
  counter.locked = true;
  checker.watched.set(counted.bound, undefined);
  const condition = checker.within(head, () => {
    const holds = localOf(checker, conditionOf(checker, evaluate(frame, test!)));
    return operate(checker, 'bool', 'bitwiseAnd', holds, running()).local;
  });
  const bound = numeric(checker.watched.get(counted.bound) ?? literal(NaN));
  const exit = checker.within(body, () => {
    const flags: Exit = { skip: checker.variable('bool'), stop };
    block({ ...frame, exits: [...frame.exits, flags] }, [node.body]);
    // After a break, one more step does no harm if nothing can see it, and the counter stays the same in all lanes.
    const harmless = update.type === 'UpdateExpression' && scope.declares(counted.name);
    if (harmless || !flags.stopped) checker.emit({ op: 'block', body: step });
    else checker.branch(running(), step);
    return flags;
  });
  counter.locked = false;
  const moved = checker.within(step, () =>
    checker.premises.trusted ? void perform(frame, update) : guardedStep(frame, node, counted, stop),
  );
  checker.loopDepth--;

  const { rises, inclusive } = counted;
  const hasExit = exit.stopped === true || counted.node !== test;
  if (!hasExit && literalOf(bound) === (rises ? Infinity : -Infinity)) throw mistake(ENDLESS);
  const limit = bound.kind === 'known' ? bound : bound.local;
  const counting = { counter: counter.locals[0]!, rises, inclusive, bound: limit, moved, hasExit };
  checker.emit({ op: 'loop', head, condition, body, counting });
  return guardRest(frame, frame.returns.length > returns ? 'maybe' : 'next');
}

/** `for (const item of array)`: an array's length is fixed, so the body is checked once for each item. */
export function unrolledLoop(frame: Frame, { left, right, body }: ForOfStatement): Flow {
  if (left.type !== 'VariableDeclaration') throw mistake('Declare the item: for (const item of array).');
  const items = at(frame, right, () => itemsOf(evaluate(frame, right)));
  const { checker } = frame;
  const [stop, returns, site] = [checker.variable('bool'), frame.returns.length, checker.site];
  let mayStop = false;
  items.forEach((each, i) => {
    const turn = mayStop ? [] : checker.hole();
    if (mayStop) checker.branch(localOf(checker, not(checker, checker.get(stop))), turn);
    checker.site = `${site}/${body.start}.${i}`;
    checker.within(turn, () => {
      const exits = [...frame.exits, { skip: checker.variable('bool'), stop }];
      const inner = { ...frame, scope: new Scope(frame.scope), exits };
      destructure(inner, left.declarations[0]!.id, each, binderOf(left));
      if (block(inner, [body]) !== 'next') mayStop = true;
    });
  });
  checker.site = site;
  return guardRest(frame, frame.returns.length > returns ? 'maybe' : 'next');
}
