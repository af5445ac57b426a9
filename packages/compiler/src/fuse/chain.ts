// The code of several calls as the code of one. Each member is checked as it would be alone, and rounded to its dtype.
import { apply } from '../check/apply.js';
import type { Checker } from '../check/checker.js';
import { convert } from '../check/conversion.js';
import { indicesOf } from '../check/members.js';
import { outputsOf } from '../check/programs.js';
import { Scope } from '../check/scope.js';
import { builtCode, callSnippet, withHelpers } from '../check/snippets.js';
import { computed, list, numeric, typeOf, type Value } from '../check/values.js';
import { promote } from '../dtype/promotion.js';
import type { DType } from '../dtype/table.js';
import type { BuiltCode } from '../syntax/built-code.js';
import { keyOfCode, type Code } from '../syntax/source.js';
import { foldRow, onRows } from './rows.js';

type TensorValue = Value & { kind: 'tensor' };

/** Where a value comes from: an argument of the whole code, where -1 is the last, or a result of an earlier member. */
export type Link = { readonly input: number } | { readonly member: number; readonly result: number };

/** The config of a call that has become part of a chain. */
export interface Piece {
  readonly code: Code;
  readonly load?: Code | undefined;
  readonly store?: Code | undefined;
  readonly dtype?: DType | undefined;
  readonly commutative?: boolean;
  /** For each of its constants, the name that it has in the fused call. */
  readonly names: Readonly<Record<string, string>>;
}

/**
 * `map` is a Map or a Generate, `add` what the mode 'add' does, and `read` a tensor's element at an index.
 * `load`, `combine` and `store` are the parts of a Reduce, and `fold` is all of one, along the rows of a Vectorize.
 */
export type Member = { readonly args: readonly Link[] } & (
  | { readonly kind: 'add' }
  | { readonly kind: 'read' }
  | { readonly kind: 'map' | 'load' | 'combine' | 'store' | 'fold'; readonly piece: Piece }
);

/** Members in the order of their running, and what the code returns. */
export interface Chain {
  readonly members: readonly Member[];
  readonly outputs: readonly Link[];
}

/** The parts of one piece, in its own scope. `label` keeps its variables apart from those of the other pieces. */
function partsOf(checker: Checker, outer: Scope, { code, load, store, dtype, names }: Piece, label: string) {
  const constants = new Scope();
  for (const [name, given] of Object.entries(names)) constants.define(name, outer.find(given) as Value);
  function run<Result>(name: string, part: Code, args: readonly Value[], use: (result: Value) => Result): Result {
    const { site } = checker;
    checker.site += `/${label}`;
    const scope = name === 'code' ? constants : withHelpers(code, constants);
    const result = callSnippet(checker, name, part, scope, args, use);
    checker.site = site;
    return result;
  }
  // What is known of a value beside its type would be lost in memory.
  const stored = (result: Value) => outputsOf(checker, result, dtype).map(({ local }) => computed(local));
  const widened = (value: Value) => {
    const own = typeOf(value);
    const widens = !store && dtype && 'type' in own && promote(own.type, dtype) === dtype;
    return [widens ? convert(checker, numeric(value), dtype) : value];
  };
  return {
    map: (args: readonly Value[]) => run('code', code, args, stored),
    load: (args: readonly Value[]) => (load ? run('load', load, args, widened) : widened(args[0]!)),
    combine: (args: readonly Value[]) => run('code', code, args, (result) => [result]),
    store: (args: readonly Value[]) => (store ? run('store', store, args, stored) : stored(args[0]!)),
  };
}

/** What each part of a piece gives for some arguments. */
export type Parts = ReturnType<typeof partsOf>;

function elementAt(checker: Checker, tensor: TensorValue, index: Value): Value {
  const indices = indicesOf(checker, [index], tensor.shape.length, 'tensor');
  return checker.compute(tensor.dtype, (to) => ({ op: 'read', to, tensor, indices, clamped: false }));
}

function resultsOf(checker: Checker, scope: Scope, member: Member, args: Value[], label: string): Value[] {
  if (member.kind === 'add') return [apply(checker, 'add', numeric(args[0]!), numeric(args[1]!))];
  if (member.kind === 'read') return [elementAt(checker, args[0] as TensorValue, args[1]!)];
  const parts = partsOf(checker, scope, member.piece, label);
  if (member.kind === 'fold') return foldRow(checker, parts, args, member.piece.commutative === true);
  return member.kind === 'map' ? onRows(checker, parts.map, args) : parts[member.kind](args);
}

function keyOf({ members, outputs }: Chain): unknown {
  const texts = ({ code, load, store, ...rest }: Piece) => [[code, load, store].map(keyOfCode), rest];
  return ['chain', members.map((each) => ('piece' in each ? { ...each, piece: texts(each.piece) } : each)), outputs];
}

/** A chain as code. With one output it returns that, and otherwise an array. */
export function chainCode(chain: Chain): BuiltCode {
  return builtCode(keyOf(chain), (checker, scope, inputs) => {
    const results: Value[][] = [];
    const valueOf = (link: Link) => ('input' in link ? inputs.at(link.input)! : results[link.member]![link.result]!);
    for (const [i, member] of chain.members.entries())
      results.push(resultsOf(checker, scope, member, member.args.map(valueOf), `${member.kind} ${i}`));
    const outputs = chain.outputs.map(valueOf);
    return outputs.length === 1 ? outputs[0]! : list(outputs);
  });
}
