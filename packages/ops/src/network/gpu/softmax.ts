// Softmax and the cross-entropy in one dispatch. Some threads share a row and keep it in their registers. Unlike
// the portable kernels, these check a label in that same dispatch, and can name it.
import { normalizeAxis, type BufferArg } from '@opyard/core';
import { times, wordUniforms, type GpuTraits } from '@opyard/gpu';
import { labelsFor } from '../cross-entropy.js';
import { Softmax, SoftmaxCrossEntropy, SoftmaxCrossEntropyGrad } from '../functions.js';
import { layerKernel, type Run } from './layer-kernel.js';

/** An element is loaded up to three times, and stored. */
const ELEMENT_WORK = 96;
/** How many elements a thread keeps. What a whole workgroup cannot keep of a row, it reads again from the cache. */
const SHARE = 8;
/** A longer row is better spread over several workgroups, as Reduce does. */
const LONGEST = 2 ** 17;

/** On longer rows than these, Softmax's portable kernel is as fast or faster. */
const LONGEST_SOFTMAX = 1024;

const REST = `for (var k = lane + ${SHARE}u * uniforms.lanes; k < length; k += uniforms.lanes)`;

/** A statement for each of a thread's elements `k`, given the exponential of that element less the row's top. */
const eachExp = (statement: (value: string) => string) => /* wgsl */ `
  ${times(SHARE, (i) => `{ let k = lane + ${i}u * uniforms.lanes; if (k < length) { ${statement(`kept${i}`)} } }`)}
  ${REST} { ${statement('exp_of(x[first + k] - top)')} }`;

/** Combines `value` among the threads of a row, and gives them all the result. */
const amongRow = (name: string, combined: string) => /* wgsl */ `
fn ${name}(value: f32, thread: u32, lane: u32) -> f32 {
  partials[thread] = value;
  workgroupBarrier();
  for (var half = uniforms.lanes / 2; half > 0; half /= 2) {
    if (lane < half) {
      let a = partials[thread];
      let b = partials[thread + half];
      partials[thread] = ${combined};
    }
    workgroupBarrier();
  }
  let result = partials[thread - lane];
  workgroupBarrier();
  return result;
}`;

/** `finish` knows its row's `top`, and the `sum` of `exp_of(x - top)`. */
const shader = (finish: string) => (threads: number) => /* wgsl */ `
var<workgroup> partials: array<f32, ${threads}>;
${amongRow('row_max', 'max(a, b)')}
${amongRow('row_sum', 'a + b')}

// WGSL promises nothing of exp and log at NaN or an infinity.
fn is_nan(value: f32) -> bool { return (bitcast<u32>(value) & 0x7fffffffu) > 0x7f800000u; }
fn exp_of(value: f32) -> f32 { return select(select(exp(value), 0.0, value < -104.0), value, is_nan(value)); }

@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let lane = thread & (uniforms.lanes - 1);
  let row = group_number(id) * uniforms.group_rows + thread / uniforms.lanes;
  // Threads past the last row must still meet the barriers.
  let length = select(0, uniforms.length, row < uniforms.rows);
  let first = min(row, uniforms.rows - 1) * uniforms.length;
  ${times(SHARE, (i) => `var kept${i} = x[first + min(lane + ${i}u * uniforms.lanes, uniforms.length - 1)];`)}
  var top = kept0;
  ${times(SHARE - 1, (i) => `top = max(top, kept${i + 1});`)}
  ${REST} { top = max(top, x[first + k]); }
  top = row_max(top, thread, lane);
  ${times(SHARE, (i) => `kept${i} = exp_of(kept${i} - top);`)}
  var sum = 0.0;
  ${eachExp((value) => `sum += ${value};`)}
  sum = row_sum(sum, thread, lane);
  if (length == 0) { return; }
  ${finish}
}`;

const LABEL = `let label = u32(labels[row]);
  if (label >= length) { fail_with(0, vec2u(label, 0)); return; }`;

const SOFTMAX = shader(eachExp((value) => `y[first + k] = ${value} / sum;`));

const LOSS = shader(`${LABEL}
  if (lane == 0) { y[row] = select(log(sum), sum, is_nan(sum)) + (top - x[first + label]); }`);

const LOSS_GRADIENT = shader(`${LABEL}
  ${eachExp((value) => `dx[first + k] = dy[row] * (${value} / sum - f32(k == label));`)}`);

const short = ({ shape }: BufferArg) => shape.at(-1)! <= LONGEST || 'the rows are too long';

function planRows(
  shaderFor: (threads: number) => string,
  names: readonly string[],
  { shape, size }: BufferArg,
  { groupSize: threads }: GpuTraits,
): Run {
  const length = shape.at(-1)!;
  const lanes = Math.min(threads, 2 ** Math.max(0, Math.ceil(Math.log2(length / SHARE))));
  const [rows, groupRows] = [size / length, threads / lanes];
  const workgroups = { count: Math.ceil(rows / groupRows), work: size * ELEMENT_WORK };
  const fixed = {
    wgsl: shaderFor(threads),
    workgroups,
    uniforms: wordUniforms({ length, lanes, rows, group_rows: groupRows }),
    ...(names.includes('labels') && { checks: [(bits: bigint) => labelsFor(length).refuse(BigInt.asIntN(32, bits))] }),
  };
  return ({ dispatch }, args) =>
    dispatch({ ...fixed, buffers: Object.fromEntries(names.map((name, i) => [name, args[i]!])) });
}

/** Softmax, the cross-entropy and its gradient, along the last axis. */
export const softmaxKernels = [
  layerKernel(
    Softmax,
    ([x], { axis }) => {
      const isLast = normalizeAxis(axis, x!.shape.length) === x!.shape.length - 1;
      return (isLast && x!.shape.at(-1)! <= LONGEST_SOFTMAX) || 'it needs a short last axis';
    },
    ([x], _, gpu) => planRows(SOFTMAX, ['x', 'y'], x!, gpu),
  ),
  layerKernel(
    SoftmaxCrossEntropy,
    ([x]) => short(x!),
    ([x], _, gpu) => planRows(LOSS, ['x', 'labels', 'y'], x!, gpu),
  ),
  layerKernel(
    SoftmaxCrossEntropyGrad,
    ([, x]) => short(x!),
    ([, x], _, gpu) => planRows(LOSS_GRADIENT, ['dy', 'x', 'labels', 'dx'], x!, gpu),
  ),
];
