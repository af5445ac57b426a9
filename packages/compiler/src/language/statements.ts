import type { AnyNode, IfStatement, VariableDeclaration } from 'acorn';
import { OpyardError } from '../errors.js';
import { declare, declareConstant, declareVar, destructure, destructureList } from './bindings.js';
import { TRUE } from './builder.js';
import type { Inliner } from './compilation.js';
import { assemble, assignAll, truth, variablesFor } from './conversion.js';
import { evaluate, perform, unsupported } from './expressions.js';
import { at, type Frame } from './frame.js';
import type { Block } from './ir.js';
import { countedLoop, unrolledLoop } from './loops.js';
import { nameUseOf } from './names.js';
import { Scope } from './scope.js';
import { NOTHING, join, mistake, typeOf, type Closure, type Value } from './values.js';

const MAX_EXPANSIONS = 20_000;
const MAX_CALL_DEPTH = 64;

/** Whether the statement after this one runs: always, sometimes or never. */
export type Flow = 'next' | 'maybe' | 'exit';

/** Expands a call in place, with the types of its arguments. That is what makes every function generic. */
export const inline: Inliner = (pass, fn, args, site) => {
  if (pass.stack.includes(fn.node))
    throw mistake(`'${fn.name}' calls itself, but kernel code has no recursion. Use a loop.`);
  if (++pass.expansions > MAX_EXPANSIONS || pass.stack.length >= MAX_CALL_DEPTH) {
    throw new OpyardError('LIMIT', `Helpers are expanded at most ${MAX_EXPANSIONS} times, and ${MAX_CALL_DEPTH} deep.`);
  }
  const outer = pass.site;
  pass.site += `/${site}`;
  pass.stack.push(fn.node);
  const result = expand(fn, args, {
    pass,
    source: fn.source,
    scope: new Scope(fn.scope),
    names: nameUseOf(fn.node),
    exits: [],
    returns: [],
  });
  pass.stack.pop();
  pass.site = outer;
  return result;
};

function expand({ node, source }: Closure, args: readonly Value[], frame: Frame): Value {
  const { pass, returns } = frame;
  const b = pass.builder;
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
    for (const each of leading) at(source, each, () => statement(inner, each));
    return evaluate(inner, last.argument);
  }

  const declarations = b.hole();
  const flow = block({ ...frame, exits: [{ skip: b.variable('bool') }] }, node.body.body);
  if (returns.every(({ value }) => value === NOTHING)) return NOTHING;
  if (flow !== 'exit') throw source.error(node, 'This function must return a value on every path.');
  if (returns.length === 1 && returns[0]!.within === b.block) return returns[0]!.value;

  let type = at(source, returns[0]!.node, () => typeOf(returns[0]!.value));
  for (const each of returns) type = at(source, each.node, () => join(type, typeOf(each.value)));
  const results = b.within(declarations, () => variablesFor(pass, type));
  for (const { value, hole } of returns) b.within(hole, () => assignAll(pass, results, value, type));
  return assemble(pass, type, results);
}

/** Compiles statements in a scope of their own. One that may exit moves the cursor to where the rest belongs. */
export function block(outer: Frame, nodes: readonly AnyNode[]): Flow {
  const frame = { ...outer, scope: new Scope(outer.scope) };
  frame.pass.spend(nodes.length);
  const b = frame.pass.builder;
  for (const node of nodes) {
    if (node.type !== 'FunctionDeclaration') continue;
    const { name } = node.id!;
    frame.scope.define(name, { kind: 'function', name, node, source: frame.source, scope: frame.scope });
  }
  return b.within(b.block, () => {
    let flow: Flow = 'next';
    for (const node of nodes) {
      const own = at(frame.source, node, () => statement(frame, node));
      if (own === 'exit') return own;
      if (own === 'maybe') flow = own;
    }
    return flow;
  });
}

/** Moves the cursor to where statements run only if no exit has been taken. */
export function guardRest({ pass: { builder: b }, exits }: Frame, flow: Flow): Flow {
  if (flow !== 'maybe') return flow;
  const rest: Block = [];
  b.emit({ op: 'if', condition: b.op('not', exits.at(-1)!.skip), yes: rest, no: [] });
  b.block = rest;
  return flow;
}

/** How a declaration binds its names. */
export const binderOf = ({ kind }: VariableDeclaration) =>
  kind === 'const' ? declareConstant : kind === 'var' ? declareVar : declare;

/** Compiles one statement at the cursor. */
export function statement(frame: Frame, node: AnyNode): Flow {
  const b = frame.pass.builder;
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
      frame.returns.push({ value, hole: b.hole(), within: b.block, node });
      for (const { skip, stop } of frame.exits) {
        b.assign(skip, TRUE);
        if (stop) b.assign(stop, TRUE);
      }
      return 'exit';
    }
    case 'BreakStatement':
    case 'ContinueStatement': {
      const { skip, stop } = frame.exits.at(-1)!;
      b.assign(skip, TRUE);
      if (node.type === 'BreakStatement') b.assign(stop!, TRUE);
      return 'exit';
    }
  }
  throw unsupported(node);
}

function conditional(frame: Frame, { test, consequent, alternate }: IfStatement): Flow {
  const b = frame.pass.builder;
  const condition = truth(frame.pass, evaluate(frame, test));
  const sides = [[consequent], alternate ? [alternate] : []] as const;
  if (condition.kind === 'constant') return guardRest(frame, block(frame, sides[condition.value ? 0 : 1]));
  const [yes, no]: [Block, Block] = [[], []];
  b.emit({ op: 'if', condition, yes, no });
  const flows = [b.within(yes, () => block(frame, sides[0])), b.within(no, () => block(frame, sides[1]))];
  if (flows[0] === flows[1] && flows[0] !== 'maybe') return flows[0]!;
  if (flows.includes('maybe')) return guardRest(frame, 'maybe');
  // One side always exits and the other never does, so the rest simply continues that other side.
  b.block = flows[0] === 'exit' ? no : yes;
  return 'maybe';
}
