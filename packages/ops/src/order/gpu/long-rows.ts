// A round of a stable radix sort, by one byte. A row is cut into spans, a workgroup for each. One shader counts the
// digits of every span, and of every group of spans. From those counts a second shader works out where its span's
// elements go, and moves them a tile at a time. No workgroup waits for another, and none relies on subgroups.
import { times } from '@opyard/gpu';
import type { Keys } from './keys.js';

/** The values of a digit. */
export const DIGITS = 256;
const THREADS = 128;
const ITEMS = 16;
/** The elements that a workgroup moves at a time. */
export const TILE = THREADS * ITEMS;
/** The spans of a group. A workgroup reads the counts of its own group's spans, and of all its row's groups. */
export const GROUP = 32;
/** Threads rank in teams of this many, so that a word holds a bit for each and a count besides. */
const TEAM = 16;
const TEAMS = THREADS / TEAM;

const SPAN = /* wgsl */ `
  let workgroup = group_number(id);
  if (workgroup >= uniforms.workgroups) { return; }
  let row = workgroup / uniforms.spans;
  let span = workgroup % uniforms.spans;
  let rowStart = row * uniforms.length;
  let start = span * uniforms.span;
  let end = min(start + uniforms.span, uniforms.length);
  let firstGroup = uniforms.roundStart + row * uniforms.groups;`;

const MAIN = 'fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32)';

/** The shader that counts the digits of each span. */
export const countShader = ({ wgsl }: Keys, threads: number): string => /* wgsl */ `
${wgsl}
var<workgroup> tally: array<atomic<u32>, ${DIGITS}>;

@compute @workgroup_size(${threads})
${MAIN} {
  ${SPAN}
  for (var i = start + thread; i < end; i += ${TILE}) {
    ${times(TILE / threads, (k) => `let bits${k} = x[rowStart + min(i + ${k * threads}, end - 1)];`)}
    ${times(TILE / threads, (k) => `if (i + ${k * threads} < end) { atomicAdd(&tally[digitOf(bits${k}, uniforms.shift)], 1); }`)}
  }
  workgroupBarrier();
  ${times(
    DIGITS / threads,
    (k) => `{
    let digit = thread + ${k * threads};
    let count = atomicLoad(&tally[digit]);
    spanCounts[workgroup * ${DIGITS} + digit] = count;
    atomicAdd(&groupCounts[(firstGroup + span / ${GROUP}) * ${DIGITS} + digit], count);
  }`,
  )}
}`;

const EACH_ITEM = `for (var k = 0u; k < ${ITEMS}; k++)`;

/** Moves a word of each item through the cells, which puts neighbours in the output in neighbouring threads. */
const exchange = (words: string) => /* wgsl */ `
  workgroupBarrier();
  ${EACH_ITEM} { atomicStore(&cells[place[k]], ${words}); }
  workgroupBarrier();
  ${EACH_ITEM} { ${words} = atomicLoad(&cells[thread + k * ${THREADS}]); }`;

/** The first round of an ArgSort makes its indices up, and the last writes them as int64. */
const MOVE_INDICES = /* wgsl */ `
  var index: array<u32, ${ITEMS}>;
  ${EACH_ITEM} { index[k] = min(item + k * ${TEAM}, end - 1); }
  if (uniforms.first == 0) {
    ${EACH_ITEM} { index[k] = order[rowStart + index[k]]; }
  }
  ${exchange('index[k]')}
  ${EACH_ITEM} {
    let at = thread + k * ${THREADS};
    let to = offsets[digitOf(bits[k], uniforms.shift)] + at;
    if (at < end - tile) {
      indices[to << uniforms.last] = index[k];
      if (uniforms.last == 0) { y[to] = bits[k]; } else { indices[2 * to + 1] = 0; }
    }
  }`;

const MOVE_VALUES = /* wgsl */ `
  ${EACH_ITEM} {
    let at = thread + k * ${THREADS};
    if (at < end - tile) { y[offsets[digitOf(bits[k], uniforms.shift)] + at] = bits[k]; }
  }`;

/** The shader that moves each span's elements. It reads the counts as vec2u. */
export const distributeShader = (keys: Keys, argSort: boolean): string => /* wgsl */ `
${keys.wgsl}
// First a counter for each team and digit, then the tile in its new order.
var<workgroup> cells: array<atomic<u32>, ${Math.max(TILE, TEAMS * DIGITS)}>;
var<workgroup> sums: array<u32, ${THREADS + TEAMS}>;
// For each digit, from a place in the tile to the place in the output.
var<workgroup> offsets: array<u32, ${DIGITS}>;

// How many items of this team, in this turn and those before, come earlier and have the same digit. The low half of
// a counter has a bit for each thread with that digit in this turn, and the high half counts the earlier turns.
fn rankInTeam(counter: u32, bit: u32) -> u32 {
  atomicAdd(&cells[counter], bit);
  workgroupBarrier();
  let word = atomicLoad(&cells[counter]);
  workgroupBarrier();
  atomicAdd(&cells[counter], 0x10000 - bit);
  return (word >> 16) + countOneBits(word & (bit - 1));
}

// Where this thread's two digits start, given how many there are of each.
fn startsOf(thread: u32, counts: vec2u) -> vec2u {
  let own = counts.x + counts.y;
  sums[thread] = own;
  workgroupBarrier();
  let lane = thread % ${TEAM};
  var sum = 0u;
  ${times(TEAM - 1, (k) => `sum += select(0, sums[thread - lane + ${k}], ${k} < lane);`)}
  if (lane == ${TEAM - 1}) { sums[${THREADS} + thread / ${TEAM}] = sum + own; }
  workgroupBarrier();
  ${times(TEAMS - 1, (k) => `sum += select(0, sums[${THREADS + k}], ${k} < thread / ${TEAM});`)}
  return vec2u(sum, sum + counts.x);
}

@compute @workgroup_size(${THREADS})
${MAIN} {
  ${SPAN}
  let team = thread / ${TEAM};
  let lane = thread % ${TEAM};
  // Each thread keeps the books of two digits.
  let digit = 2 * thread;
  var inRow = vec2u(0);
  var earlier = vec2u(0);
  for (var group = 0u; group < uniforms.groups; group++) {
    let counts = groupCounts[(firstGroup + group) * ${THREADS} + thread];
    inRow += counts;
    earlier += select(vec2u(0), counts, group < span / ${GROUP});
  }
  for (var other = workgroup - span % ${GROUP}; other < workgroup; other++) {
    earlier += spanCounts[other * ${THREADS} + thread];
  }
  var next = rowStart + earlier + startsOf(thread, inRow);

  for (var tile = start; tile < end; tile += ${TILE}) {
    let item = tile + team * ${TEAM * ITEMS} + lane;
    var bits: array<${keys.type}, ${ITEMS}>;
    var counter: array<u32, ${ITEMS}>;
    var place: array<u32, ${ITEMS}>;
    ${EACH_ITEM} { bits[k] = x[rowStart + min(item + k * ${TEAM}, end - 1)]; }
    for (var i = 0u; i < ${TEAMS * DIGITS}; i += ${THREADS}) { atomicStore(&cells[i + thread], 0); }
    workgroupBarrier();
    ${EACH_ITEM} {
      // What lies past the end takes the last digit, so it sorts to the end of the tile.
      counter[k] = team * ${DIGITS} + select(${DIGITS - 1}, digitOf(bits[k], uniforms.shift), item + k * ${TEAM} < end);
      place[k] = rankInTeam(counter[k], 1u << lane);
    }
    workgroupBarrier();

    var total = vec2u(0);
    ${times(
      TEAMS,
      (t) => `let before${t} = total;
      total += vec2u(atomicLoad(&cells[${t * DIGITS} + digit]), atomicLoad(&cells[${t * DIGITS + 1} + digit])) >> vec2u(16);`,
    )}
    let starts = startsOf(thread, total);
    ${times(
      TEAMS,
      (t) => `atomicStore(&cells[${t * DIGITS} + digit], starts.x + before${t}.x);
      atomicStore(&cells[${t * DIGITS + 1} + digit], starts.y + before${t}.y);`,
    )}
    offsets[digit] = next.x - starts.x;
    offsets[digit + 1] = next.y - starts.y;
    next += total;
    workgroupBarrier();

    ${EACH_ITEM} { place[k] += atomicLoad(&cells[counter[k]]); }
    ${(keys.type === 'u32' ? ['bits[k]'] : ['bits[k].x', 'bits[k].y']).map(exchange).join('')}
    ${argSort ? MOVE_INDICES : MOVE_VALUES}
    workgroupBarrier();
  }
}`;
