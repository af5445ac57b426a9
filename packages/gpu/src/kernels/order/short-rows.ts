// Rows that fit a workgroup's memory, several to a workgroup, by a merge sort. An element never leaves its thread:
// each round finds its new place by a binary search in the run that its own is merged with, and only keys are shared.
import type { Keys } from './keys.js';

const THREADS = 256;
const ITEMS = 8;
/** Keys of two words fill the 16 KiB of workgroup memory that every adapter has. */
export const MAX_SHORT = THREADS * ITEMS;

const EACH_ITEM = `for (var k = 0u; k < ${ITEMS}; k++)`;

/** The shader that sorts short rows. */
export const shortRowsShader = ({ type, wgsl }: Keys, argSort: boolean): string => /* wgsl */ `
${wgsl}
var<workgroup> keys: array<${type}, ${MAX_SHORT}>;

// A binary search probes at multiples of powers of two, which would all lie in one bank.
fn cell(i: u32) -> u32 { return i ^ ((i >> 5) & 31); }

// How many of the other run's keys go before this one, given that 'found' do and fewer than '2 * step' more.
fn probe(key: ${type}, row: u32, place: u32, width: u32, found: u32, step: u32) -> u32 {
  let at = ((place & ~(width - 1)) ^ width) + found + step - 1;
  let other = keys[cell((row + at) & ${MAX_SHORT - 1})];
  let goesBefore = select(less(other, key), !less(key, other), (place & width) != 0);
  return select(found, found + step, goesBefore & (found < width) & (at < uniforms.length));
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let workgroup = id.y * uniforms.gridWidth + id.x;
  if (workgroup >= uniforms.workgroups) { return; }
  let first = workgroup * uniforms.share;
  let count = min(uniforms.share, uniforms.size - first);
  var key: array<${type}, ${ITEMS}>;
  // Where an item's row starts among the keys, and the item's place in that row.
  var row: array<u32, ${ITEMS}>;
  var place: array<u32, ${ITEMS}>;
  ${EACH_ITEM} {
    let item = thread + k * ${THREADS};
    key[k] = keyOf(x[first + min(item, count - 1)]);
    place[k] = item % uniforms.length;
    row[k] = item - place[k];
  }
  for (var width = 1u; width < uniforms.length; width *= 2) {
    ${EACH_ITEM} {
      if (row[k] < count) { keys[cell(row[k] + place[k])] = key[k]; }
    }
    workgroupBarrier();
    var found = array<u32, ${ITEMS}>();
    for (var step = width; step > 0; step >>= 1) {
      ${EACH_ITEM} { found[k] = probe(key[k], row[k], place[k], width, found[k], step); }
    }
    ${EACH_ITEM} { place[k] = (place[k] & ~width) + found[k]; }
    workgroupBarrier();
  }
  ${EACH_ITEM} {
    let item = thread + k * ${THREADS};
    if (item < count) { y[first + row[k] + place[k]] = ${argSort ? 'vec2u(item - row[k], 0)' : 'x[first + item]'}; }
  }
}`;
