import { operandsOf, type Block, type Register, type Statement, type Term } from './ir.js';

/** Removes what affects neither the outputs nor a check. Also tells what is still read. */
export function prune(body: Block, outputs: readonly Term[]) {
  const live = new Set<Register>();
  const need = (terms: readonly Term[]) => {
    for (const term of terms) if (term.kind === 'register') live.add(term);
  };

  function sweep(block: Block): Block {
    const kept: Block = [];
    for (let i = block.length - 1; i >= 0; i--) {
      const statement = keep(block[i]!);
      if (statement) kept.push(statement);
    }
    return kept.reverse();
  }

  function keep(statement: Statement): Statement | undefined {
    let kept = statement;
    if (statement.op === 'if') {
      kept = { ...statement, yes: sweep(statement.yes), no: sweep(statement.no) };
      if (kept.yes.length + kept.no.length === 0) return undefined;
    } else if (statement.op === 'loop') {
      kept = { ...statement, body: sweep(statement.body), head: sweep(statement.head) };
      if (kept.head.length + kept.body.length === 0) return undefined;
    } else if (statement.op !== 'check' && !live.has(statement.to)) {
      return undefined;
    }
    need(operandsOf(kept));
    return kept;
  }

  need(outputs);
  // One backward sweep sees all straight-line uses; those that a loop carries round take further ones.
  for (;;) {
    const before = live.size;
    const swept = sweep(body);
    if (live.size === before) return { body: swept, outputs, live };
  }
}
