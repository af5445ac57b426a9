// The cases that all others are made from.
import { formatSpec, isScalar, sameShape, type Example, type Shape, gradientsOf, wiringOf } from '@opyard/core';
import { differences, formatDifference, toleranceFor } from './comparison.js';
import type { Finding } from './findings.js';
import { gradientCall } from './gradient-call.js';
import { Subject, type Runner } from './subject.js';
import { referenceFor, type Outcome } from './trial.js';
import { parseSparse, parseTensor, valuesFrom, type Case, type Values } from './values.js';

/** An example's call, and the outputs that it promises. */
export interface Promised extends Case {
  readonly expected: readonly Values[];
}

/** Examples are written with a handful of digits. */
const EXAMPLE_TOLERANCE = 1e-4;

/** Reads an example. It throws if the Function refuses it, or gives other shapes or dtypes than it promises. */
export async function parseExample(subject: Subject, example: Example<unknown>): Promise<Promised> {
  const { rt, fn } = subject;
  const inputs = await Promise.all(
    example.inputs.map(async (x) =>
      x === null || isScalar(x) ? x : 'format' in x ? parseSparse(rt, x) : parseTensor(rt, x),
    ),
  );
  const config = (example.config ?? {}) as object;
  const specs = rt.infer(fn, inputs, config);
  const expected = (example.outputs ?? []).map(async (written, k) => {
    const spec = specs[k];
    const values = await parseTensor(rt, written, spec?.dtype);
    if (spec?.dtype === values.dtype && sameShape(spec.shape, values.shape)) return values;
    throw new Error(`Its output ${k} is ${formatSpec(values)}, but infer gives ${spec ? formatSpec(spec) : 'none'}.`);
  });
  return { inputs, config, expected: await Promise.all(expected) };
}

/** The kernels that do not give what an example promises. */
export function judgeExample(
  subject: Subject,
  { expected }: Promised,
  plain: ReadonlyMap<Runner, Outcome>,
  tolerance = 0,
): Finding[] {
  return [...plain].flatMap(([runner, outcome]) =>
    expected.flatMap((wanted, k): Finding[] => {
      const actual = 'outputs' in outcome && outcome.outputs[k];
      if (!actual) return [];
      const loosest = Math.max(tolerance, EXAMPLE_TOLERANCE, toleranceFor([actual.dtype]));
      const positions = differences(actual, wanted, { tolerance: loosest, floor: 0.01 });
      if (positions.length === 0) return [];
      const { got, wanted: value, count } = formatDifference(subject.nameOf('outputs', k), actual, wanted, positions);
      return [{ runner, check: 'example', detail: `gives ${got}, but the example says ${value} ${count}` }];
    }),
  );
}

const GUESSED_SHAPES: readonly Shape[] = [[2, 3], [3, 3], [3], [2, 3, 4], [2, 3, 4, 5]];

/** The Functions whose gradient the subject is. A built-in's gradient is not a plug-in's Function that took its name. */
export function originsOf({ rt, fn }: Subject): string[] {
  return rt.functions().filter((name) => {
    const forward = rt.dispatcher.function(name);
    return gradientsOf(forward).includes(fn.name) && rt.dispatcher.registry.gradient(forward, fn.name) === fn;
  });
}

/** Cases for a Function with no example: a gradient's come from its forward Function, and others are guessed. */
export async function standInCases(subject: Subject): Promise<Case[]> {
  const { rt, fn, devices } = subject;
  const [origin] = originsOf(subject);
  const derived: Case[] = [];
  if (origin !== undefined && origin !== fn.name) {
    using forward = new Subject(rt, origin, devices);
    const wiring = wiringOf(forward.fn, fn);
    for (const example of forward.fn.examples ?? []) {
      const call = await parseExample(forward, example).catch(() => undefined);
      const reference = call && (await referenceFor(forward, call));
      if (reference && typeof wiring !== 'string')
        derived.push(gradientCall(forward, fn, wiring, call, reference.outputs));
    }
  }
  const dtype = fn.dtypes && !fn.dtypes.includes('float32') ? fn.dtypes[0]! : 'float32';
  const guessed = GUESSED_SHAPES.map((shape) => ({
    inputs: fn.inputs.map((_, k) => valuesFrom({ dtype, shape }, (i) => 1 + ((3 * i + k) % 7))),
    config: {},
  }));
  const holds = (call: Case) => subject.outputsOf(call);
  return derived.some(holds) ? derived.filter(holds) : guessed.filter(holds).slice(0, 1);
}
