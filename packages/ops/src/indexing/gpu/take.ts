import { bytesOf, kernel, sizeOf } from '@opyard/core';
import { fitsBindings, wordUniforms } from '@opyard/gpu';
import { HANDLES_ALL } from '../../function-group.js';
import { around } from '../indices.js';
import { Take, gather } from '../take.js';
import { positionsOf } from './positions.js';

/** Two divisions, and 16 bytes each way. */
const VECTOR_WORK = 192;

const shaderOf = (threads: number) => /* wgsl */ `
@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let vector = group_number(id) * ${threads} + thread;
  if (vector >= uniforms.vectors) { return; }
  let row = vector / uniforms.width;
  let outer = row / uniforms.count;
  let source = outer * uniforms.length + u32(positions[row - outer * uniforms.count]);
  y[vector] = x[source * uniforms.width + vector - row * uniforms.width];
}`;

/** Take of any layout, on the primitives but for its positions. */
export const takeAny = kernel(Take, 'gpu', {
  name: 'gather',
  handles: HANDLES_ALL,
  calc(inputs, outputs, context) {
    const [x, { axis }] = [inputs.at(0).tensor, context.config];
    gather(x, positionsOf(context, inputs.at(1), around(x.shape, axis)[1], 'int32'), outputs.at(0), axis, context.calc);
  },
});

/** Take where all that lies after the axis is whole vectors, as in an embedding. The dtype makes no difference. */
export const take = kernel(Take, 'gpu', {
  name: 'rows',
  handles: { wholeOutput: true },
  accepts([{ layout, shape, dtype, size }], { axis }, { outputs: [y], gpu }) {
    if (!layout.contiguous) return 'x is strided, and may be far larger than the result';
    const bytes = bytesOf(dtype);
    if ((around(shape, axis)[2] * bytes) % 16 !== 0) return 'its rows are not multiples of 16 bytes';
    if (sizeOf(y!.shape) === 0) return 'there is nothing to take';
    return fitsBindings(gpu, size * bytes, sizeOf(y!.shape) * bytes);
  },
  plan(inputs, outputs, { config, gpu }) {
    const [x, y] = [inputs.at(0), outputs.at(0)];
    const [, length, inner] = around(x.shape, config.axis);
    const bytes = bytesOf(x.dtype);
    const [vectors, width] = [(y.size * bytes) / 16, (inner * bytes) / 16];
    const workgroups = { count: Math.ceil(vectors / gpu.groupSize), work: vectors * VECTOR_WORK };
    const sizes = { vectors, width, length, count: inputs.at(1).size };
    const types = { x: 'vec4u', y: 'vec4u' };
    return {
      length,
      launch: {
        wgsl: shaderOf(gpu.groupSize),
        types,
        readOnly: ['positions'],
        uniforms: wordUniforms(sizes),
        workgroups,
      },
    };
  },
  calc(inputs, outputs, context) {
    const { plan, dispatch } = context;
    const positions = positionsOf(context, inputs.at(1), plan.length, 'int32');
    dispatch({ ...plan.launch, buffers: { x: inputs.at(0), positions, y: outputs.at(0) } });
  },
});
