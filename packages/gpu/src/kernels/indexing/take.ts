import { bytesOf, kernel } from '@opyard/core';
import { around, positionsOf } from '@opyard/ops/indexing/indices';
import { Take } from '@opyard/ops/indexing/take';
import { gridOf } from '../../commands/command.js';
import { wordUniforms } from '../products/launch.js';

const THREADS = 256;

const TAKE = /* wgsl */ `
@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let vector = (id.y * uniforms.gridWidth + id.x) * ${THREADS} + thread;
  if (vector >= uniforms.vectors) { return; }
  let row = vector / uniforms.width;
  let outer = row / uniforms.count;
  let source = outer * uniforms.length + u32(positions[row - outer * uniforms.count]);
  y[vector] = x[source * uniforms.width + vector - row * uniforms.width];
}`;

/** Take where all that lies after the axis is whole vectors, as in an embedding. The dtype makes no difference. */
export const take = kernel(Take, 'gpu', {
  name: 'rows',
  handles: { wholeOutput: true },
  accepts([{ layout, shape, dtype }], { axis }) {
    if (!layout.contiguous) return 'x is strided, and may be far larger than the result';
    return (around(shape, axis)[2] * bytesOf(dtype)) % 16 === 0 || 'its rows are not multiples of 16 bytes';
  },
  calc(inputs, outputs, { config, call, calc, dispatch, gpu }) {
    const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
    const [, length, inner] = around(x.shape, config.axis);
    const bytes = bytesOf(x.dtype);
    // The primitives reach past the limit of one binding.
    if (y.size === 0 || Math.max(x.size, y.size) * bytes > gpu.limits.maxStorageBufferBindingSize) {
      return calc('Copy', call('Take', inputs, config, { kernel: 'portable' }), outputs);
    }
    const positions = positionsOf(call, inputs.at(1), length, 'int32');
    const [vectors, width] = [(y.size * bytes) / 16, (inner * bytes) / 16];
    const grid = gridOf(Math.ceil(vectors / THREADS));
    dispatch({
      wgsl: TAKE,
      buffers: { x, positions, y },
      types: { x: 'vec4u', y: 'vec4u' },
      readOnly: ['positions'],
      uniforms: wordUniforms({ vectors, width, length, count: positions.size, gridWidth: grid[0] }),
      workgroups: grid,
    });
  },
});
