// Code that was written for numbers, run on the rows of a Vectorize. What would mean something else there is refused.
import type { Checker } from '../check/checker.js';
import { localOf } from '../check/conversion.js';
import { combinerOf, fold, type Combiner } from '../check/tiles/folds.js';
import { built, filled } from '../check/tiles/making.js';
import { computed, mistake, numeric, type Computed, type Value } from '../check/values.js';
import { isWeak } from '../dtype/promotion.js';
import { isInexact } from '../dtype/table.js';
import { isTile, stepsIn, type FoldKind, type Lambda, type Step } from '../tree/tree.js';
import type { Parts } from './chain.js';

const isRow = (value: Value): value is Computed => value.kind === 'computed' && isTile(value.local);

/** On a tile both sides of a branch run, so a step must be unable to fail and have no effect. */
function isPure(step: Step): boolean {
  if (step.op !== 'cast') return ['known', 'apply', 'select', 'if', 'block'].includes(step.op);
  return step.overflow === 'wrap' || !isWeak(step.from.type) || isWeak(step.to.type) || isInexact(step.to.type);
}

/** `run` on arguments that may be rows, element by element. */
export function onRows(checker: Checker, run: (args: readonly Value[]) => Value[], args: readonly Value[]): Value[] {
  if (!args.some(isRow)) return run(args);
  const { site, wholePowers } = checker;
  const powers = wholePowers.length;
  checker.site += '/one element';
  const { body } = checker.lambda([], () => {
    run(args.map((arg) => (isRow(arg) ? computed(checker.local(arg.type)) : arg)));
    return [];
  });
  checker.site = site;
  wholePowers.length = powers;
  if (!stepsIn(body).every(isPure)) throw mistake('This code cannot run on whole rows.');
  const { shape } = args.find(isRow)!.local;
  return run(args).map((result) => filled(checker, shape, numeric(result)));
}

const KINDS: Partial<Record<string, FoldKind>> = { add: 'sum', min: 'extreme', max: 'extreme' };

function kindOf({ body, inputs, outputs }: Lambda): FoldKind {
  const [step, other] = stepsIn(body).filter(({ op }) => op !== 'block');
  const plain = !other && step?.op === 'apply' && step.to === outputs[0] && inputs.every((x) => step.args.includes(x));
  return (plain && KINDS[step.name]) || 'ordered';
}

/** A Reduce along a row. Its accumulator is one number, of the dtype that it loads. */
export function foldRow(checker: Checker, parts: Parts, args: readonly Value[], commutative: boolean): Value[] {
  const row = args.find(isRow);
  if (!row) throw mistake('There is no row to fold.');
  const position = built(checker, row.local.shape, (index) => index);
  const [loaded] = onRows(checker, parts.load, [...args, position]) as [Computed];
  const combine: Combiner = ([earlier], [later]) => {
    const result = numeric(parts.combine([earlier!, later!])[0]!);
    if (result.type !== loaded.type || isWeak(result.type)) throw mistake('This combiner widens its accumulator.');
    return [result];
  };
  const powers = checker.wholePowers.length;
  const kind = commutative ? kindOf(combinerOf(checker, [loaded.type], combine)) : 'ordered';
  checker.wholePowers.length = powers;
  const [total] = fold(checker, [loaded], { axes: [0], keepDims: false }, { kind, name: 'Reduce', combine });
  return parts.store([computed(localOf(checker, total!))]);
}
