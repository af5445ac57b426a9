// Rewrites a block in one forward walk: folds constants, shares repeated operations, reads variables from what was last
// assigned to them, and unrolls short loops. So `for (let k = 0; k < 3; k++) sum += weights[k] * ...` costs no lookups.
import { constant, type Builder } from '../ir/builder.js';
import { fold } from './folding.js';
import {
  statementsOf,
  type Block,
  type Opcode,
  type Register,
  type Statement,
  type TeamStatement,
  type Term,
} from '../ir/ir.js';

type Of<Op> = Extract<Statement, { op: Op }>;

/** A loop is unrolled if it comes to at most this many turns and statements. */
const MAX_TURNS = 32;
const MAX_UNROLLED = 400;
/** How many statements of a routine may be walked in attempts to unroll, which nested loops would multiply. */
const MAX_EFFORT = 20_000;

const keyOf = (term: Term) =>
  term.kind === 'constant'
    ? `${term.type} ${Object.is(term.value, -0) ? '-0' : term.value}`
    : term.kind === 'register'
      ? term.id
      : `p${term.index}`;

function clearsTopBit(opcode: Opcode, args: readonly Term[]): boolean {
  const [x, y] = args.map((term) => (term.kind === 'constant' ? Number(term.value) : NaN)) as [number, number];
  return opcode === 'shr' ? y > 0 : opcode === 'and' && (x < 2 ** 31 || y < 2 ** 31);
}

/** What holds at one place. It is given up at the end of the block that it was learnt in. */
class Facts {
  readonly #own = new Map<Register | string, Term | undefined>();

  constructor(private readonly outer?: Facts) {}

  /** The value of a variable, or the result of an operation. */
  get(key: Register | string): Term | undefined {
    return this.#own.has(key) ? this.#own.get(key) : this.outer?.get(key);
  }

  set(key: Register | string, term: Term | undefined): void {
    this.#own.set(key, term);
  }

  /** Takes over what was learnt in a block that turned out to run unconditionally. */
  adopt(inner: Facts): void {
    for (const [key, term] of inner.#own) this.set(key, term);
  }
}

class Simplifier {
  /** What each register of the old block has become. */
  readonly #renamed = new Map<Register, Term>();
  readonly #variables = new Set<Register>();
  /** The uint32 values that are known to be under 2^31. */
  readonly #small = new Set<Term>();
  #effort = 0;

  constructor(
    private readonly builder: Builder,
    private readonly constant: ReadonlySet<number>,
  ) {}

  /** A term that has the present value of `term`, and keeps it. */
  read(term: Term, facts: Facts, out: Block): Term {
    const now = (term.kind === 'register' && this.#renamed.get(term)) || term;
    if (now.kind !== 'register' || !this.#variables.has(now)) return now;
    if (!facts.get(now)) {
      const to = this.builder.register(now.type, now.origin);
      out.push({ op: 'compute', to, opcode: 'copy', args: [now] });
      facts.set(now, to);
    }
    return facts.get(now)!;
  }

  block(block: Block, facts: Facts, out: Block = []): Block {
    this.#effort += block.length;
    for (const statement of block) this.#statement(statement, facts, out);
    return out;
  }

  #fresh(old: Register): Register {
    const register = this.builder.register(old.type, old.origin);
    this.#renamed.set(old, register);
    return register;
  }

  /** Emits an operation or a read, unless one with the same `key` has given its result already. */
  #once(key: string, statement: Of<'compute' | 'read'>, facts: Facts, out: Block): void {
    const earlier = facts.get(key);
    if (earlier) {
      this.#renamed.set(statement.to, earlier);
      return;
    }
    const to = this.#fresh(statement.to);
    facts.set(key, to);
    out.push({ ...statement, to });
  }

  #statement(statement: Statement, facts: Facts, out: Block): void {
    switch (statement.op) {
      case 'compute': {
        const { opcode, to } = statement;
        const args = statement.args.map((term) => this.read(term, facts, out)) as [Term];
        const folded = fold(opcode, to.type, args);
        if (opcode === 'convert' && to.type.startsWith('float') && this.#small.has(args[0])) {
          // Processors convert signed integers fastest.
          const signed = this.builder.register('int32');
          return void this.block(
            [
              { op: 'compute', to: signed, opcode: 'bitcast', args },
              { ...statement, args: [signed] },
            ],
            facts,
            out,
          );
        }
        if (folded) this.#renamed.set(to, folded);
        else
          this.#once(
            `${opcode} ${to.type} ${statement.loose ? '~' : ''}${args.map(keyOf).join()}`,
            { ...statement, args },
            facts,
            out,
          );
        if (to.type === 'uint32' && clearsTopBit(opcode, args)) this.#small.add(this.#renamed.get(to)!);
        break;
      }
      case 'read': {
        const index = this.read(statement.index, facts, out);
        this.#once(`read ${statement.input} ${keyOf(index)}`, { ...statement, index }, facts, out);
        break;
      }
      case 'declare': {
        const to = this.#fresh(statement.to);
        this.#variables.add(to);
        facts.set(to, constant(to.type, 0));
        out.push({ op: 'declare', to });
        break;
      }
      case 'assign': {
        const [to, from] = [this.#renamed.get(statement.to) as Register, this.read(statement.from, facts, out)];
        facts.set(to, from);
        out.push({ op: 'assign', to, from });
        break;
      }
      case 'check': {
        const condition = this.read(statement.condition, facts, out);
        if (condition.kind !== 'constant' || !condition.value) out.push({ ...statement, condition });
        break;
      }
      case 'if':
        this.#branch(statement, facts, out);
        break;
      case 'loop':
        if ((statement.rolled && !(statement.turns! <= 1)) || !this.#unroll(statement, facts, out))
          this.#loop(statement, facts, out);
        break;
      default:
        this.#keep(statement, facts, out);
    }
  }

  /** Emits a statement as it is, under the new names. Of these, only a load of what never changes is shared. */
  #keep(statement: TeamStatement | Of<'hardware' | 'report'>, facts: Facts, out: Block): void {
    const read = (term: Term) => this.read(term, facts, out);
    const index = 'index' in statement && read(statement.index);
    if (statement.op === 'load' && index && this.constant.has(statement.array)) {
      const { array, offset, byThread, results } = statement;
      const keys = results.map((_, i) => `load ${array} ${keyOf(index)} ${offset + i} ${byThread}`);
      if (keys.every((key) => facts.get(key)))
        return results.forEach((to, i) => this.#renamed.set(to, facts.get(keys[i]!)!));
      const fresh = results.map((to) => this.#fresh(to));
      keys.forEach((key, i) => facts.set(key, fresh[i]));
      return void out.push({ ...statement, index, results: fresh });
    }
    out.push({
      ...statement,
      ...(index && { index }),
      ...('condition' in statement && { condition: read(statement.condition) }),
      ...('args' in statement && { args: statement.args.map(read) }),
      ...('from' in statement && { from: read(statement.from) }),
      ...('to' in statement && { to: this.#fresh(statement.to) }),
      ...('results' in statement && { results: statement.results.map((to) => this.#fresh(to)) }),
    } as Statement);
  }

  #branch(branch: Of<'if'>, facts: Facts, out: Block): void {
    const condition = this.read(branch.condition, facts, out);
    if (condition.kind === 'constant') {
      this.block(condition.value ? branch.yes : branch.no, facts, out);
      return;
    }
    const [yes, no] = [this.block(branch.yes, new Facts(facts)), this.block(branch.no, new Facts(facts))];
    for (const each of statementsOf([...yes, ...no])) if (each.op === 'assign') facts.set(each.to, undefined);
    out.push({ op: 'if', condition, yes, no });
  }

  #unroll({ head, condition, body }: Of<'loop'>, facts: Facts, out: Block): boolean {
    const [inner, turns]: [Facts, Block] = [new Facts(facts), []];
    for (let turn = 0; turn <= MAX_TURNS && this.#effort < MAX_EFFORT; turn++) {
      const goesOn = this.read(condition, inner, this.block(head, inner, turns));
      const work = statementsOf(turns).filter(({ op }) => op !== 'assign' && op !== 'declare');
      if (goesOn.kind !== 'constant' || work.length > MAX_UNROLLED) return false;
      if (!goesOn.value) {
        for (const statement of turns) out.push(statement);
        facts.adopt(inner);
        return true;
      }
      this.block(body, inner, turns);
    }
    return false;
  }

  #loop(loop: Of<'loop'>, facts: Facts, out: Block): void {
    for (const each of statementsOf([loop])) {
      const variable = each.op === 'assign' && this.#renamed.get(each.to);
      if (variable) facts.set(variable as Register, undefined);
    }
    // The body cannot count on seeing the head's registers.
    const inHead = new Facts(facts);
    const head = this.block(loop.head, inHead);
    const condition = this.read(loop.condition, inHead, head);
    out.push({ ...loop, head, condition, body: this.block(loop.body, new Facts(facts)) });
  }
}

/** A block that gives the same outputs with less work. Its new registers come from `builder`. */
export function simplify(
  builder: Builder,
  block: Block,
  outputs: readonly Term[],
  constantArrays: ReadonlySet<number> = new Set(),
) {
  const [simplifier, facts] = [new Simplifier(builder, constantArrays), new Facts()];
  const body = simplifier.block(block, facts);
  return { body, outputs: outputs.map((term) => simplifier.read(term, facts, body)) };
}
