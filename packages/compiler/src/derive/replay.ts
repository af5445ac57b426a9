// Writes the steps of checked code once more, with no variables and no branches, and puts their values on a tape.
import type { Checker } from '../check/checker.js';
import { convert, operate } from '../check/conversion.js';
import { filled } from '../check/tiles/making.js';
import { computed } from '../check/values.js';
import { kindOf, type DType } from '../dtype/table.js';
import { literal } from '../tree/known.js';
import { OPERATIONS } from '../tree/operations.js';
import {
  operandsOf,
  resultsOf,
  stepsIn,
  type Action,
  type Lambda,
  type Local,
  type Step,
  type StepOf,
  type Steps,
} from '../tree/tree.js';
import { backOf, refusal } from './rules.js';
import { isSmooth, type Node, type Tape } from './tape.js';

/** What all the replays of one function share. */
export interface Derivation {
  readonly checker: Checker;
  /** The input whose reads the gradient is taken for, if any. */
  readonly tensor?: number | undefined;
  /** Each copy that has been made of a local. */
  readonly copies: Map<Local, Local[]>;
  readonly loop: (replay: Replay, step: StepOf<'loop'>) => void;
}

function fixedOf(step: Step, operands: readonly Node[]): number | undefined {
  const [x, y = x, z] = operands.map(({ fixed }) => fixed) as [number, number?, number?];
  const { type } = resultsOf(step)[0]!;
  if (isSmooth(type) || operands.some(({ fixed }) => fixed === undefined)) return undefined;
  if (step.op === 'known') return step.value.literal === undefined ? undefined : Number(step.value.literal);
  if (step.op === 'select') return x ? y : z;
  if (step.op === 'cast')
    return type === 'bool'
      ? Number(x !== 0)
      : type === 'weakFloat' || (Number.isInteger(x) && x >= 0 && x < 128)
        ? x
        : undefined;
  if (step.op !== 'apply' || !['bool', 'weakInt', 'weakFloat'].includes(type)) return undefined;
  const logic = type === 'bool' ? { invert: 1 - x, bitwiseAnd: x & y, bitwiseOr: x | y }[step.name] : undefined;
  const value = logic ?? Number(OPERATIONS.get(step.name)?.host?.(x, y));
  return Number.isNaN(value) ? undefined : value;
}

/** One pass over some steps. */
export class Replay {
  readonly checker: Checker;
  /** The present value of each variable. */
  variables = new Map<Local, Node>();
  /** Both sides of a branch run. This holds where the side at the cursor is the one that is taken. */
  guard: Local | undefined;
  readonly #nodes = new Map<Local, Node>();

  /** Without a tape, nothing is recorded. */
  constructor(
    readonly derivation: Derivation,
    readonly tape: Tape | undefined,
    private readonly outer?: Replay,
  ) {
    this.checker = derivation.checker;
    this.guard = outer?.guard;
    if (outer) this.variables = new Map(outer.variables);
  }

  /** The node of a local. One from outside the function is a constant. */
  node(local: Local): Node {
    return this.#nodes.get(local) ?? this.outer?.node(local) ?? { value: computed(local) };
  }

  /** The nodes that a step reads, of those that are known. */
  operandsOf(step: Step): Node[] {
    return operandsOf(step).map((local) => this.variables.get(local) ?? this.node(local));
  }

  /** A replay of a function or a turn within these steps. */
  nested(tape: Tape | undefined): Replay {
    return new Replay(this.derivation, tape, this);
  }

  /** A replay that goes on from here later, when an unrolled loop may have defined the same locals anew. */
  snapshot(): Replay {
    const copy = new Replay(this.derivation, this.tape, this.outer?.snapshot());
    [copy.variables, copy.guard] = [new Map(this.variables), this.guard];
    for (const [local, node] of this.#nodes) copy.#nodes.set(local, node);
    return copy;
  }

  define(local: Local, node: Node): void {
    const { copies } = this.derivation;
    this.#nodes.set(local, node);
    if (!copies.get(local)?.push(node.value.local)) copies.set(local, [node.value.local]);
    if (local.name) node.value.local.name ??= local.name;
  }

  /** Replays a function on some arguments, and gives its results. */
  call({ inputs, body, outputs }: Lambda, args: readonly Node[]): Node[] {
    inputs.forEach((input, i) => this.define(input, args[i]!));
    this.run(body);
    return outputs.map((output) => this.node(output));
  }

  run(steps: Steps): void {
    const { checker } = this;
    const outer = checker.place;
    for (const step of steps) {
      checker.spend(1);
      checker.place = step.place;
      this.#step(step);
    }
    checker.place = outer;
  }

  /** True where both a condition and the guard are. */
  guarded(condition: Local): Local {
    return this.guard ? operate(this.checker, 'bool', 'bitwiseAnd', this.guard, condition).local : condition;
  }

  #step(step: Step): void {
    const { checker, variables } = this;
    switch (step.op) {
      case 'declare':
        return void variables.set(step.to, {
          value: filled(checker, step.to.shape, convert(checker, literal(0), step.to.type)),
          fixed: 0,
        });
      case 'get':
        return this.define(step.to, variables.get(step.from)!);
      case 'assign':
        return void variables.set(step.to, this.node(step.from));
      case 'set':
        throw refusal(step, "'set'");
      case 'if':
        return this.#branch(step);
      case 'loop':
        return this.derivation.loop(this, step);
      case 'print':
        return;
      case 'check': {
        const fails = this.guarded(operate(checker, 'bool', 'invert', this.node(step.condition).value.local).local);
        return checker.emit({
          ...step,
          condition: operate(checker, 'bool', 'invert', fails).local,
          values: step.values.map((each) => this.node(each).value.local),
        });
      }
      default:
        this.#copy(step).forEach((node, i) => this.define(resultsOf(step)[i]!, node));
    }
  }

  #copy(step: Step): Node[] {
    const { checker, tape } = this;
    const now = (local: Local) => this.node(local).value.local;
    const results = resultsOf(step).map(({ type, shape }) => checker.local(type, shape));
    const copy: Record<string, unknown> = { ...step, ...('results' in step ? { results } : { to: results[0] }) };
    for (const key of ['from', 'condition', 'yes', 'no']) if (key in copy) copy[key] = now(copy[key] as Local);
    for (const key of ['args', 'indices']) if (key in copy) copy[key] = (copy[key] as Local[]).map(now);
    if ('lambda' in step) {
      const inputs = step.lambda.inputs.map(({ type }) => checker.local(type));
      const args = inputs.map((input) => ({ value: computed(input) }));
      copy.lambda = checker.callback(inputs, () =>
        this.nested(undefined)
          .call(step.lambda, args)
          .map(({ value }) => value.local),
      );
    }
    checker.emit(copy as Action);

    const operands = ('lambda' in step ? stepsIn([step]).flatMap(operandsOf) : operandsOf(step)).map((local) =>
      this.node(local),
    );
    const [value, sources] = [computed(results[0]!), operands.filter((node) => node.tape)];
    const name = step.op === 'apply' ? step.name : step.op;
    const bits = operands.some((node) => node.bits) || (name === 'toBits' && sources.length > 0);
    const moves =
      sources.length > 0 ||
      (step.op === 'read' && step.tensor.input === this.derivation.tensor) ||
      (bits && name === 'fromBits');
    if (!tape || !moves || !isSmooth(value.type))
      return results.map((local) => ({
        value: computed(local),
        fixed: 'lambda' in step ? undefined : fixedOf(step, operands),
        bits: bits && !isSmooth(local.type) && local.type !== 'bool',
      }));
    if (kindOf(value.type as DType) === 'complex') throw refusal(step, 'a complex number');
    const form =
      name === 'add' || name === 'subtract'
        ? { form: name, sources: operands }
        : name === 'select'
          ? { form: name, sources: operands.slice(1) }
          : { sources };
    return [
      tape.record(
        value,
        backOf(
          step.op === 'build' ? this.snapshot() : this,
          step,
          operandsOf(step).map((local) => this.node(local)),
          value,
        ),
        form as Pick<Node, 'form' | 'sources'>,
      ),
    ];
  }

  #branch({ condition, yes, no, results, place }: StepOf<'if'>): void {
    const { checker, guard, variables } = this;
    const test = this.node(condition);
    if (test.fixed !== undefined)
      return this.call({ inputs: [], ...(test.fixed ? yes : no) }, []).forEach((node, i) =>
        this.define(results[i]!, node),
      );
    const [first, second] = [yes, no].map((arm, side) => {
      [this.variables, this.guard] = [new Map(variables), guard];
      this.guard = this.guarded(side ? operate(checker, 'bool', 'invert', test.value.local).local : test.value.local);
      return { outputs: this.call({ inputs: [], ...arm }, []), variables: this.variables };
    });
    [this.variables, this.guard, checker.place] = [variables, guard, place];
    const either = (to: Local, ...sides: Node[]) => {
      const [one, other] = sides.map((node) => {
        const local = checker.local(to.type, to.shape);
        this.#nodes.set(local, node);
        return local;
      });
      return sides[0] === sides[1]
        ? sides[0]!
        : this.#copy({ op: 'select', to, condition, yes: one!, no: other!, place })[0]!;
    };
    results.forEach((result, i) => this.define(result, either(result, first!.outputs[i]!, second!.outputs[i]!)));
    for (const variable of variables.keys())
      variables.set(variable, either(variable, first!.variables.get(variable)!, second!.variables.get(variable)!));
  }
}
