import { operandsOf, type Block, type Register, type Routine, type Statement, type Term } from './ir.js';

/** Removes what affects neither the outputs nor a check, and unwraps constant branches. Also tells what is still read. */
export function prune({ inputs, body, outputs }: Routine): Routine & { readonly live: ReadonlySet<Register> } {
  const live = new Set<Register>();
  const need = (terms: readonly Term[]) => {
    for (const term of terms) if (term.kind === 'register') live.add(term);
  };

  const sweep = (block: Block): Block => block.toReversed().map(keep).reverse().flat();

  function keep(statement: Statement): Statement | Block {
    let kept = statement;
    if (statement.op === 'if') {
      const { condition, yes, no } = statement;
      if (condition.kind === 'constant') return sweep(condition.value ? yes : no);
      kept = { ...statement, yes: sweep(yes), no: sweep(no) };
      if (kept.yes.length + kept.no.length === 0) return [];
    } else if (statement.op === 'loop') {
      kept = { ...statement, body: sweep(statement.body), head: sweep(statement.head) };
      if (kept.head.length + kept.body.length === 0) return [];
    } else if (statement.op !== 'check' && !live.has(statement.to)) {
      return [];
    }
    need(operandsOf(kept));
    return kept;
  }

  need(outputs);
  // One backward sweep sees all straight-line uses; those that a loop carries round take further ones.
  for (;;) {
    const before = live.size;
    const swept = sweep(body);
    if (live.size === before) return { inputs, body: swept, outputs, live };
  }
}
