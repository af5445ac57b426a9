// How long one run of a routine is. The host follows the arithmetic that it can know, to learn how often each loop turns.
import { operandsOf, statementsOf } from '@opyard/core';
import type { Block, Opcode, Register, Routine, Scalar, Statement, Term } from '@opyard/core';

/** What a loop counts as when its bound is data or its steps are uneven, as in a binary search. */
const UNKNOWN_TURNS = 16;

/** Undefined for what depends on the data. A bool is 0 or 1. */
type Value = number | undefined;
type Loop = Extract<Statement, { op: 'loop' }>;
type Compute = Extract<Statement, { op: 'compute' }>;

/** Near enough for an estimate: nothing wraps or rounds. */
const ARITHMETIC: Partial<Record<Opcode, (a: number, b: number) => number | boolean>> = {
  copy: (a) => a,
  convert: (a) => a,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  neg: (a) => -a,
  abs: Math.abs,
  min: Math.min,
  max: Math.max,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  nearest: Math.round,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a * 2 ** b,
  shr: (a, b) => Math.floor(a / 2 ** b),
  eq: (a, b) => a === b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
};

function computed({ opcode, to }: Compute, args: readonly Value[]): Value {
  const [a, b, c] = args;
  if (opcode === 'select') return a === undefined ? undefined : a ? b : c;
  // Code that caps a count from the data is taken to reach that cap.
  if (opcode === 'min' && (a === undefined || b === undefined)) return a ?? b;
  if (args.includes(undefined)) return undefined;
  if (opcode === 'not') return to.type === 'bool' ? 1 - a! : ~a!;
  const value = Number(ARITHMETIC[opcode]?.(a!, b!));
  return Number.isNaN(value) ? undefined : to.type.startsWith('float') ? value : Math.trunc(value);
}

/** The step between three values, if it is even. */
function stepOf(first: Value, second: Value, third: Value): Value {
  const step = second! - first!;
  return Math.abs(third! - second! - step) <= Math.abs(step) / 1024 ? step : undefined;
}

/** One run, with its branches all taken: the threads of a warp wait for each other's. */
class Run {
  readonly #values = new Map<number, Value>();
  /** Each assignment so far, with the value that it replaced. */
  readonly #log: [Register, Value][] = [];
  /** While true, only values matter, and inner loops are passed over. */
  #probing = false;

  constructor(
    private readonly weigh: (statement: Statement) => number,
    private readonly parameters: readonly Scalar[],
  ) {}

  set({ id }: Register, value: Value): void {
    this.#values.set(id, value);
  }

  workOf(block: Block): number {
    let work = 0;
    for (const statement of block) work += this.#follow(statement) + (this.#probing ? 0 : this.weigh(statement));
    return work;
  }

  #get(term: Term): Value {
    if (term.kind === 'register') return this.#values.get(term.id);
    return Number(term.kind === 'constant' ? term.value : this.parameters[term.index]);
  }

  /** Gives the work of the blocks inside a statement. */
  #follow(statement: Statement): number {
    if (statement.op === 'loop') return this.#loop(statement);
    // Most of a long routine is arithmetic on data.
    if (statement.op === 'compute' && statement.opcode !== 'min' && this.#get(statement.args[0]!) === undefined) {
      this.#values.delete(statement.to.id);
      return 0;
    }
    const args = operandsOf(statement).map((term) => this.#get(term));
    if (statement.op === 'if') {
      const [holds] = args;
      const { yes, no } = statement;
      if (holds === undefined) return this.#doubted(() => this.workOf(yes)) + this.#doubted(() => this.workOf(no));
      return this.#undone(() => this.workOf(holds ? no : yes)) + this.workOf(holds ? yes : no);
    }
    if (statement.op === 'assign') this.#assign(statement.to, args[0]);
    else if (statement.op === 'compute') this.set(statement.to, computed(statement, args));
    else if (statement.op === 'declare') this.set(statement.to, 0);
    return 0;
  }

  #assign(variable: Register, value: Value): void {
    this.#log.push([variable, this.#get(variable)]);
    this.set(variable, value);
  }

  #undone<Result>(run: () => Result): Result {
    const mark = this.#log.length;
    const result = run();
    for (const [variable, old] of this.#log.splice(mark).reverse()) this.set(variable, old);
    return result;
  }

  /** Runs what may not happen. Its numbers are then unknown, and its flags as they were: no early exit is counted on. */
  #doubted(run: () => number): number {
    const mark = this.#log.length;
    const [work, assigned] = this.#undone(() => [run(), this.#log.slice(mark)] as const);
    for (const [variable] of assigned) if (variable.type !== 'bool') this.#assign(variable, undefined);
    return work;
  }

  #loop({ head, body }: Loop): number {
    const turn = [...head, ...body];
    const variables = statementsOf(turn).flatMap((each) => (each.op === 'assign' ? each.to : []));
    const numbers = variables.filter(({ type }) => type !== 'bool');
    return this.#doubted(() => {
      if (this.#probing) {
        for (const variable of numbers) this.#assign(variable, undefined);
        return 0;
      }
      const [first, second, third] = this.#probe(head, body, numbers);
      const counts = first!.gaps.flatMap((gap, i) => {
        const step = stepOf(gap, second!.gaps[i], third!.gaps[i]);
        return step! < 0 ? Math.max(1, gap / -step!) : [];
      });
      const turns = counts.length ? Math.min(...counts) : UNKNOWN_TURNS;
      // The middle turn stands for all, since an inner loop's length may follow this one's counter.
      numbers.forEach((variable, i) => {
        const step = stepOf(first!.values[i], second!.values[i], third!.values[i]);
        this.#assign(variable, step === undefined ? undefined : first!.values[i]! + step * Math.floor(turns / 2));
      });
      return turns * this.workOf(turn);
    });
  }

  /** For a loop's first three turns: its variables, and how far each comparison of its head is from failing. */
  #probe(head: Block, body: Block, variables: readonly Register[]) {
    const comparisons = statementsOf(head).flatMap((each) =>
      each.op === 'compute' && (each.opcode === 'lt' || each.opcode === 'le') ? each : [],
    );
    this.#probing = true;
    const turns = this.#undone(() =>
      Array.from({ length: 3 }, () => {
        const values = variables.map((variable) => this.#get(variable));
        this.workOf(head);
        const gaps = comparisons.map(({ args }) => this.#get(args[1]!)! - this.#get(args[0]!)!);
        this.workOf(body);
        return { values, gaps };
      }),
    );
    this.#probing = false;
    return turns;
  }
}

/** The sum of `weigh` over the statements of one run. `inputs` has the values of those that are known. */
export function workOfRun(
  routine: Routine,
  inputs: readonly Value[],
  parameters: readonly Scalar[],
  weigh: (statement: Statement) => number,
): number {
  const run = new Run(weigh, parameters);
  routine.inputs.forEach((register, i) => run.set(register, inputs[i]));
  return run.workOf(routine.body);
}

/** The numbers of the parameters that the conditions of a routine's loops are computed from. */
export function parametersOfLoops({ body }: Routine): number[] {
  const statements = statementsOf(body);
  const reached = new Set<Term>(statements.flatMap((each) => (each.op === 'loop' ? each.condition : [])));
  if (reached.size === 0) return [];
  const sources = new Map<number, Term[]>();
  for (const each of statements) {
    if (each.op !== 'compute' && each.op !== 'assign') continue;
    sources.set(each.to.id, [...(sources.get(each.to.id) ?? []), ...operandsOf(each)]);
  }
  for (const term of reached) if (term.kind === 'register') sources.get(term.id)?.forEach((from) => reached.add(from));
  return [...reached].flatMap((term) => (term.kind === 'parameter' ? term.index : []));
}
