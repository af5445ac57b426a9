// A lock-free union-find. The mask is packed into words of 32 pixels of a row, and each run of set bits in a word is a
// node. Nodes are numbered in raster order and only ever point to earlier ones, so a root is its component's first
// run whatever the order of the unions, and numbering the roots in order gives SciPy's labels.
import { kernel } from '@opyard/core';
import { Label, Scan } from '@opyard/ops';
import { asVolume, inDType } from '@opyard/ops/images/image';
import { earlierRows, type EarlierRow } from '@opyard/ops/images/label';
import { perThread, spread } from './threads.js';

const RUNS = /* wgsl */ `
fn starts(pixels: u32) -> u32 { return pixels & ~(pixels << 1); }
/** The node of the run that holds the last set pixel at or before \`bit\`. */
fn node_at(word: u32, pixels: u32, bit: u32) -> u32 {
  return word * uniforms.slots + countOneBits(starts(pixels) << (31 - bit)) - 1;
}`;

/** Each step halves the path. Any ancestor is a right parent, so a race between two such steps does no harm. */
const FIND = /* wgsl */ `
fn root_of(start: u32) -> u32 {
  var node = start;
  var parent = atomicLoad(&parents[node]);
  while (parent != node) {
    let above = atomicLoad(&parents[parent]);
    if (above == parent) { return parent; }
    atomicMin(&parents[node], above);
    node = above;
    parent = atomicLoad(&parents[node]);
  }
  return node;
}`;

const PACK = /* wgsl */ `${RUNS}
/** One bit for each of the four bytes of a word that is not zero. */
fn nibble(index: u32) -> u32 {
  let bytes = mask[min(index, arrayLength(&mask) - 1)];
  return (((((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080) * 0x204081) >> 28;
}
${perThread(`
  let x = (thread % uniforms.across) * 32;
  let first = (thread / uniforms.across) * uniforms.width + x;
  var pixels = nibble(first / 4) >> (first % 4);
  for (var i = 1u; i <= 8; i++) {
    let shift = 4 * i - first % 4;
    if (shift < 32) { pixels |= nibble(first / 4 + i) << shift; }
  }
  pixels = extractBits(pixels, 0, uniforms.width - x);
  words[thread] = pixels;
  for (var run = 0u; run < countOneBits(starts(pixels)); run++) {
    parents[thread * uniforms.slots + run] = thread * uniforms.slots + run;
  }`)}`;

const joinShader = (neighbours: readonly EarlierRow[]) => /* wgsl */ `${RUNS}${FIND}
fn unite(one: u32, other: u32) {
  var a = one;
  var b = other;
  loop {
    a = root_of(a);
    b = root_of(b);
    if (a == b || atomicCompareExchangeWeak(&parents[max(a, b)], max(a, b), min(a, b)).exchanged) { return; }
  }
}
/** Unites the runs of two words, once for each stretch in which \`pixels\` lie across from \`others\`, \`shift\` bits on. */
fn join(word: u32, pixels: u32, other: u32, others: u32, touching: u32, shift: i32) {
  for (var rest = starts(touching); rest != 0; rest &= rest - 1) {
    let bit = firstTrailingBit(rest);
    unite(node_at(word, pixels, bit), node_at(other, others, u32(i32(bit) + shift)));
  }
}
fn join_row(word: u32, pixels: u32, other: u32, wide: bool) {
  let others = words[other];
  join(word, pixels, other, others, pixels & others, 0);
  if (!wide) { return; }
  // A corner counts only where no pixel beside it makes the same link.
  let alone = pixels & ~others;
  let corners = others & ~pixels;
  join(word, pixels, other, others, alone & (corners << 1), -1);
  join(word, pixels, other, others, alone & (corners >> 1), 1);
  let column = word % uniforms.across;
  if (column > 0) { join(word, pixels, other - 1, words[other - 1], alone & (words[other - 1] >> 31), 31); }
  if (column + 1 < uniforms.across) { join(word, pixels, other + 1, words[other + 1], alone & (words[other + 1] << 31), -31); }
}
${perThread(`
  let pixels = words[thread];
  if (pixels == 0) { return; }
  let row = thread / uniforms.across;
  let y = i32(row % uniforms.height);
  if (thread % uniforms.across > 0) { join(thread, pixels, thread - 1, words[thread - 1], pixels & (words[thread - 1] >> 31), 31); }
  ${neighbours
    .map(
      ({ dz, dy, wide }) => `if (u32(y + ${dy}) < uniforms.height && row >= ${-dz} * uniforms.height) {
    join_row(thread, pixels, thread - u32(${-dz} * i32(uniforms.height) + ${-dy}) * uniforms.across, ${wide});
  }`,
    )
    .join('\n')}`)}`;

/** Points every node at its root, and marks the roots of each word with a bit each. */
const FLATTEN = /* wgsl */ `${RUNS}${FIND}
${perThread(`
  var found = 0u;
  for (var run = 0u; run < countOneBits(starts(words[thread])); run++) {
    let node = thread * uniforms.slots + run;
    let root = root_of(node);
    if (root == node) { found |= 1u << run; } else { atomicMin(&parents[node], root); }
  }
  roots[thread] = found;
  tallies[thread] = i32(countOneBits(found));`)}`;

const PAINT = /* wgsl */ `${RUNS}
${perThread(`
  if (thread == 0) { count[0] = totals[arrayLength(&totals) - 1]; }
  let x = thread % uniforms.width;
  let word = (thread / uniforms.width) * uniforms.across + x / 32;
  let pixels = words[word];
  var label = 0;
  if (((pixels >> (x % 32)) & 1) != 0) {
    let root = parents[node_at(word, pixels, x % 32)];
    let home = root / uniforms.slots;
    label = totals[home] - i32(countOneBits(roots[home] >> (root % uniforms.slots + 1)));
  }
  labels[thread] = label;`)}`;

/** Label, in a fixed number of passes whatever the shape of the components. */
export const labelKernel = kernel(Label, 'gpu', {
  name: 'wgsl-union-find',
  handles: { wholeOutput: true },
  plan: (inputs, _, { config }) => joinShader(earlierRows(asVolume(inputs.at(0).shape), config.connectivity)),
  calc(inputs, outputs, { plan, dispatch, empty, call, calc }) {
    const [labels, count] = [outputs.at(0), outputs.at(1)];
    if (labels.size === 0) return calc('Copy', [empty(count.shape, 'int32')], [count]);
    const mask = inDType(inputs.at(0).tensor, 'bool', call);
    const [depth, height, width] = asVolume(mask.shape);
    const across = Math.ceil(width / 32);
    const size = depth * height * across;
    const geometry = { width, height, across, slots: Math.ceil(Math.min(width, 32) / 2) };
    const [words, roots, tallies] = [empty([size], 'uint32'), empty([size], 'uint32'), empty([size], 'int32')];
    const parents = empty([size, geometry.slots], 'uint32');

    const eachWord = spread(size, geometry);
    const shared = { ...eachWord, types: { parents: 'atomic<u32>' }, readOnly: ['words'] };
    dispatch({ ...eachWord, wgsl: PACK, buffers: { mask, words, parents }, readOnly: ['mask'] });
    dispatch({ ...shared, wgsl: plan, buffers: { words, parents } });
    dispatch({ ...shared, wgsl: FLATTEN, buffers: { words, parents, roots, tallies } });
    const [totals] = call(Scan, [tallies], { axis: 0, commutative: true, code: '(a, b) => a + b' });
    const forest = { words, parents, roots, totals: totals! };
    const buffers = { ...forest, labels, count };
    dispatch({ ...spread(labels.size, geometry), wgsl: PAINT, buffers, readOnly: Object.keys(forest) });
  },
});
