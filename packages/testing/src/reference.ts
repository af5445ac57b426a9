// The author's own plain function, which every kernel is held to.
import {
  parseConfig,
  partsOf,
  sizeOf,
  type DType,
  type TensorSpec,
  decodeArray,
  encodeArray,
  formatSpec,
  isInteger,
  isScalar,
  messageOf,
} from '@opyard/core';
import type { Findings } from './findings.js';
import type { Subject } from './subject.js';
import { hasCode } from './trial.js';
import { formatCase, isValues, valuesOf, type Case, type Input, type Sparse, type Values } from './values.js';

/** An input as a reference gets it. `data` is flat and row-major, with complex parts interleaved. */
export interface PlainTensor {
  /** Numbers, but bigints for int64 and uint64. */
  readonly data: number[];
  readonly shape: number[];
  readonly dtype: DType;
}

/** The first are listed, so that `[x, w]` takes them under any compiler options. One that was left out is undefined. */
type PlainTensors = [PlainTensor, PlainTensor, PlainTensor, PlainTensor, ...PlainTensor[]];

type Flat = ArrayLike<number | bigint | boolean>;

/** From the inputs and the parsed config to one flat array for each output. */
export type ReferenceFunction<Config = object> = {
  // As a method, it may declare its parameters more exactly.
  compute(inputs: PlainTensors, config: Config): readonly Flat[] | Promise<readonly Flat[]>;
}['compute'];

/** The outputs that a case should have, if they are known. */
export type Oracle = (call: Case) => Promise<readonly Values[] | undefined>;

async function denseOf({ rt }: Subject, matrix: Sparse): Promise<Values> {
  const { shape, dtype } = matrix;
  const { format, indptr, indices } = matrix.options();
  using given = rt.sparse({ ...matrix.options(), device: rt.devices[0]!.type });
  const [items, parts] = [(await given.values.read()) as Float64Array, partsOf(dtype)];
  const { data } = valuesOf(new Float64Array(sizeOf(shape) * parts), dtype, shape) as { data: Float64Array };
  const [starts, places] = [indptr, indices].map((each) => Array.from(each as ArrayLike<number>, Number)) as [
    number[],
    number[],
  ];
  for (let line = 0; line + 1 < starts.length; line++) {
    for (let k = starts[line]!; k < starts[line + 1]!; k++) {
      const at = format === 'csr' ? line * shape[1]! + places[k]! : places[k]! * shape[1]! + line;
      for (let part = 0; part < parts; part++) data[at * parts + part]! += items[k * parts + part]!;
    }
  }
  return { shape, dtype, data };
}

/** In a plain array, whose `map` does not round or wrap as a typed array's would. */
async function plainOf(subject: Subject, input: Input): Promise<(TensorSpec & { data: unknown[] }) | undefined> {
  if (input === null) return undefined;
  if (typeof input === 'boolean') return { data: [Number(input)], shape: [], dtype: 'bool' };
  if (isScalar(input)) return { data: [input], shape: [], dtype: typeof input === 'bigint' ? 'int64' : 'float64' };
  const { data, shape, dtype } = isValues(input) ? input : await denseOf(subject, input);
  return { data: Array.from<unknown>(data), shape: [...shape], dtype };
}

/** Floats are rounded to the dtype, and whole numbers wrap. */
function stored(flat: Flat, { shape, dtype }: TensorSpec): Values {
  const items = Array.from(flat);
  if (!isInteger(dtype) || !items.every((item) => Number.isFinite(Number(item))))
    return valuesOf(Float64Array.from(items, Number), dtype, shape);
  const whole = BigInt64Array.from(items, (item) => BigInt(typeof item === 'number' ? Math.trunc(item) : item));
  return { shape, dtype, data: decodeArray(encodeArray(whole, dtype), dtype) };
}

function outputsOf(subject: Subject, result: readonly Flat[], specs: readonly TensorSpec[]): Values[] {
  if (!Array.isArray(result) || result.length !== specs.length || !result.every((flat) => flat?.length >= 0))
    throw new Error(
      `It must give one flat array for each output, as in [${specs.map((_, k) => subject.nameOf('outputs', k)).join(', ')}].`,
    );
  return specs.map((spec, k) => {
    const [flat, count] = [result[k] as Flat, sizeOf(spec.shape) * partsOf(spec.dtype)];
    const output = `${subject.nameOf('outputs', k)}, which is ${formatSpec(spec)}`;
    if (flat.length !== count) throw new Error(`It gives ${flat.length} values, not ${count}, for ${output}.`);
    const odd = Array.from(flat).findIndex((item) => !isScalar(item));
    if (odd >= 0) throw new Error(`Value ${odd} that it gives for ${output}, is no number.`);
    return stored(flat, spec);
  });
}

/** A reference that fails is reported once. It may refuse values as a kernel does, with an OpyardError. */
export function oracleOf(subject: Subject, findings: Findings, reference: ReferenceFunction<never>): Oracle {
  let reported = false;
  return async (call) => {
    try {
      const inputs = await Promise.all(call.inputs.map((input) => plainOf(subject, input)));
      const result = await reference(inputs as never, parseConfig(subject.fn.config, call.config) as never);
      return outputsOf(subject, result, subject.outputsOf(call)!);
    } catch (error) {
      if (hasCode(error, 'OUT_OF_RANGE', 'BAD_ARGUMENT')) return undefined;
      if (!reported)
        findings.fault(`Its reference fails for ${formatCase(subject.fn.name, call)}. ${messageOf(error)}`);
      reported = true;
      return undefined;
    }
  };
}
