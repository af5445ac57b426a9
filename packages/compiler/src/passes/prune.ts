import { operandsOf, resultsOf, type Block, type Register, type Statement, type Term } from '../ir/ir.js';

/** A statement, and the branch or loop that it is in. */
interface Place {
  readonly statement: Statement;
  readonly outer: Place | undefined;
}

const EFFECTS = new Set(['check', 'report', 'store', 'update', 'barrier']);

/** Removes what affects neither the outputs, nor memory, nor a check. Also tells which registers are still read. */
export function prune(body: Block, outputs: readonly Term[]) {
  const writers = new Map<Register, Place[]>();
  const wanted: Place[] = [];
  const survey = (block: Block, outer?: Place): void => {
    for (const statement of block) {
      const place = { statement, outer };
      if (statement.op === 'if') for (const side of [statement.yes, statement.no]) survey(side, place);
      else if (statement.op === 'loop') for (const part of [statement.head, statement.body]) survey(part, place);
      else if (EFFECTS.has(statement.op)) wanted.push(place);
      else for (const to of resultsOf(statement)) if (!writers.get(to)?.push(place)) writers.set(to, [place]);
    }
  };
  survey(body);

  const [live, kept] = [new Set<Register>(), new Set<Statement>()];
  const need = (term: Term) => {
    if (term.kind !== 'register' || live.has(term)) return;
    live.add(term);
    for (const place of writers.get(term) ?? []) wanted.push(place);
  };
  outputs.forEach(need);
  for (const { statement, outer } of wanted) {
    if (kept.has(statement)) continue;
    kept.add(statement);
    operandsOf(statement).forEach(need);
    if (outer) wanted.push(outer);
  }

  const sweep = (block: Block): Block =>
    block
      .filter((statement) => kept.has(statement))
      .map((statement) => {
        if (statement.op === 'if') return { ...statement, yes: sweep(statement.yes), no: sweep(statement.no) };
        return statement.op === 'loop'
          ? { ...statement, head: sweep(statement.head), body: sweep(statement.body) }
          : statement;
      });
  return { body: sweep(body), outputs, live };
}
