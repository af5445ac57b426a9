import { gridOf } from '@opyard/gpu';
import { countingKernels } from '../counting.js';

const GROUP = 256;
/** A workgroup counts enough elements to pay for adding its bins to the result. */
const PER_THREAD = 64;
/** What fits in the workgroup memory that every adapter has. Bins past these are counted in the result itself. */
const LOCAL_BINS = 4096;

// Counts are int64, but a tensor has fewer than 2^32 elements, so only their low words change.
const COUNT = /* wgsl */ `
var<workgroup> local: array<atomic<u32>, ${LOCAL_BINS}>;

fn record(bin: u32, times: u32) {
  if (bin >= uniforms.bins) { return; }
  if (bin < ${LOCAL_BINS}) { atomicAdd(&local[bin], times); } else { atomicAdd(&counts[2 * bin], times); }
}

@compute @workgroup_size(${GROUP})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lane: u32) {
  let first = (group.y * grid.x + group.x) * ${GROUP * PER_THREAD} + lane;
  // Repeats are added at once, since in a flat image all threads would otherwise wait for one bin.
  var bin = uniforms.bins;
  var repeats = 0u;
  for (var i = first; i < min(first + ${GROUP * PER_THREAD}, uniforms.size); i += ${GROUP}) {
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
  for (var i = lane; i < min(uniforms.bins, ${LOCAL_BINS}); i += ${GROUP}) {
    let times = atomicLoad(&local[i]);
    if (times > 0) { atomicAdd(&counts[2 * i], times); }
  }
}`;

/** Histogram and OtsuThreshold, counted in each workgroup's own bins. */
export const histogramKernels = countingKernels('gpu', {
  name: 'wgsl-local-bins',
  count(indices, counts, { dispatch, gpu }) {
    const most = 256 * Math.floor(gpu.limits.maxStorageBufferBindingSize / 1024);
    for (let start = 0; start < indices.size; start += most) {
      const part = indices.slice([start, Math.min(start + most, indices.size)]);
      dispatch({
        wgsl: COUNT,
        buffers: { indices: part, counts },
        types: { counts: 'atomic<u32>' },
        readOnly: ['indices'],
        uniforms: { size: { u32: part.size }, bins: { u32: counts.size } },
        workgroups: gridOf(Math.ceil(part.size / (GROUP * PER_THREAD))),
      });
    }
  },
});
