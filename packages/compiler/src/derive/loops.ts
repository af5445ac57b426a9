// Loops under a gradient. One that only adds to its floats is run again, and each turn's terms get the sums' gradients.
// Any other is unrolled, if its turns are known when the code compiles.
import { computed } from '../check/values.js';
import { stepsIn, type Local, type StepOf, type Steps } from '../tree/tree.js';
import { Replay } from './replay.js';
import { refusal } from './rules.js';
import { Tape, isSmooth, type Adjoint, type Node } from './tape.js';

type Loop = StepOf<'loop'>;

const MAX_UNROLLED = 256;

/** The variables from outside a loop that it changes. */
const changedIn = ({ variables }: Replay, loop: Loop) => [
  ...new Set(stepsIn([loop]).flatMap((step) => (step.op === 'assign' && variables.has(step.to) ? step.to : []))),
];

function dependsOn(node: Node, starts: ReadonlySet<Node>, seen = new Set<Node>()): boolean {
  if (starts.has(node) || seen.has(node)) return starts.has(node);
  seen.add(node);
  return node.sources?.some((source) => dependsOn(source, starts, seen)) ?? false;
}

/** Whether a value is `start` plus terms that depend on none of `starts`. */
function carries(node: Node, start: Node, starts: ReadonlySet<Node>): boolean {
  if (node === start) return true;
  const [x, y] = (node.sources ?? []) as [Node, Node];
  const plus = (sum: Node, term: Node) => !dependsOn(term, starts) && carries(sum, start, starts);
  if (node.form === 'select') return carries(x, start, starts) && carries(y, start, starts);
  return node.form !== undefined && (plus(x, y) || (node.form === 'add' && plus(y, x)));
}

/** The variables that a loop puts on the tape, and whether it only adds to them. A turn is tried out to see. */
function examined(replay: Replay, loop: Loop, changed: readonly Local[]): { moving: Local[]; adds: boolean } {
  const { checker, variables } = replay;
  let moving = changed.filter((variable) => variables.get(variable)!.tape);
  for (;;) {
    const turn = new Replay({ ...replay.derivation, copies: new Map() }, new Tape(checker, replay.tape, []), replay);
    const starts = new Map(
      changed.map((variable) => [
        variable,
        { value: computed(variable), tape: moving.includes(variable) ? turn.tape : undefined },
      ]),
    );
    for (const [variable, start] of starts) turn.variables.set(variable, start);
    checker.within([], () => turn.run([...loop.head, ...loop.body]));
    const found = changed.filter(
      (variable) => isSmooth(variable.type) && (moving.includes(variable) || turn.variables.get(variable)!.tape),
    );
    const all = new Set(starts.values());
    if (found.length === moving.length)
      return {
        moving,
        adds: moving.every((variable) => carries(turn.variables.get(variable)!, starts.get(variable)!, all)),
      };
    moving = found;
  }
}

/** Writes the loop again, from the present values of the variables. `finish` adds to the end of each turn. */
function rewritten(
  replay: Replay,
  loop: Loop,
  changed: readonly Local[],
  tape?: Tape,
  finish?: (turn: Replay) => void,
): Local[] {
  const { checker } = replay;
  const copies = changed.map((variable) => {
    const to = checker.variable(variable.type, variable.shape);
    checker.emit({ op: 'assign', to, from: replay.variables.get(variable)!.value.local });
    return to;
  });
  const section = (steps: Steps, own: Tape | undefined, end?: (turn: Replay) => void) => {
    const [written, turn]: [Steps, Replay] = [[], replay.nested(own)];
    checker.within(written, () => {
      const starts = copies.map((copy) => ({ value: checker.get(copy) }));
      changed.forEach((variable, i) => turn.variables.set(variable, starts[i]!));
      turn.run(steps);
      end?.(turn);
      changed.forEach(
        (variable, i) =>
          turn.variables.get(variable) !== starts[i] &&
          checker.emit({ op: 'assign', to: copies[i]!, from: turn.variables.get(variable)!.value.local }),
      );
    });
    return { written, now: (local: Local) => turn.node(local).value.local };
  };
  let condition!: Local;
  const head = section(
    loop.head,
    undefined,
    (turn) => (condition = turn.guarded(turn.node(loop.condition).value.local)),
  );
  const body = section(loop.body, tape, finish);
  const { counter, bound, moved, hasExit, ...rest } = loop.counting;
  const counting = {
    ...rest,
    counter: copies[changed.indexOf(counter)]!,
    bound: 'kind' in bound ? bound : head.now(bound),
    moved: moved && body.now(moved),
    hasExit,
  };
  checker.place = loop.place;
  checker.emit({ op: 'loop', head: head.written, condition, body: body.written, counting });
  return copies;
}

function unroll(replay: Replay, loop: Loop): void {
  for (let turn = 0; turn <= MAX_UNROLLED; turn++) {
    replay.run(loop.head);
    const { fixed } = replay.node(loop.condition);
    if (fixed === undefined) break;
    if (!fixed) return;
    replay.run(loop.body);
  }
  throw refusal(
    loop,
    `a loop that does more than add, unless it has at most ${MAX_UNROLLED} turns that are known when the code compiles`,
  );
}

/** Replays a loop. */
export function replayLoop(replay: Replay, loop: Loop): void {
  const { checker, tape } = replay;
  const changed = changedIn(replay, loop);
  const { moving, adds } = tape ? examined(replay, loop, changed) : { moving: [], adds: true };
  if (!adds) return unroll(replay, loop);
  const before = replay.snapshot();
  // A float's bits stay what they are in a loop, so that `fromBits` refuses them after it.
  const bits = stepsIn([loop]).some(
    (step) => (step.op === 'apply' && step.name === 'toBits') || replay.operandsOf(step).some((node) => node.bits),
  );
  rewritten(replay, loop, changed).forEach((copy, i) =>
    replay.variables.set(changed[i]!, {
      value: checker.get(copy),
      bits: bits && !isSmooth(copy.type) && copy.type !== 'bool',
    }),
  );
  if (!tape || moving.length === 0) return;

  // What the terms depend on matters to an outer loop's test, and so does that each sum carries its first value.
  const used = stepsIn([loop])
    .flatMap((step) => replay.operandsOf(step))
    .filter((node) => node.tape);
  const gradients = new Map<Local, Adjoint>();
  const terms = tape.record(
    computed(checker.local('float32')),
    () => {
      const inner = new Tape(checker, tape, checker.hole());
      rewritten(before, loop, changed, inner, (turn) => {
        for (const [variable, gradient] of gradients)
          inner.give(turn.variables.get(variable)!, gradient.value, gradient.masked);
        inner.reverse();
      });
      inner.handOver();
    },
    { sources: used.filter((node) => !moving.some((variable) => before.variables.get(variable) === node)) },
  );
  for (const variable of moving) {
    const first = before.variables.get(variable)!;
    const sum = tape.record(
      replay.variables.get(variable)!.value,
      (adjoint) => {
        gradients.set(variable, adjoint);
        tape.give(first, adjoint.value, adjoint.masked);
        tape.reach(terms, adjoint);
      },
      { form: 'add', sources: [first, terms] },
    );
    replay.variables.set(variable, sum);
  }
}
