// From the typed tree to the IR. Weak types get their width, and each operation its statements.
import { HOLE } from '../check/reports.js';
import { isWeak, type NumberType } from '../dtype/promotion.js';
import { bytesOf, partsOf, type DType } from '../dtype/table.js';
import { TRUE, constant } from '../ir/builder.js';
import { statementsOf, type Block, type Register, type Term } from '../ir/ir.js';
import type { Guards } from '../ranges/guards.js';
import { resultsOf, type Lambda, type Local, type Step, type StepOf, type Steps } from '../tree/tree.js';
import { convertParts, fitsIn, padded, type Parts } from './conversion.js';
import { lowerFast } from './fast-math.js';
import { lowerOperation } from './operations.js';
import { positionOf, readElement } from './reads.js';
import { machineOf } from './representation.js';
import type { Unit } from './unit.js';

/** Branches up to this long are both computed, and one result is selected, which beats a jump on either device. */
const MAX_SPECULATED = 24;

/** The dtype that values of a type are computed in, under some guards. */
export function dtypeIn({ wide }: Guards, type: NumberType): DType {
  if (!isWeak(type)) return type;
  const bits = wide.has(type) ? 64 : 32;
  return type === 'weakInt' ? `int${bits}` : `float${bits}`;
}

/** Writes the statements of one typed tree. */
export class Lowering {
  protected readonly values = new Map<Local, Parts>();
  /** The conditions that the ranges have shown to hold. */
  readonly #certain = new Set<Local>();

  constructor(
    readonly unit: Unit,
    readonly guards: Guards,
    private readonly fast = unit.options.fast === true,
  ) {}

  /** The dtype that values of a type are computed in. */
  dtypeOf(type: NumberType): DType {
    return dtypeIn(this.guards, type);
  }

  /** The terms of a number. */
  parts(local: Local): Parts {
    return this.values.get(local)!;
  }

  /** The term of a number that is not complex. */
  term(local: Local): Term {
    return this.parts(local)[0]!;
  }

  /** An index as an int32. */
  position(index: Local): Term {
    return positionOf(this.unit.builder, this.term(index), this.dtypeOf(index.type));
  }

  /** Expands a function at the cursor. */
  call({ inputs, body, outputs }: Lambda, args: readonly Parts[]): Parts[] {
    inputs.forEach((input, i) => this.values.set(input, args[i]!));
    this.run(body);
    return outputs.map((output) => this.parts(output));
  }

  run(steps: Steps): void {
    for (const step of steps) {
      this.nameFor(step);
      this.step(step);
    }
  }

  /** Declares the variables that hold a number of a type. */
  variablesFor(type: NumberType): Register[] {
    const dtype = this.dtypeOf(type);
    return Array.from({ length: partsOf(dtype) }, () => this.unit.builder.variable(machineOf(dtype)));
  }

  /** Assigns a number to the variables that {@link variablesFor} gave. */
  assign(variables: Parts, value: Parts): void {
    variables.forEach((variable, part) => this.unit.builder.assign(variable as Register, value[part]!));
  }

  /** A cast, an operation or a selection, on one number for each operand. */
  compute(step: StepOf<'cast' | 'apply' | 'select'>, args: readonly Parts[]): Parts {
    const b = this.unit.builder;
    this.nameFor(step);
    const [first, second, third] = args as [Parts, Parts, Parts];
    if (step.op === 'select') return second.map((part, i) => b.select(first[0]!, part, third[i]!));
    const [from, to] = [
      this.dtypeOf((step.op === 'cast' ? step.from : step.args[0]!).type),
      this.dtypeOf(step.to.type),
    ];
    const loose =
      this.fast && step.op === 'apply' && from === 'float32' && lowerFast(b, step.name, first[0]!, second?.[0]);
    if (loose) return [loose];
    const result =
      step.op === 'cast' ? convertParts(b, first, from, to) : lowerOperation(this.unit, step.name, from, to, args);
    if (!this.guards.checked.has(step)) return result;
    if (step.op === 'cast') {
      const advice = `Write int64(...) around it or around the ${to} that it meets, or ${to}(...) to let it wrap.`;
      this.#check(step, fitsIn(b, first[0]!, from, to), `A whole number here does not fit ${to}. ${advice}`);
    } else {
      const advice = 'Cast an operand, as in float64(n) or int64(n), or write int32(...) around this to let it wrap.';
      this.#check(
        step,
        this.#isExact(step.name, from, args, result),
        `A whole number here outgrows ${8 * bytesOf(to)} bits. ${advice}`,
      );
    }
    return result;
  }

  protected step(step: Step): void {
    const { unit, values } = this;
    const b = unit.builder;
    if ('to' in step && this.#certain.has(step.to)) return void values.set(step.to, [TRUE]);
    switch (step.op) {
      case 'known': {
        const dtype = this.dtypeOf(step.to.type);
        // One that is too large for a weak integer's width is known to be used only for its low bits.
        const wraps = step.to.type === 'weakInt' && step.value.type === 'weakInt' && step.value.source !== 'argument';
        return void values.set(
          step.to,
          padded([unit.known(step.value, dtype, wraps && dtype === 'int32' ? 'wrap' : step.overflow)], dtype),
        );
      }
      case 'cast':
        return void values.set(step.to, this.compute(step, [this.parts(step.from)]));
      case 'apply':
        return void values.set(
          step.to,
          this.compute(
            step,
            step.args.map((arg) => this.parts(arg)),
          ),
        );
      case 'select':
        return void values.set(
          step.to,
          this.compute(
            step,
            [step.condition, step.yes, step.no].map((arg) => this.parts(arg)),
          ),
        );
      case 'read':
        return void values.set(step.to, this.read(step));
      case 'declare':
        return void values.set(step.to, this.variablesFor(step.to.type));
      case 'get':
        return void values.set(
          step.to,
          this.parts(step.from).map((variable) => b.op('copy', variable)),
        );
      case 'assign':
        return this.assign(this.parts(step.to), this.parts(step.from));
      case 'print':
        return this.report(step, TRUE);
      case 'check':
        if (step.values.length > 0) this.report(step, b.op('not', this.term(step.condition)));
        return unit.check(this.term(step.condition), step.message.replaceAll(HOLE, '?'));
      case 'if':
        return this.branch(step);
      case 'loop':
        return this.loop(step);
    }
  }

  protected report({ op: kind, message: text, values }: StepOf<'print' | 'check'>, condition: Term): void {
    this.unit.report(
      { kind, text, dtypes: values.map(({ type }) => this.dtypeOf(type)) },
      condition,
      values.map((value) => this.parts(value)),
    );
  }

  /** Has the registers from here on named for a step, unless it is the library's. */
  protected nameFor(step: Step): void {
    const line = step.place.source.lineOf(step.place);
    if (line)
      this.unit.builder.origin = {
        name:
          resultsOf(step)[0]?.name ??
          (step.op === 'get' ? step.from.name : undefined) ??
          (step.op === 'apply' ? step.name : step.op),
        line,
      };
  }

  protected read({ tensor, indices, clamped }: StepOf<'read'>): Parts {
    const { unit } = this;
    const axes = indices.map((index, axis) => ({
      index: this.position(index),
      length: unit.known(tensor.shape[axis]!, 'int32'),
      stride: unit.known(tensor.strides[axis]!, 'int32'),
    }));
    return readElement(unit.builder, tensor.input, tensor.dtype, axes, clamped);
  }

  /** Writes steps into a block of their own. */
  protected block(steps: Steps): Block {
    const block: Block = [];
    this.unit.builder.within(block, () => this.run(steps));
    return block;
  }

  protected branch({ condition: test, yes, no, results }: StepOf<'if'>): void {
    const b = this.unit.builder;
    const condition = this.term(test);
    if (condition.kind === 'constant') {
      const { body, outputs } = condition.value ? yes : no;
      this.run(body);
      return results.forEach((result, i) => this.values.set(result, this.parts(outputs[i]!)));
    }
    const blocks = [this.block(yes.body), this.block(no.body)] as const;
    const statements =
      results.length > 0 && blocks[0].length + blocks[1].length <= MAX_SPECULATED && statementsOf(blocks.flat());
    if (statements && statements.every(({ op }) => op === 'compute' || op === 'read')) {
      b.block.push(...statements);
      return results.forEach((result, i) => {
        const others = this.parts(no.outputs[i]!);
        this.values.set(
          result,
          this.parts(yes.outputs[i]!).map((part, k) => b.select(condition, part, others[k]!)),
        );
      });
    }
    const variables = results.map(({ type }) => this.variablesFor(type));
    [yes, no].forEach(({ outputs }, side) =>
      b.within(blocks[side]!, () => outputs.forEach((output, i) => this.assign(variables[i]!, this.parts(output)))),
    );
    b.emit({ op: 'if', condition, yes: blocks[0], no: blocks[1] });
    results.forEach((result, i) => this.values.set(result, variables[i]!));
  }

  protected loop(loop: StepOf<'loop'>): void {
    const { moved } = loop.counting;
    if (moved && !this.guards.checked.has(loop)) this.#certain.add(moved);
    const head = this.block(loop.head);
    const condition = this.term(loop.condition);
    this.unit.builder.emit({ op: 'loop', head, condition, body: this.block(loop.body) });
  }

  /** An integer that has wrapped is far from what float32 gives for the same operation, and any other is near. */
  #isExact(name: string, dtype: DType, args: readonly Parts[], result: Parts): Term {
    const b = this.unit.builder;
    const float = (parts: Parts) => convertParts(b, parts, dtype, 'float32');
    const [estimate] = lowerOperation(this.unit, name, 'float32', 'float32', args.map(float));
    const gap = b.op('abs', b.op('sub', estimate!, float(result)[0]!));
    return b.compare('lt', gap, constant('float32', 2 ** (8 * bytesOf(dtype) - 2)));
  }

  #check({ place }: Step, condition: Term, reason: string): void {
    this.unit.check(condition, place.source.error(place, reason).message);
  }
}
