import { resultsOf, statementsOf, type Block, type Statement, type Term } from '../ir/ir.js';

/** Moves each operation out of the loops that it does not depend on. A GPU's compiler does that, but V8 does not. */
export function hoisted(block: Block): Block {
  return block.flatMap((statement): Statement | Block => {
    if (statement.op === 'if') return { ...statement, yes: hoisted(statement.yes), no: hoisted(statement.no) };
    if (statement.op !== 'loop') return statement;
    const parts = [hoisted(statement.head), hoisted(statement.body)];
    const changing = new Set<Term>(statementsOf(parts.flat()).flatMap(resultsOf));
    const before: Block = [];
    const stays = (each: Statement) => {
      // A loop that never runs may be what keeps a divisor from being zero.
      if (
        each.op !== 'compute' ||
        each.opcode === 'div' ||
        each.opcode === 'rem' ||
        each.args.some((arg) => changing.has(arg))
      )
        return true;
      changing.delete(each.to);
      return before.push(each) < 0;
    };
    const [head, body] = parts.map((part) => part.filter(stays)) as [Block, Block];
    return [...before, { ...statement, head, body }];
  });
}
