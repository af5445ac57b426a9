import { BoundedCache } from '@opyard/core';
import { countingKernels } from '../counting.js';

/** A load and an atomic addition. */
const ELEMENT_WORK = 64;
/** A workgroup counts enough elements to pay for adding its bins to the result. */
const PER_THREAD = 64;
/** What fits in the workgroup memory that every adapter has. Bins past these are counted in the result itself. */
const LOCAL_BINS = 4096;

// Counts are int64, but a tensor has fewer than 2^32 elements, so only their low words change.
const shaderOf = (threads: number) => /* wgsl */ `
var<workgroup> local: array<atomic<u32>, ${LOCAL_BINS}>;

fn record(bin: u32, times: u32) {
  if (bin >= uniforms.bins) { return; }
  if (bin < ${LOCAL_BINS}) { atomicAdd(&local[bin], times); } else { atomicAdd(&counts[2 * bin], times); }
}

@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let first = group_number(group) * ${threads * PER_THREAD} + lane;
  // Repeats are added at once, since in a flat image all threads would otherwise wait for one bin.
  var bin = uniforms.bins;
  var repeats = 0u;
  for (var i = first; i < min(first + ${threads * PER_THREAD}, uniforms.size); i += ${threads}) {
    let next = u32(indices[i]);
    if (next != bin) {
      record(bin, repeats);
      bin = next;
      repeats = 0;
    }
    repeats++;
  }
  record(bin, repeats);
  workgroupBarrier();
  for (var i = lane; i < min(uniforms.bins, ${LOCAL_BINS}); i += ${threads}) {
    let times = atomicLoad(&local[i]);
    if (times > 0) { atomicAdd(&counts[2 * i], times); }
  }
}`;

const shaders = new BoundedCache<number, string>(2);

/** Histogram and OtsuThreshold, counted in each workgroup's own bins. */
export const histogramKernels = countingKernels('gpu', {
  name: 'wgsl-local-bins',
  count(indices, counts, { dispatch, gpu }) {
    const { groupSize: threads, limits } = gpu;
    // A power of two, so that no part lies across two buffers of a large temporary.
    const most = 2 ** Math.floor(Math.log2(limits.maxStorageBufferBindingSize / 4));
    for (let start = 0; start < indices.size; start += most) {
      const part = indices.slice([start, Math.min(start + most, indices.size)]);
      dispatch({
        wgsl: shaders.get(threads, () => shaderOf(threads)),
        buffers: { indices: part, counts },
        types: { counts: 'atomic<u32>' },
        readOnly: ['indices'],
        uniforms: { size: { u32: part.size }, bins: { u32: counts.size } },
        workgroups: { count: Math.ceil(part.size / (threads * PER_THREAD)), work: part.size * ELEMENT_WORK },
      });
    }
  },
});
