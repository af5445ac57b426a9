// A GPU's thread waits hundreds of cycles for a load. So a loop starts the loads of its next turn before it computes.
import type { Builder } from '../ir/builder.js';
import { operandsOf, resultsOf, statementsOf, type Block, type Register, type Statement, type Term } from '../ir/ir.js';

type Of<Op> = Extract<Statement, { op: Op }>;

/** The most registers that a loop may fill ahead. */
const MAX_AHEAD = 16;

/** The statements of a turn that lead to some terms, if they are all operations on what only `counter` changes. */
function sliceOf(
  body: Block,
  terms: readonly Term[],
  changing: ReadonlySet<Term>,
  counter: Register,
): Block | undefined {
  const wanted = new Set(terms.filter((term) => changing.has(term)));
  const slice: Block = [];
  for (const statement of body.toReversed()) {
    if (statement.op !== 'compute' || !wanted.delete(statement.to)) continue;
    slice.unshift(statement);
    for (const arg of statement.args) if (changing.has(arg) && arg !== counter) wanted.add(arg);
  }
  return wanted.size === 0 ? slice : undefined;
}

/** The loads of a turn once more, for another value of its counter, into variables. */
function loadsAt(
  b: Builder,
  slice: Block,
  loads: readonly Of<'load'>[],
  counter: Register,
  value: Term,
  variables: ReadonlyMap<Term, Register>,
): Block {
  const renamed = new Map<Term, Term>([[counter, value]]);
  const now = (term: Term) => renamed.get(term) ?? term;
  const block: Block = [];
  b.within(block, () => {
    for (const { opcode, to, args } of slice as Of<'compute'>[])
      renamed.set(to, b.compute(opcode, to.type, ...args.map(now)));
    for (const load of loads) {
      const results = load.results.map(({ type }) => b.register(type));
      b.emit({ ...load, index: now(load.index), results });
      results.forEach((result, i) => b.assign(variables.get(load.results[i]!)!, result));
    }
  });
  return block;
}

function rotated(b: Builder, loop: Of<'loop'>): Block | undefined {
  const { head, body } = loop;
  const last = body.at(-1);
  const loads = body.filter((each): each is Of<'load'> => each.op === 'load' && each.guarded === true);
  const results = loads.flatMap((load) => load.results);
  if (last?.op !== 'assign' || results.length === 0 || results.length > MAX_AHEAD) return undefined;
  const all = statementsOf([...head, ...body]);
  const [counter, changing] = [last.to, new Set<Term>(all.flatMap(resultsOf))];
  const slice = sliceOf(
    body,
    loads.map(({ index }) => index),
    changing,
    counter,
  );
  const step = sliceOf(body, [last.from], changing, counter);
  if (!slice || !step || all.some((each) => each !== last && each.op === 'assign' && each.to === counter))
    return undefined;

  const before: Block = [];
  const variables = b.within(
    before,
    () => new Map<Term, Register>(results.map((result) => [result, b.variable(result.type)])),
  );
  const rest = body
    .filter((each) => !step.includes(each))
    .flatMap((each): Statement | Block =>
      each.op === 'load' && loads.includes(each)
        ? each.results.map((to) => ({ op: 'compute', to, opcode: 'copy', args: [variables.get(to)!] }))
        : each,
    );
  // Many values are mostly on their way to the team's memory. Once they are there, their registers are free.
  const taken = rest.findLastIndex((each) =>
    operandsOf(each).some((term) => [...variables.values()].includes(term as Register)),
  );
  const stored = rest.findIndex((each, i) => i > taken && each.op === 'store');
  const meets = rest.findIndex(
    (each, i) => results.length >= MAX_AHEAD / 2 && stored >= 0 && i > stored && each.op === 'barrier',
  );
  const turn = rest.toSpliced(
    Math.max(taken, meets) + 1,
    0,
    ...loadsAt(b, slice, loads, counter, last.from, variables),
  );
  return [...before, ...loadsAt(b, slice, loads, counter, counter, variables), { ...loop, body: [...step, ...turn] }];
}

/** A block whose loops load a turn ahead, where they can. An inner loop comes first. */
export function prefetched(b: Builder, block: Block): Block {
  return block.flatMap((statement): Statement | Block => {
    if (statement.op === 'if')
      return { ...statement, yes: prefetched(b, statement.yes), no: prefetched(b, statement.no) };
    if (statement.op !== 'loop') return statement;
    const body = prefetched(b, statement.body);
    return (body.length === statement.body.length && rotated(b, { ...statement, body })) || { ...statement, body };
  });
}
