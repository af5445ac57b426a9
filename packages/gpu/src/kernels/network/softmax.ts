// Softmax and the cross-entropy in one dispatch. Some threads share a row and pass over it three times, of which only
// the first reaches memory: the portable kernels read it from memory each time.
import { normalizeAxis, type BufferArg } from '@opyard/core';
import { BAD_LABEL } from '@opyard/ops/network/cross-entropy';
import { Softmax, SoftmaxCrossEntropy, SoftmaxCrossEntropyGrad } from '@opyard/ops/network/index';
import { gridOf } from '../../commands/command.js';
import { wordUniforms } from '../launch.js';
import { layerKernel, type Run } from './layer-kernel.js';

const THREADS = 256;
/** About how many elements a thread takes, until a row has a whole workgroup. */
const SHARE = 8;
/** A longer row is better spread over several workgroups, as Reduce does. */
const LONGEST = 2 ** 17;

const EACH = 'for (var k = lane; k < length; k += uniforms.lanes)';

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

/** `finish` knows its row's `top`, and the `sum` of `grown(x - top)`. */
const shader = (finish: string) => /* wgsl */ `
var<workgroup> partials: array<f32, ${THREADS}>;
${amongRow('row_max', 'max(a, b)')}
${amongRow('row_sum', 'a + b')}

// WGSL promises nothing of exp and log at NaN or an infinity.
fn is_nan(value: f32) -> bool { return (bitcast<u32>(value) & 0x7fffffffu) > 0x7f800000u; }
fn grown(value: f32) -> f32 { return select(select(exp(value), 0.0, value < -104.0), value, is_nan(value)); }

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let lane = thread & (uniforms.lanes - 1);
  let row = (id.y * uniforms.grid_width + id.x) * uniforms.group_rows + thread / uniforms.lanes;
  // Threads past the last row must still meet the barriers.
  let length = select(0, uniforms.length, row < uniforms.rows);
  let first = min(row, uniforms.rows - 1) * uniforms.length;
  var top = x[first];
  ${EACH} { top = max(top, x[first + k]); }
  top = row_max(top, thread, lane);
  var sum = 0.0;
  ${EACH} { sum += grown(x[first + k] - top); }
  sum = row_sum(sum, thread, lane);
  if (length == 0) { return; }
  ${finish}
}`;

const LABEL = `let label = u32(labels[row]);
  if (label >= length) { fail(0); return; }`;

const SOFTMAX = shader(`${EACH} { y[first + k] = grown(x[first + k] - top) / sum; }`);

const LOSS = shader(`${LABEL}
  if (lane == 0) { y[row] = select(log(sum), sum, is_nan(sum)) + (top - x[first + label]); }`);

const LOSS_GRADIENT = shader(`${LABEL}
  ${EACH} { dx[first + k] = dy[row] * (grown(x[first + k] - top) / sum - f32(k == label)); }`);

const short = ({ shape }: BufferArg) => shape.at(-1)! <= LONGEST || 'the rows are too long';

function planRows(wgsl: string, names: readonly string[], { shape, size }: BufferArg): Run {
  const length = shape.at(-1)!;
  const lanes = Math.min(THREADS, 2 ** Math.max(0, Math.ceil(Math.log2(length / SHARE))));
  const [rows, groupRows] = [size / length, THREADS / lanes];
  const workgroups = gridOf(Math.ceil(rows / groupRows));
  const fixed = {
    wgsl,
    workgroups,
    uniforms: wordUniforms({ length, lanes, rows, group_rows: groupRows, grid_width: workgroups[0] }),
    ...(names.includes('labels') && { checks: [BAD_LABEL] }),
  };
  return ({ dispatch }, args) =>
    dispatch({ ...fixed, buffers: Object.fromEntries(names.map((name, i) => [name, args[i]!])) });
}

/** Softmax, the cross-entropy and its gradient, along the last axis. */
export const softmaxKernels = [
  layerKernel(
    Softmax,
    ([x], { axis }) =>
      normalizeAxis(axis, x!.shape.length) === x!.shape.length - 1 ? short(x!) : 'it needs the last axis',
    ([x]) => planRows(SOFTMAX, ['x', 'y'], x!),
  ),
  layerKernel(
    SoftmaxCrossEntropy,
    ([x]) => short(x!),
    ([x]) => planRows(LOSS, ['x', 'labels', 'y'], x!),
  ),
  layerKernel(
    SoftmaxCrossEntropyGrad,
    ([, x]) => short(x!),
    ([, x]) => planRows(LOSS_GRADIENT, ['dy', 'x', 'labels', 'dx'], x!),
  ),
];
