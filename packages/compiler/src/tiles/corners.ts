// What follows from the corner of a Tiles' block.
import type { TileTree } from '../tree/program.js';
import { operandsOf, resultsOf, stepsIn, type Local, type Step } from '../tree/tree.js';

/** The numbers that are always multiples of four: a block at such a corner is read by whole vectors. `tile` is the first output's. */
export function multiplesOfFour({ lambdas: { code }, origins }: TileTree, tile: readonly number[]): Set<Local> {
  const steps = stepsIn(code.body);
  const corners = code.inputs.filter((_, i) => origins[i]!.from === 'position' && tile[origins[i]!.index]! % 4 === 0);
  // Every integer is taken to be one until a step shows that it may not be, so that a counter can depend on itself.
  const multiples = new Set([...corners, ...steps.flatMap(resultsOf).filter(({ type }) => /int/i.test(type))]);
  const has = (local: Local) => multiples.has(local);
  function keeps(step: Step): boolean {
    if (step.op === 'known') return Number(step.value.literal) % 4 === 0;
    if (step.op === 'cast' || step.op === 'get' || step.op === 'assign') return has(step.from);
    if (step.op !== 'apply') return step.op === 'declare';
    return step.name === 'multiply'
      ? step.args.some(has)
      : ['add', 'subtract', 'min', 'max'].includes(step.name) && step.args.every(has);
  }
  for (let size = -1; size !== multiples.size;) {
    size = multiples.size;
    for (const step of steps) if (!keeps(step)) for (const result of resultsOf(step)) multiples.delete(result);
  }
  return multiples;
}

/** The axis of the grid along which a loop's bound moves, or -1. Runs mostly get longer along it. */
export function unevenAxis({ lambdas: { code }, origins }: TileTree): number {
  const steps = stepsIn(code.body);
  const found = code.inputs.findIndex((input, i) => {
    const moving = new Set<unknown>(origins[i]!.from === 'position' ? [input] : []);
    for (const step of steps)
      if (['cast', 'apply'].includes(step.op) && operandsOf(step).some((operand) => moving.has(operand)))
        moving.add(resultsOf(step)[0]);
    return steps.some((step) => step.op === 'loop' && step.counting.rises && moving.has(step.counting.bound));
  });
  return origins[found]?.index ?? -1;
}
