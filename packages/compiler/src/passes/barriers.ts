import type { Block } from '../ir/ir.js';

/** Drops the barriers that no use of the team's arrays has come before since the last one. */
export function withoutIdleBarriers(body: Block, isShared: (array: number) => boolean): Block {
  let used = false;
  const visit = (block: Block): Block =>
    block.flatMap((statement) => {
      const before = used;
      if (statement.op === 'barrier') return ((used = false), before ? statement : []);
      if ('array' in statement) used ||= isShared(statement.array);
      if (statement.op === 'if') {
        const [yes, afterYes] = [visit(statement.yes), used];
        used = before;
        const no = visit(statement.no);
        used ||= afterYes;
        return { ...statement, yes, no };
      }
      if (statement.op !== 'loop') return statement;
      // A turn starts where the one before it has ended.
      visit([...statement.head, ...statement.body]);
      used ||= before;
      const [head, afterHead] = [visit(statement.head), used];
      const turn = visit(statement.body);
      used = afterHead;
      return { ...statement, head, body: turn };
    });
  return visit(body);
}
