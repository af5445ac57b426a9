// Shader compilers refuse deep nesting, and a long run of `else if` or of early returns is deep in the IR.
import { OpyardError } from '../errors.js';
import type { Builder } from '../ir/builder.js';
import { statementsOf, type Block, type Statement, type Term } from '../ir/ir.js';

const MAX_BRANCH_DEPTH = 12;
/** Branches around a team's loads and stores cannot be flattened, so they may nest further. */
const MAX_TEAM_DEPTH = 24;
/** Code nests 12 deep, and sweeps over tiles add to that. */
const MAX_LOOP_DEPTH = 20;

const usesArrays = (branch: Statement) =>
  statementsOf([branch]).some((each) => 'array' in each || each.op === 'barrier');

/**
 * Replaces the branches past a depth with straight-line code. Operations and loads are safe to run when they
 * are not wanted, so only assignments, checks and loops need to heed the condition, `active`.
 */
export function limitNesting(b: Builder, block: Block, depth = 0, loops = 0, active?: Term): Block {
  const out: Block = [];
  const compute = (opcode: 'and' | 'or' | 'not' | 'select', ...args: Term[]): Term => {
    const to = b.register(args.at(-1)!.type);
    out.push({ op: 'compute', to, opcode, args });
    return to;
  };
  const within = (condition: Term) => (active ? compute('and', active, condition) : condition);
  for (const statement of block) {
    if (
      statement.op === 'if' &&
      (depth < MAX_BRANCH_DEPTH || (!active && depth < MAX_TEAM_DEPTH && usesArrays(statement)))
    ) {
      const [yes, no] = [statement.yes, statement.no].map((side) => limitNesting(b, side, depth + 1, loops));
      out.push({ ...statement, yes: yes!, no: no! });
    } else if (statement.op === 'if') {
      const [yes, no] = [within(statement.condition), within(compute('not', statement.condition))];
      for (const each of limitNesting(b, statement.yes, depth, loops, yes)) out.push(each);
      for (const each of limitNesting(b, statement.no, depth, loops, no)) out.push(each);
    } else if (statement.op === 'loop') {
      if (loops >= MAX_LOOP_DEPTH) throw new OpyardError('LIMIT', `Loops nest at most ${MAX_LOOP_DEPTH} deep.`);
      const [head, body] = [statement.head, statement.body].map((part) => limitNesting(b, part, depth, loops + 1));
      const loop = { ...statement, head: head!, body: body! };
      out.push(active ? { op: 'if', condition: active, yes: [loop], no: [] } : loop);
    } else if (active && statement.op === 'assign') {
      out.push({ ...statement, from: compute('select', active, statement.from, statement.to) });
    } else if (active && ['load', 'store', 'update', 'barrier'].includes(statement.op)) {
      throw new OpyardError('LIMIT', `Code with tiles nests its branches at most ${MAX_TEAM_DEPTH} deep.`);
    } else if (active && statement.op === 'report') {
      out.push({ ...statement, condition: within(statement.condition) });
    } else if (active && statement.op === 'check') {
      out.push({ ...statement, condition: compute('or', compute('not', active), statement.condition) });
    } else {
      out.push(statement);
    }
  }
  return out;
}
