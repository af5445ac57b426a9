import type { AnyNode, IfStatement, VariableDeclaration } from 'acorn';
import { OpyardError } from '../errors.js';
import { nameUseOf } from '../syntax/names.js';
import type { Steps } from '../tree/tree.js';
import { declare, declareConstant, declareVar, destructure, destructureList } from './bindings.js';
import type { Checker, Inliner } from './checker.js';
import { assignAll, getAll, localOf, not, raise, conditionOf, variablesFor } from './conversion.js';
import { evaluate, perform, unsupported } from './expressions.js';
import { at, type Exit, type Frame } from './frame.js';
import { countedLoop, unrolledLoop } from './loops.js';
import { Scope } from './scope.js';
import { NOTHING, join, literalOf, mistake, typeOf, withNamed, type Closure, type Value } from './values.js';

const MAX_EXPANSIONS = 20_000;
const MAX_CALL_DEPTH = 64;

/** Whether the statement after this one runs: always, sometimes or never. */
export type Flow = 'next' | 'maybe' | 'exit';

/** Expands a call in place, with the types of its arguments. That is what makes every function generic. */
export const inline: Inliner = (checker, fn, args, site) => {
  if (checker.stack.includes(fn.node))
    throw mistake(`'${fn.name}' calls itself, but kernel code has no recursion. Use a loop.`);
  if (++checker.expansions > MAX_EXPANSIONS || checker.stack.length >= MAX_CALL_DEPTH) {
    throw new OpyardError('LIMIT', `Helpers are expanded at most ${MAX_EXPANSIONS} times, and ${MAX_CALL_DEPTH} deep.`);
  }
  const outer = checker.site;
  checker.site += `/${site}`;
  checker.stack.push(fn.node);
  const result = expand(fn, args, {
    checker,
    source: fn.source,
    scope: new Scope(fn.scope),
    names: nameUseOf(fn.node),
    exits: [],
    returns: [],
  });
  checker.stack.pop();
  checker.site = outer;
  return withNamed(result, false);
};

function expand({ node, source }: Closure, args: readonly Value[], frame: Frame): Value {
  const { checker, returns } = frame;
  destructureList(frame, node.params, args, declare);
  if (node.body.type !== 'BlockStatement') return evaluate(frame, node.body);
  for (const id of frame.names.hoisted.values()) if (!frame.scope.declares(id.name)) declare(frame, id, undefined);

  // Most helpers only name some values and return one. They need no flags, so `?:` can still select their results.
  const [leading, last] = [node.body.body.slice(0, -1), node.body.body.at(-1)];
  if (
    last?.type === 'ReturnStatement' &&
    last.argument &&
    leading.every(({ type }) => type === 'VariableDeclaration')
  ) {
    const inner = { ...frame, scope: new Scope(frame.scope) };
    for (const each of leading) at(frame, each, () => statement(inner, each));
    return evaluate(inner, last.argument);
  }

  const declarations = checker.hole();
  const flow = block({ ...frame, exits: [{ skip: checker.variable('bool') }] }, node.body.body);
  if (returns.every(({ value }) => value === NOTHING)) return NOTHING;
  if (flow !== 'exit') throw source.error(node, 'This function must return a value on every path.');
  if (returns.length === 1 && returns[0]!.within === checker.steps) return returns[0]!.value;

  let type = at(frame, returns[0]!.node, () => typeOf(returns[0]!.value));
  for (const each of returns) type = at(frame, each.node, () => join(checker, type, typeOf(each.value)));
  const results = checker.within(declarations, () => variablesFor(checker, type));
  for (const { value, hole, node: place } of returns)
    at(frame, place, () => checker.within(hole, () => assignAll(checker, results, value, type)));
  return getAll(checker, results, type);
}

/** Checks statements in a scope of their own. One that may exit moves the cursor to where the rest belongs. */
export function block(outer: Frame, nodes: readonly AnyNode[]): Flow {
  const frame = { ...outer, scope: new Scope(outer.scope) };
  const { checker } = frame;
  checker.spend(nodes.length);
  for (const node of nodes) {
    if (node.type !== 'FunctionDeclaration') continue;
    const { name } = node.id!;
    frame.scope.define(name, { kind: 'function', name, node, source: frame.source, scope: frame.scope });
  }
  return checker.within(checker.steps, () => {
    let flow: Flow = 'next';
    for (const node of nodes) {
      const own = at(frame, node, () => statement(frame, node));
      if (own === 'exit') return own;
      if (own === 'maybe') flow = own;
    }
    return flow;
  });
}

/** Moves the cursor to where statements run only if no exit has been taken. */
export function guardRest({ checker, exits }: Frame, flow: Flow): Flow {
  if (flow !== 'maybe') return flow;
  const rest: Steps = [];
  checker.branch(localOf(checker, not(checker, checker.get(exits.at(-1)!.skip))), rest);
  checker.steps = rest;
  return flow;
}

/** How a declaration binds its names. */
export const binderOf = ({ kind }: VariableDeclaration) =>
  kind === 'const' ? declareConstant : kind === 'var' ? declareVar : declare;

/** Checks one statement at the cursor. */
export function statement(frame: Frame, node: AnyNode): Flow {
  const { checker } = frame;
  switch (node.type) {
    case 'EmptyStatement':
      return 'next';
    case 'FunctionDeclaration':
      if (node.async || node.generator) break;
      return 'next';
    case 'ExpressionStatement':
      perform(frame, node.expression);
      return 'next';
    case 'VariableDeclaration':
      for (const { id, init } of node.declarations) {
        if (init) destructure(frame, id, evaluate(frame, init), binderOf(node));
        else if (id.type === 'Identifier') binderOf(node)(frame, id, undefined);
      }
      return 'next';
    case 'BlockStatement':
      return guardRest(frame, block(frame, node.body));
    case 'IfStatement':
      return conditional(frame, node);
    case 'ForStatement':
      return countedLoop({ ...frame, scope: new Scope(frame.scope) }, node);
    case 'ForOfStatement':
      return unrolledLoop(frame, node);
    case 'ReturnStatement': {
      const value = node.argument ? evaluate(frame, node.argument) : NOTHING;
      frame.returns.push({ value, hole: checker.hole(), within: checker.steps, node });
      for (const exit of frame.exits) leave(checker, exit, true);
      return 'exit';
    }
    case 'BreakStatement':
    case 'ContinueStatement':
      leave(checker, frame.exits.at(-1)!, node.type === 'BreakStatement');
      return 'exit';
  }
  throw unsupported(node);
}

function leave(checker: Checker, exit: Exit, stops: boolean): void {
  raise(checker, exit.skip);
  if (!stops || !exit.stop) return;
  raise(checker, exit.stop);
  exit.stopped = true;
}

function conditional(frame: Frame, { test, consequent, alternate }: IfStatement): Flow {
  const { checker } = frame;
  const condition = at(frame, test, () => conditionOf(checker, evaluate(frame, test)));
  const sides = [[consequent], alternate ? [alternate] : []] as const;
  if (literalOf(condition) !== undefined) return guardRest(frame, block(frame, sides[literalOf(condition) ? 0 : 1]));
  const [yes, no]: [Steps, Steps] = [[], []];
  checker.branch(localOf(checker, condition), yes, no);
  const flows = [checker.within(yes, () => block(frame, sides[0])), checker.within(no, () => block(frame, sides[1]))];
  if (flows[0] === flows[1] && flows[0] !== 'maybe') return flows[0]!;
  if (flows.includes('maybe')) return guardRest(frame, 'maybe');
  // One side always exits and the other never does, so the rest simply continues that other side.
  checker.steps = flows[0] === 'exit' ? no : yes;
  return 'maybe';
}
