// Holds each kernel of a gradient Function to finite differences of the forward one.
import { formatSpec, kindOf, sameShape, type Wiring } from '@opyard/core';
import type { Finding } from './findings.js';
import { gradientCall, weightsFor } from './gradient-call.js';
import { randomFor } from './random.js';
import type { Subject } from './subject.js';
import { formatThrown, referenceFor, runPlain, runTrial } from './trial.js';
import { formatIndex, formatNumber, isValues, numbersOf, valuesOf, type Case, type Values } from './values.js';

/** The most elements of one input that are moved, each in two runs. */
const MOST_PROBES = 32;

/** The step balances rounding against curvature, and the tolerance covers what is left of both. */
const PRECISIONS = { float64: { step: 1e-6, tolerance: 1e-3 }, float32: { step: 4e-3, tolerance: 1e-2 } };

interface Slope {
  readonly position: number;
  readonly value: number;
  /** Half the gap between the slopes on the two sides. At a kink, a gradient may take either. */
  readonly doubt: number;
}

const isFloat = (input: Case['inputs'][number] | undefined): input is Values =>
  isValues(input) && kindOf(input.dtype) === 'float';

/** The mistakes of a gradient's kernels at one forward call; undefined if that call cannot be computed. */
export async function judgeGradient(
  forward: Subject,
  gradient: Subject,
  wiring: Wiring,
  call: Case,
): Promise<Finding[] | undefined> {
  const reference = await referenceFor(forward, call);
  if (!reference) return undefined;
  const weights = weightsFor(reference.outputs).map((weight, k) =>
    wiring.inputs.some((wire) => wire?.from === 'weight' && wire.index === k) ? numbersOf(weight) : undefined,
  );
  const backward = gradientCall(forward, gradient.fn, wiring, call, reference.outputs);
  const outcomes = await runPlain(gradient, backward, gradient.runners);
  const findings: Finding[] = [];
  const last = wiring.outputs.at(-1)!;
  const more = gradient.fn.outputs.at(-1)?.startsWith('...') ? [...call.inputs.keys()].slice(last + 1) : [];
  for (const [k, index] of [...wiring.outputs, ...more].entries()) {
    const input = call.inputs[index];
    if (!isFloat(input)) continue;
    const { slopes, tolerance } = await slopesOf(forward, call, index, weights);
    const scale = Math.max(1e-3, ...slopes.map(({ value }) => Math.abs(value) / 4));
    const name = gradient.nameOf('outputs', k);
    for (const [runner, outcome] of outcomes) {
      const report = (detail: string) =>
        findings.push({ runner, check: 'gradient', detail: `of ${gradient.fn.name} ${detail}` });
      const result = 'thrown' in outcome ? undefined : outcome.outputs[k];
      if ('thrown' in outcome) report(`throws ${formatThrown(outcome.thrown)}`);
      else if (!result || !sameShape(result.shape, input.shape)) {
        report(`gives ${result ? formatSpec(result) : 'nothing'} as ${name}, the gradient of a ${formatSpec(input)}`);
      } else {
        const slack = input.dtype === 'bfloat16' ? 0.4 : input.dtype === 'float16' ? 5e-2 : tolerance;
        const wrong = slopes.find(
          ({ position, value, doubt }) =>
            !(Math.abs(Number(result.data[position]) - value) <= slack * (Math.abs(value) + scale) + doubt),
        );
        if (!wrong) continue;
        const got = `${name}${formatIndex(result, wrong.position)} = ${formatNumber(result.data[wrong.position]!, 6)}`;
        report(`gives ${got}, but finite differences give ${formatNumber(wrong.value, 6)}`);
      }
    }
  }
  return findings;
}

/** The slopes of the weighted sum of the outputs along some elements of an input, in float64 if a kernel takes it. */
async function slopesOf(forward: Subject, call: Case, index: number, weights: readonly (Float64Array | undefined)[]) {
  const widened = call.inputs.map((x) => (isFloat(x) ? valuesOf(numbersOf(x), 'float64', x.shape) : x));
  const precise = await referenceFor(forward, { ...call, inputs: widened });
  const inputs = precise ? widened : call.inputs;
  const { runner, outputs: centre } = precise ?? (await referenceFor(forward, call))!;
  const { step, tolerance } = PRECISIONS[precise && centre[0]?.dtype === 'float64' ? 'float64' : 'float32'];
  const input = inputs[index] as Values;
  const numbers = numbersOf(input);

  async function slope(position: number, direction: number): Promise<number> {
    const from = numbers[position]!;
    const to = from + direction * step * Math.max(1, Math.abs(from) / 4);
    const moved = valuesOf(numbers.with(position, to), input.dtype, input.shape);
    const outcome = await runTrial(forward, runner, { ...call, inputs: inputs.with(index, moved) });
    if ('thrown' in outcome) return NaN;
    let rise = 0;
    weights.forEach((weight, k) =>
      weight?.forEach((w, i) => (rise += w * (Number(outcome.outputs[k]!.data[i]) - Number(centre[k]!.data[i])))),
    );
    return rise / (Number(moved.data[position]) - from);
  }

  // The ends are where an index is most often off by one.
  const random = randomFor('probes', index);
  const positions = new Set(numbers.length > MOST_PROBES ? [0, numbers.length - 1] : numbers.keys());
  while (positions.size < Math.min(MOST_PROBES, numbers.length)) positions.add(Math.floor(random() * numbers.length));
  const slopes: Slope[] = [];
  for (const position of positions) {
    const [right, left] = await Promise.all([slope(position, 1), slope(position, -1)]);
    const value = (right + left) / 2;
    if (Number.isFinite(value)) slopes.push({ position, value, doubt: Math.abs(right - left) / 2 });
  }
  return { slopes, tolerance };
}
