// Rows that fit a workgroup's memory, several to a workgroup, by a merge sort of keys with their columns. Each thread
// owns a few neighbouring places of a row. In each round it finds, by one binary search, where the merge of two runs
// stands when it reaches those places, and merges on from there.
import { times } from '@opyard/gpu';
import type { Keys } from './keys.js';

const ITEMS = 8;
/** The longest row for a workgroup. With 256 threads, keys of two words fill the 16 KiB that every adapter has. */
export const longestShort = (threads: number): number => threads * ITEMS;

/** How many rows of a length one workgroup sorts. */
export const rowsPerWorkgroup = (length: number, threads: number): number =>
  Math.floor(threads / Math.ceil(length / ITEMS));

const EACH_ITEM = `for (var k = 0u; k < ${ITEMS}; k++)`;

/** Odd-even transposition: it only ever swaps neighbours, so it is stable. */
const SORT_OWN = /* wgsl */ `
  for (var round = 0u; round < ${ITEMS / 2}; round++) {
    ${times(ITEMS - 1, (n) => {
      const k = (2 * n) % (ITEMS - 1);
      return `order(&key, &column, ${k}, ${k + 1});`;
    })}
  }`;

/** The shader that sorts short rows. */
export const shortRowsShader = ({ type, wgsl }: Keys, argSort: boolean, threads: number): string => /* wgsl */ `
${wgsl}
alias Keys = array<${type}, ${ITEMS}>;
alias Columns = array<u32, ${ITEMS}>;
// Keys and columns take turns in here.
var<workgroup> cells: array<${type}, ${longestShort(threads)}>;

// Threads that are ${ITEMS} cells apart would share banks. Those past the last row read what they like.
fn cell(i: u32) -> u32 { return (i ^ ((i >> 5) & 31)) & ${longestShort(threads) - 1}; }
fn columnAt(i: u32) -> u32 { return cells[cell(i)]${type === 'u32' ? '' : '.x'}; }

fn order(key: ptr<function, Keys>, column: ptr<function, Columns>, a: u32, b: u32) {
  let swap = less((*key)[b], (*key)[a]);
  let lowKey = select((*key)[a], (*key)[b], swap);
  let lowColumn = select((*column)[a], (*column)[b], swap);
  (*key)[b] = select((*key)[b], (*key)[a], swap);
  (*column)[b] = select((*column)[b], (*column)[a], swap);
  (*key)[a] = lowKey;
  (*column)[a] = lowColumn;
}

// How many of the first 'merged' keys of a merge are from the left run.
fn fromLeft(left: u32, right: u32, end: u32, merged: u32) -> u32 {
  var low = merged - min(merged, end - right);
  var high = min(merged, right - left);
  while (low < high) {
    let middle = (low + high) >> 1;
    let passed = less(cells[cell(right + merged - 1 - middle)], cells[cell(left + middle)]);
    low = select(middle + 1, low, passed);
    high = select(high, middle, passed);
  }
  return low;
}

@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let workgroup = group_number(id);
  if (workgroup >= uniforms.workgroups) { return; }
  let first = workgroup * uniforms.share;
  let count = min(uniforms.share, uniforms.size - first);
  // A row is padded to whole threads with the greatest key, which stays behind any equal one.
  let padded = (uniforms.length + ${ITEMS - 1}) & ~${ITEMS - 1}u;
  let own = thread * ${ITEMS};
  let row = own / padded;
  let place = own - row * padded;

  var key: Keys;
  var column: Columns;
  ${EACH_ITEM} {
    column[k] = place + k;
    let bits = x[first + min(row * uniforms.length + place + k, count - 1)];
    key[k] = select(${type}(0xffffffff), keyOf(bits), place + k < uniforms.length);
  }
  ${SORT_OWN}

  for (var width = ${ITEMS}u; width < padded; width *= 2) {
    ${EACH_ITEM} { cells[cell(own + k)] = key[k]; }
    workgroupBarrier();
    let merged = place & (2 * width - 1);
    let left = own - merged;
    let right = min(left + width, (row + 1) * padded);
    let end = min(right + width, (row + 1) * padded);
    let taken = fromLeft(left, right, end, merged);
    var a = left + taken;
    var b = right + merged - taken;
    var keyA = cells[cell(a)];
    var keyB = cells[cell(b)];
    var source: Columns;
    ${EACH_ITEM} {
      let takeB = (b < end) & ((a >= right) | less(keyB, keyA));
      key[k] = select(keyA, keyB, takeB);
      source[k] = select(a, b, takeB);
      let next = cells[cell(source[k] + 1)];
      keyA = select(next, keyA, takeB);
      keyB = select(keyB, next, takeB);
      a += u32(!takeB);
      b += u32(takeB);
    }
    workgroupBarrier();
    ${EACH_ITEM} { cells[cell(own + k)] = ${type}(column[k]); }
    workgroupBarrier();
    ${EACH_ITEM} { column[k] = columnAt(source[k]); }
    workgroupBarrier();
  }

  // Once more through the cells, so that neighbouring threads write neighbouring elements.
  ${EACH_ITEM} { cells[cell(own + k)] = ${type}(column[k]); }
  workgroupBarrier();
  ${EACH_ITEM} {
    let item = min(thread + k * ${threads}, count - 1);
    let itemRow = item / uniforms.length;
    let source = columnAt(item + itemRow * (padded - uniforms.length));
    let result = ${argSort ? 'vec2u(source, 0)' : 'x[first + itemRow * uniforms.length + source]'};
    if (thread + k * ${threads} < count) { y[first + item] = result; }
  }
}`;
