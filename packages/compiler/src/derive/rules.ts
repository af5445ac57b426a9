// How the gradient of each step's result goes back to its operands.
import { apply } from '../check/apply.js';
import type { Checker } from '../check/checker.js';
import { convert, localOf } from '../check/conversion.js';
import { indicesOf } from '../check/members.js';
import { Scope, type Intrinsic } from '../check/scope.js';
import { callSnippet } from '../check/snippets.js';
import { filled } from '../check/tiles/making.js';
import { reshaped, transposed } from '../check/tiles/methods.js';
import { NOTHING, computed, list, type Computed, type Numeric } from '../check/values.js';
import type { OpyardError } from '../errors.js';
import { literal, type Known } from '../tree/known.js';
import type { Lambda, Local, Step, StepOf } from '../tree/tree.js';
import type { Replay } from './replay.js';
import { LINEAR, SLOPES } from './slopes.js';
import { Tape, sumAlong, workingType, written, type Adjoint, type Node } from './tape.js';

/** The error for what no gradient is derived through. */
export function refusal({ place }: Pick<Step, 'place'>, what: string): OpyardError {
  return place.source.error(
    place,
    `No gradient can be derived through ${what}. Write the gradient as a Function of its own, and name it in 'gradient'.`,
  );
}

/** What a combiner does to each field, where that is only to add or to take an extreme. */
export function kindsOf({ inputs, body, outputs }: Lambda): ('add' | 'extreme' | undefined)[] {
  const stepOf = (local: Local) =>
    body.find((step) => ('to' in step ? step.to === local : step.op === 'if' && step.results.includes(local)));
  return outputs.map((output, field) => {
    const isPair = (locals: readonly (Local | undefined)[]) =>
      [inputs[field], inputs[field + outputs.length]].every((input) => locals.includes(input));
    const step = stepOf(output);
    if (step?.op === 'apply' && isPair(step.args))
      return step.name === 'add' ? 'add' : step.name === 'min' || step.name === 'max' ? 'extreme' : undefined;
    if (step?.op !== 'if' && step?.op !== 'select') return undefined;
    const [test, sides] = [
      stepOf(step.condition),
      step.op === 'if'
        ? [step.yes, step.no].map((arm) => arm.outputs[step.results.indexOf(output)])
        : [step.yes, step.no],
    ];
    return test?.op === 'apply' && test.name.startsWith('less') && isPair(test.args) && isPair(sides)
      ? 'extreme'
      : undefined;
  });
}

const nearest = (checker: Checker, indices: readonly Node[], shape: readonly Known[], clamped: boolean) =>
  indices.map(({ value }, axis) =>
    clamped ? written(checker, '(i, n) => max(min(i, n - 1), 0)', value, shape[axis]!) : value,
  );

/** Adds to one element of a variable, if it has that one. */
function addAt(checker: Checker, to: Local, at: readonly Numeric[], gradient: Computed): void {
  const inside = at
    .map((index, axis) => written(checker, '(i, n) => i >= 0 && i < n', index, to.shape[axis]!))
    .reduce((a, b) => apply(checker, 'bitwiseAnd', a, b));
  const [indices, steps] = [indicesOf(checker, at, at.length, 'tile'), []];
  checker.within(steps, () => {
    const from = checker.get(to).local;
    const old = checker.compute(to.type, (local) => ({ op: 'at', to: local, from, indices, clamped: true }), []);
    checker.emit({ op: 'set', to, indices, from: localOf(checker, apply(checker, 'add', old, gradient)) });
  });
  checker.branch(localOf(checker, inside), steps);
}

/** A `build` goes back one element after another, since several may have read the same one of another tile. */
function backThroughBuild(replay: Replay, { lambda, to }: StepOf<'build'>, { value, masked }: Adjoint): void {
  const { checker } = replay;
  const tape = new Tape(checker, replay.tape, checker.hole());
  const turn: Intrinsic = {
    kind: 'intrinsic',
    call(_, indices) {
      const [result] = replay.nested(tape).call(
        lambda,
        indices.map((index) => ({ value: index as Computed })),
      );
      tape.give(result!, written(checker, '(g, at) => g.at(at)', value, list(indices)), masked);
      tape.reverse();
      return NOTHING;
    },
  };
  const scope = Object.assign(new Scope(), { find: (name: string) => (name === 'turn' ? turn : undefined) });
  const loops = to.shape.map((_, axis) => `for (let i${axis} = 0; i${axis} < n[${axis}]; i${axis}++)`).join(' ');
  callSnippet(
    checker,
    `the gradient of ${to.id}`,
    `(n) => { ${loops} turn(${to.shape.map((_, axis) => `i${axis}`).join()}); }`,
    scope,
    [list(to.shape)],
    () => {},
  );
  tape.handOver();
}

function backThroughFold(
  { checker, tape }: Replay,
  step: StepOf<'fold'>,
  tile: Node,
  result: Computed,
  { value, masked }: Adjoint,
): void {
  const { shape } = tile.value.local;
  const kept = (each: Computed) =>
    each.local.shape.length
      ? reshaped(
          checker,
          each,
          shape.map((length, axis) => (step.axes.includes(axis) ? literal(1) : length)),
        )
      : each;
  const [kind] = kindsOf(step.lambda);
  if (!kind) throw refusal(step, 'a fold that neither adds nor takes an extreme');
  if (kind === 'add') return tape!.give(tile, filled(checker, shape, kept(value)), masked);
  const ties = convert(checker, apply(checker, 'equal', tile.value, kept(result)), value.type);
  tape!.give(
    tile,
    written(
      checker,
      '(g, ties, count) => where(ties > 0, g / count, 0)',
      kept(value),
      ties,
      kept(sumAlong(checker, ties, step.axes)),
    ),
    true,
  );
}

const BACKWARD_SUM = (rank: number) => {
  const outer = Array.from({ length: rank - 1 }, (_, axis) => `i${axis}, `).join('');
  return `(g) => {
    const turned = (t) => build(t.shape, (${outer}k) => t.at(${outer}t.shape[${rank - 1}] - 1 - k));
    return turned(turned(g).cumSum());
  }`;
};

/** The function that takes the gradient of a step's result to the nodes of its operands. */
export function backOf(
  replay: Replay,
  step: Step,
  operands: readonly Node[],
  result: Computed,
): (adjoint: Adjoint) => void {
  const { checker } = replay;
  const [tape, first] = [replay.tape!, operands[0]!];
  return (adjoint) => {
    const { value: g, masked } = adjoint;
    switch (step.op) {
      case 'cast':
      case 'broadcast':
        return tape.give(first, g, masked);
      case 'transpose':
        return tape.give(first, transposed(checker, g), masked);
      case 'reshape':
        return tape.give(first, reshaped(checker, g, first.value.local.shape), masked);
      case 'select':
        return ['(c, g) => where(c, g, 0)', '(c, g) => where(c, 0, g)'].forEach(
          (code, side) =>
            operands[side + 1]!.tape && tape.give(operands[side + 1]!, written(checker, code, first.value, g), true),
        );
      case 'apply': {
        const slopes = SLOPES.get(step.name);
        if (!slopes) throw refusal(step, `'${step.name}'`);
        const args = [result, first.value, operands.at(-1)!.value].map((each) =>
          convert(checker, each, workingType(each.type)),
        );
        return slopes.forEach((slope, i) => {
          const code = `(g, r, x, y) => ${masked && !LINEAR.has(step.name) ? `where(g === 0, 0, ${slope})` : slope}`;
          if (operands[i]!.tape)
            tape.give(operands[i]!, written(checker, code, g, ...args), masked || slope.startsWith('where'));
        });
      }
      case 'dot':
        return ['(g, a, b) => dot(g, b.T)', '(g, a, b) => dot(a.T, g)'].forEach(
          (code, i) =>
            operands[i]!.tape &&
            tape.give(operands[i]!, written(checker, code, g, first.value, operands[1]!.value), masked),
        );
      case 'fold':
        return backThroughFold(replay, step, first, result, adjoint);
      case 'scan':
        if (kindsOf(step.lambda)[0] !== 'add') throw refusal(step, 'a scan that does not add');
        return tape.give(first, written(checker, BACKWARD_SUM(result.local.shape.length), g), masked);
      case 'build':
        return backThroughBuild(replay, step, adjoint);
      case 'at': {
        const { shape } = first.value.local;
        const to = first.tape === tape ? checker.variable(g.type, shape) : tape.sumFor(first);
        addAt(checker, to, nearest(checker, operands.slice(1), shape, step.clamped), g);
        return first.tape === tape ? tape.give(first, computed(checker.get(to).local), true) : undefined;
      }
      case 'read': {
        const indices = indicesOf(
          checker,
          nearest(checker, operands, step.tensor.shape, step.clamped),
          operands.length,
          'tensor',
        );
        return checker.emit({ op: 'deposit', indices, from: convert(checker, g, step.tensor.dtype).local });
      }
      default:
        throw refusal(step, `'${step.op}'`);
    }
  };
}
