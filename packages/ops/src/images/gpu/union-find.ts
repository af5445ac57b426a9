// The shaders of Label. The mask is packed into words of 32 pixels of a row, and each run of set bits in a word is a
// node. Nodes are numbered in raster order and only ever point to earlier ones, so a root is its component's first run
// whatever the order of the unions, and numbering the roots in order gives SciPy's labels.
import { GROUP, perThread } from '@opyard/gpu';
import type { EarlierRow } from '../label.js';

/** The most runs that a word can hold. */
const MAX_RUNS = 16;

/** So many threads share a word's links between tiles, since each union waits on memory many times over. */
export const SHARERS = 16;

const RUNS = /* wgsl */ `
/** Some pixels of a row, and the node of their first run. */
struct Word { pixels: u32, node: u32 }
fn starts(pixels: u32) -> u32 { return pixels & ~(pixels << 1); }
fn node_at(word: Word, bit: u32) -> u32 { return word.node + countOneBits(starts(word.pixels) << (31 - bit)) - 1; }`;

const STORED = 'fn word_at(index: u32) -> Word { return Word(words[index], index * uniforms.slots); }';

/** A lock-free union-find in an array of atomics. */
const forestIn = (nodes: string) => /* wgsl */ `${RUNS}
// Each step halves the path. Any ancestor is a right parent, so a race between two such steps does no harm.
fn root_of(start: u32) -> u32 {
  var node = start;
  loop {
    let parent = atomicLoad(&${nodes}[node]);
    if (parent == node) { break; }
    let above = atomicLoad(&${nodes}[parent]);
    if (above == parent) { return parent; }
    atomicMin(&${nodes}[node], above);
    node = above;
  }
  return node;
}
fn unite(one: u32, other: u32) {
  var a = one;
  var b = other;
  loop {
    a = root_of(a);
    b = root_of(b);
    if (a == b || atomicCompareExchangeWeak(&${nodes}[max(a, b)], max(a, b), min(a, b)).exchanged) { return; }
  }
}
/** The bits of a word whose links this thread makes. */
var<private> share = 0xffffffffu;
/** For each bit of \`links\`, unites that pixel's run with that of the other word's pixel \`shift\` bits on. */
fn join(word: Word, other: Word, links: u32, shift: i32) {
  for (var rest = links & share; rest != 0; rest &= rest - 1) {
    let bit = firstTrailingBit(rest);
    unite(node_at(word, bit), node_at(other, u32(i32(bit) + shift)));
  }
}
/** Joins a word to the one across from it in another row, but for links that are \`known\` to be made elsewhere. */
fn join_across(word: Word, other: Word, known: u32, wide: bool) {
  join(word, other, starts(word.pixels & other.pixels) & ~known, 0);
  if (!wide) { return; }
  // A corner counts only where no pixel beside it makes the same link.
  let alone = word.pixels & ~other.pixels;
  let corners = other.pixels & ~word.pixels;
  join(word, other, alone & (corners << 1), -1);
  join(word, other, alone & (corners >> 1), 1);
}`;

/** Packs a tile of one word by {@link GROUP} rows, and joins its runs in workgroup memory, where long chains are cheap. */
export const tileShader = (wide: boolean): string => /* wgsl */ `
var<workgroup> local: array<atomic<u32>, ${GROUP * MAX_RUNS}>;
var<workgroup> tile: array<u32, ${GROUP}>;
${forestIn('local')}
/** One bit for each of the four bytes of a word that is not zero. */
fn nibble(index: u32) -> u32 {
  let bytes = mask[min(index, arrayLength(&mask) - 1)];
  return (((((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080) * 0x204081) >> 28;
}
fn pixels_at(row: u32, x: u32) -> u32 {
  let first = row * uniforms.width + x;
  var pixels = nibble(first / 4) >> (first % 4);
  for (var i = 1u; i <= 8; i++) {
    let shift = 4 * i - first % 4;
    if (shift < 32) { pixels |= nibble(first / 4 + i) << shift; }
  }
  return extractBits(pixels, 0, uniforms.width - x);
}

@compute @workgroup_size(${GROUP})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let group = group_number(id);
  let column = group % uniforms.across;
  let top = (group / uniforms.across) * ${GROUP};
  let row = top + lane;
  let word = Word(select(0, pixels_at(row, 32 * column), row < uniforms.rows), lane * ${MAX_RUNS});
  let runs = countOneBits(starts(word.pixels));
  tile[lane] = word.pixels;
  for (var node = word.node; node < word.node + runs; node++) { atomicStore(&local[node], node); }
  workgroupBarrier();
  if (lane > 0 && row % uniforms.height > 0) { join_across(word, Word(tile[lane - 1], word.node - ${MAX_RUNS}), 0, ${wide}); }
  workgroupBarrier();
  if (row >= uniforms.rows) { return; }
  let index = row * uniforms.across + column;
  words[index] = word.pixels;
  for (var run = 0u; run < runs; run++) {
    let root = root_of(word.node + run);
    let home = (top + root / ${MAX_RUNS}) * uniforms.across + column;
    parents[index * uniforms.slots + run] = home * uniforms.slots + root % ${MAX_RUNS};
  }
}`;

/** Makes the links that leave a tile. Where the row above has the same link, that one serves for both. */
export function seamShader(neighbours: readonly EarlierRow[]): string {
  const joinRow = ({ dz, dy, wide }: EarlierRow) => /* wgsl */ `
  if (u32(y + ${dy}) < uniforms.height && row >= ${-dz} * uniforms.height) {
    let index = own - u32(${-dz} * i32(uniforms.height) + ${-dy}) * uniforms.across;
    let other = word_at(index);
    if (${dz === 0 ? `row % ${GROUP} == 0` : true}) { join_across(word, other, ${dz === 0 ? 0 : `above(own, y) & above(index, y + ${dy})`}, ${wide}); }
    let alone = word.pixels & ~other.pixels;
    if (${wide} && column > 0) { join(word, word_at(index - 1), alone & (words[index - 1] >> 31), 31); }
    if (${wide} && column + 1 < uniforms.across) { join(word, word_at(index + 1), alone & (words[index + 1] << 31), -31); }
  }`;
  return /* wgsl */ `${forestIn('parents')}
${STORED}
fn above(index: u32, y: i32) -> u32 {
  if (y == 0) { return 0; }
  return words[index - uniforms.across];
}
${perThread(`
  let own = thread / ${SHARERS};
  share = ${2 ** (32 / SHARERS) - 1}u << ((thread % ${SHARERS}) * ${32 / SHARERS});
  let word = word_at(own);
  if ((word.pixels & share) == 0) { return; }
  let row = own / uniforms.across;
  let column = own % uniforms.across;
  let y = i32(row % uniforms.height);
  if (column > 0) {
    let known = above(own, y) & (above(own - 1, y) >> 31);
    join(word, word_at(own - 1), word.pixels & (words[own - 1] >> 31) & ~known, 31);
  }
  ${neighbours.map(joinRow).join('')}`)}`;
}

/** Points every node at its root, and marks the roots of each word with a bit each. */
export const FLATTEN = /* wgsl */ `${forestIn('parents')}
${perThread(`
  var found = 0u;
  for (var run = 0u; run < countOneBits(starts(words[thread])); run++) {
    let node = thread * uniforms.slots + run;
    let root = root_of(node);
    if (root == node) { found |= 1u << run; } else { atomicMin(&parents[node], root); }
  }
  roots[thread] = found;
  tallies[thread] = i32(countOneBits(found));`)}`;

/** Gives each pixel its root's number, from the `totals` of roots up to and including each word. */
export const PAINT = /* wgsl */ `${RUNS}
${STORED}
${perThread(`
  if (thread == 0) { count[0] = totals[arrayLength(&totals) - 1]; }
  let x = thread % uniforms.width;
  let word = word_at((thread / uniforms.width) * uniforms.across + x / 32);
  var label = 0;
  if (((word.pixels >> (x % 32)) & 1) != 0) {
    let root = parents[node_at(word, x % 32)];
    let home = root / uniforms.slots;
    label = totals[home] - i32(countOneBits(roots[home] >> (root % uniforms.slots + 1)));
  }
  labels[thread] = label;`)}`;
