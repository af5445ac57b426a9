import type { Block, Register, Routine, Statement, Term } from '../ir/ir.js';

/**
 * The registers whose lanes may differ, given which inputs do. A variable does if its values do, or if some of the
 * lanes that declared it may skip an assignment. All else has one value for all lanes, and is computed once.
 * `differs` tells of a load at one index whether it may still give each lane another value.
 */
export function varyingRegisters(
  { inputs, body }: Routine,
  varyingInputs: readonly boolean[],
  differs?: (load: Statement & { op: 'load' }) => boolean,
): Set<Term> {
  const varying = new Set<Term>(inputs.filter((_, i) => varyingInputs[i]));
  /** How many branches and loops that lanes may disagree on are around each declaration. */
  const declaredAt = new Map<Register, number>();

  function visit(block: Block, depth: number): void {
    for (const statement of block) {
      switch (statement.op) {
        case 'load':
          if (statement.byThread || varying.has(statement.index) || differs?.(statement))
            for (const result of statement.results) varying.add(result);
          break;
        case 'update':
        case 'shuffle':
          varying.add(statement.to);
          break;
        case 'hardware':
        case 'compute':
          if (statement.args.some((arg) => varying.has(arg))) varying.add(statement.to);
          break;
        case 'read':
          if (varying.has(statement.index)) varying.add(statement.to);
          break;
        case 'declare':
          declaredAt.set(statement.to, depth);
          break;
        case 'assign':
          if (varying.has(statement.from) || depth !== declaredAt.get(statement.to)) varying.add(statement.to);
          break;
        case 'if':
        case 'loop': {
          const parts = statement.op === 'if' ? [statement.yes, statement.no] : [statement.head, statement.body];
          for (const part of parts) visit(part, depth + Number(varying.has(statement.condition)));
        }
      }
    }
  }

  for (let known = -1; known !== varying.size; visit(body, 0)) known = varying.size;
  return varying;
}
