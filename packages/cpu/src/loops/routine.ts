// Runs a routine of the IR on groups of four lanes at once. Lanes that take different branches all run both, under a
// mask. What is the same in all lanes is computed once, and branches and loops on it are real ones.
import { operandsOf, statementsOf, varyingRegisters } from '@opyard/core';
import type { Block, Cell, Register, Routine, Statement, TeamStatement, Term } from '@opyard/core';
import { op, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import type { ArrayEmitter } from './arrays.js';
import { loadSplat } from './cells.js';
import { hintsOf, type Value } from './hints.js';
import { EACH_LANE, blend, extract, inLocals, type Lanes } from './lanes.js';
import { compute } from './operations.js';
import { cellAddress, emitRead, type Guard } from './reads.js';
import { Registers } from './registers.js';
import { emitReport } from './reports.js';
import { computeWord, isWord } from './scalars.js';

/** The lanes of each group that are running; undefined for all. */
type Mask = readonly Local[] | undefined;
type Of<Op> = Extract<Statement, { op: Op }>;

/** `failure` is the first word: a failed check leaves its message's number there, plus one. */
const FAILURE_OFFSET = 0;

const anyOf = (masks: readonly Expr[]) =>
  op(
    'v128.any_true',
    masks.reduce((a, b) => op('v128.or', a, b)),
  );

/** Emits the routines of one kernel. It expects the words `failure`, `parameter<n>` and `lookup<n>`. */
export class RoutineEmitter {
  readonly #registers: Registers;
  /** The mask that each variable was declared under. Under that same mask, an assignment needs no blending. */
  readonly #declared = new Map<Term, Mask>();
  /** For a routine that reads: what computes each register, and how often each term is used. */
  readonly #definitions = new Map<Term, Of<'compute'>>();
  readonly #uses = new Map<Term, number>();

  constructor(
    readonly fn: FunctionBuilder,
    private readonly lookups: ReadonlyMap<number, Cell> = new Map(),
    private readonly arrays?: ArrayEmitter,
  ) {
    this.#registers = new Registers(fn);
  }

  /** Emits a routine in place on one group of lanes, and returns its results in locals of their own. */
  call(routine: Routine, args: readonly Lanes[]): Local[][] {
    const values = routine.inputs.map(({ type }, i) => ({ type, groups: [args[i]!] }));
    return this.callOnGroups(routine, values, 1).map(([first]) => first!);
  }

  /** The same on several groups in step, so that they share all that is computed once. Gives each result's groups. */
  callOnGroups(routine: Routine, args: readonly Value[], groups: number): Local[][][] {
    const registers = this.#registers;
    registers.groups = groups;
    registers.varying = varyingRegisters(
      routine,
      args.map(({ scalar }) => !scalar),
      (load) => this.arrays!.differs(load),
    );
    if (this.lookups.size > 0) this.#survey(routine);
    routine.inputs.forEach((register, i) => registers.copy(register, args[i]!, args[i]));
    this.#block(routine.body, undefined);
    return routine.outputs.map((term) => registers.get(term).groups.map((lanes) => inLocals(this.fn, lanes)));
  }

  #survey({ body, outputs }: Routine): void {
    const statements = statementsOf(body);
    this.#uses.clear();
    for (const term of [...statements.flatMap(operandsOf), ...outputs])
      this.#uses.set(term, 1 + (this.#uses.get(term) ?? 0));
    for (const statement of statements) if (statement.op === 'compute') this.#definitions.set(statement.to, statement);
  }

  #block(block: Block, mask: Mask): void {
    const registers = this.#registers;
    for (let i = 0; i < block.length; i++) {
      const statement = block[i]!;
      switch (statement.op) {
        case 'compute':
          this.#compute(statement);
          break;
        case 'read':
          if (this.#read(statement, block[i + 1])) i++;
          break;
        case 'declare':
          this.#declared.set(statement.to, mask);
          registers.copy(statement.to, registers.constant(statement.to.type, 0));
          break;
        case 'assign': {
          const { to } = statement;
          const [value, old] = [registers.get(statement.from), registers.get(to)];
          if (!mask || mask === this.#declared.get(to)) registers.copy(to, value);
          else registers.set(to, (group) => blend(mask[group]!, value.groups[group]!, old.groups[group]!));
          break;
        }
        case 'if':
          this.#branch(statement, mask);
          break;
        case 'loop':
          this.#loop(statement, mask);
          break;
        case 'check':
          this.fn.if(anyOf(this.#where(statement.condition, false, mask)), () =>
            this.fn.store('i32.store', this.fn.arguments, statement.message + 1, FAILURE_OFFSET),
          );
          break;
        case 'report':
          this.#report(statement, mask);
          break;
        default:
          this.arrays!.emit(statement as TeamStatement, registers, mask?.[0]);
      }
    }
  }

  #report({ condition, message, prints, args }: Of<'report'>, mask: Mask): void {
    const { fn } = this;
    const values = args.map((term) => this.#registers.get(term));
    this.#where(condition, true, mask).forEach((lanes, group) => {
      const bits = fn.let(op('i32x4.bitmask', lanes));
      const words = (lane: number) => values.map(({ groups }) => extract('uint32', groups[group]!, lane));
      fn.if(bits, () =>
        EACH_LANE.forEach((lane) =>
          fn.if(op('i32.and', bits, 1 << lane), () => emitReport(fn, prints, message, words(lane))),
        ),
      );
    });
  }

  #compute({ to, opcode, args }: Of<'compute'>): void {
    const registers = this.#registers;
    const values = args.map((term) => registers.get(term));
    const varies = registers.varying.has(to);
    if (!varies && isWord(to.type) && args.every(({ type }) => isWord(type))) {
      return registers.setWord(
        to,
        computeWord(
          opcode,
          args[0]!.type,
          values.map(({ scalar }) => scalar!),
        ),
      );
    }
    const constants = args.map((term) => (term.kind === 'constant' ? Number(term.value) : undefined));
    const inputsOf = (group: number) =>
      values.map(({ type, scalar, groups }, i) => ({ type, scalar, constant: constants[i], lanes: groups[group]! }));
    const hints = varies && (this.lookups.size > 0 || this.arrays) ? hintsOf(opcode, to.type, values) : {};
    registers.set(to, (group) => compute(this.fn, opcode, to.type, inputsOf(group)), hints);
  }

  /** Returns whether it has taken care of the next statement too. */
  #read(read: Of<'read'>, next: Statement | undefined): boolean {
    const registers = this.#registers;
    const { input } = read;
    const [cell, index] = [this.lookups.get(input)!, registers.get(read.index)];
    if (index.scalar) {
      registers.set(read.to, () => loadSplat(this.fn, cell, cellAddress(this.fn, input, cell, index.scalar!)));
      return false;
    }
    const guard = this.#guardOf(read, next);
    emitRead(this.fn, { address: (at) => cellAddress(this.fn, input, cell, at), cell, index, guard }, (group, lanes) =>
      registers.setGroup(guard?.to ?? read.to, group, lanes),
    );
    return guard !== undefined;
  }

  /** Recognises a bounded read: `select(inside, read(select(inside, index, ...)), otherwise)`. */
  #guardOf({ to, index }: Of<'read'>, next: Statement | undefined): (Guard & { to: Register }) | undefined {
    const chosen = this.#definitions.get(index);
    if (chosen?.opcode !== 'select' || next?.op !== 'compute' || next.opcode !== 'select') return undefined;
    const [inside, value, otherwise] = next.args as [Term, Term, Term];
    if (inside !== chosen.args[0] || this.#declared.has(inside) || value !== to || this.#uses.get(to) !== 1)
      return undefined;
    const get = (term: Term) => this.#registers.get(term);
    return { to: next.to, inside: get(inside), otherwise: get(otherwise), ramp: get(chosen.args[1]!).ramp };
  }

  /** The running lanes of each group in which a condition is as wanted. */
  #where(condition: Term, wanted: boolean, mask: Mask): Expr[] {
    return this.#registers.get(condition).groups.map(([lanes], group) => {
      const matches = wanted ? lanes! : op('v128.not', lanes!);
      return mask ? op('v128.and', mask[group]!, matches) : matches;
    });
  }

  #branch({ condition, yes, no }: Of<'if'>, mask: Mask): void {
    const { fn } = this;
    const { scalar } = this.#registers.get(condition);
    if (scalar)
      return fn.if(
        scalar,
        () => this.#block(yes, mask),
        () => this.#block(no, mask),
      );
    const masks = [true, false].map((wanted) => inLocals(fn, this.#where(condition, wanted, mask)));
    [yes, no].forEach((block, i) => {
      if (block.length > 0) fn.if(anyOf(masks[i]!), () => this.#block(block, masks[i]));
    });
  }

  #loop({ head, condition, body }: Of<'loop'>, mask: Mask): void {
    const { fn } = this;
    const registers = this.#registers;
    const everywhere = registers.constant('bool', true).groups.flat();
    const running = registers.varying.has(condition) ? inLocals(fn, mask ?? everywhere) : undefined;
    fn.loop((leaveUnless) => {
      this.#block(head, running ?? mask);
      running?.forEach((lanes, group) => fn.set(lanes, this.#where(condition, true, running)[group]!));
      leaveUnless(running ? anyOf(running) : registers.get(condition).scalar!);
      this.#block(body, running ?? mask);
    });
  }
}
