// float16 attention on the adapter's matrix units. A matrix in the units cannot be scaled row by row, which the flash
// algorithm needs. So the keys are gone through twice: for each query's greatest score, and then for the sums.
import { listed, times, type MatrixUnits } from '@opyard/gpu';
import { ENABLE_UNITS, SUBGROUPS } from '../../products/gpu/matrix-units.js';

/** The keys of one step. */
export const KEYS = 32;

/** All that the shader's text depends on. `d` and `e` are the features of a key and of a value. */
export interface Variant extends MatrixUnits {
  readonly d: number;
  readonly e: number;
  readonly causal: boolean;
}

/** A row of halves, in vectors of eight. One more spreads the rows over the banks. */
const pitchOf = (halves: number) => halves / 8 + 1;
const SCORES_PITCH = KEYS + 4;

/** The bytes of workgroup memory that the shader takes. */
export const sharedBytesOf = ({ side, lanes, d, e }: Variant): number =>
  16 * KEYS * (pitchOf(d) + pitchOf(e)) + SUBGROUPS * (side * (4 * SCORES_PITCH + 16 * pitchOf(KEYS)) + 4 * lanes);

/** Each subgroup multiplies `side` queries. Between the products, `lanes / side` threads share each query's scores. */
export function attentionShader({ side, lanes, d, e, causal }: Variant): string {
  const [queries, threads, sharing] = [SUBGROUPS * side, SUBGROUPS * lanes, lanes / side];
  const own = KEYS / sharing;
  const load = (role: string, order: string, from: string, at: string, pitch: number) =>
    `subgroupMatrixLoad<subgroup_matrix_${role}<f16, ${side}, ${side}>, ${order}_major>(&${from}, ${at}, ${pitch}u)`;
  const zeros = `subgroup_matrix_result<f32, ${side}, ${side}>()`;
  const block = (row: number, column: number, pitch: number) => `${row * side * pitch + (column * side) / 8}u`;

  // What lies past the keys that count is never read.
  const stage = (name: string, width: number) => `
    for (var i = thread; i < ${(KEYS * width) / 8}u; i += ${threads}u) {
      let key = i / ${width / 8}u;
      var halves = vec4u();
      if (first + key < count) { halves = ${name}[(first_key + first) * ${width / 8}u + i]; }
      ${name}_tile[i + key] = halves;
    }`;
  const score = times(
    KEYS / side,
    (j) => `{
      var sum = ${zeros};
      ${times(d / side, (i) => `sum = subgroupMatrixMultiplyAccumulate(query${i}, ${load('right', 'col', 'k_tile', block(j, i, pitchOf(d)), pitchOf(d))}, sum);`)}
      subgroupMatrixStore<row_major>(&scores, band * ${SCORES_PITCH}u + ${j * side}u, sum, ${SCORES_PITCH}u);
    }`,
  );
  const scoreAt = (j: number) => `scores[row * ${SCORES_PITCH}u + column + ${j}u] * uniforms.scale`;
  const isSeen = (j: number) => `i32(first + column + ${j}u) < seen`;
  const weight = (j: number) => `select(0.0, exp(${scoreAt(j)} - greatest), ${isSeen(j)})`;
  const weigh = times(
    own / 8,
    (i) => `{
      let halves = vec4u(${listed(4, (pair) => `pack2x16float(vec2f(${listed(2, (half) => weight(8 * i + 2 * pair + half))}))`)});
      ${times(4, (pair) => `total += unpack2x16float(halves[${pair}]);`)}
      weights[row * ${pitchOf(KEYS)}u + column / 8u + ${i}u] = halves;
    }`,
  );
  const mix = times(
    KEYS / side,
    (j) => `{
      let left = ${load('left', 'row', 'weights', `band * ${pitchOf(KEYS)}u + ${(j * side) / 8}u`, pitchOf(KEYS))};
      ${times(e / side, (i) => `sum${i} = subgroupMatrixMultiplyAccumulate(left, ${load('right', 'row', 'v_tile', block(j, i, pitchOf(e)), pitchOf(e))}, sum${i});`)}
    }`,
  );
  const shareOf = (i: number) => `shares[row * ${sharing}u + ${i}u]`;
  const seenBy = (last: string) =>
    causal ? `min(i32(${last} + 1u + count) - i32(uniforms.n), i32(count))` : 'i32(count)';

  return `${ENABLE_UNITS}
    var<workgroup> k_tile: array<vec4u, ${KEYS * pitchOf(d)}>;
    var<workgroup> v_tile: array<vec4u, ${KEYS * pitchOf(e)}>;
    var<workgroup> scores: array<f32, ${queries * SCORES_PITCH}>;
    var<workgroup> weights: array<vec4u, ${queries * pitchOf(KEYS)}>;
    var<workgroup> shares: array<f32, ${threads}>;
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) subgroup: u32) {
      let group = group_number(id);
      if (group >= uniforms.heads * uniforms.blocks) { return; }
      // The last queries see the most keys, so they start first.
      let head = group % uniforms.heads;
      let top = (uniforms.blocks - 1u - group / uniforms.heads) * ${queries}u;
      let first_query = head * uniforms.blocks * ${queries}u + top;
      let first_key = head / uniforms.served * uniforms.m;
      let count = u32(counts[0]);
      let end = u32(max(0, ${seenBy(`top + ${queries - 1}u`)}));
      let band = subgroup * ${side}u;
      let row = thread / ${sharing}u;
      let column = thread % ${sharing}u * ${own}u;
      let seen = ${seenBy('top + row')};
      ${times(d / side, (i) => `let query${i} = ${load('left', 'row', 'q', `(first_query + band) * ${d / 8}u + ${(i * side) / 8}u`, d / 8)};`)}

      var greatest = -3.4028234e38;
      for (var first = 0u; first < end; first += ${KEYS}u) {
        ${stage('k', d)}
        workgroupBarrier();
        ${score}
        workgroupBarrier();
        ${times(own, (j) => `greatest = select(greatest, max(greatest, ${scoreAt(j)}), ${isSeen(j)});`)}
      }
      shares[thread] = greatest;
      workgroupBarrier();
      ${times(sharing, (i) => `greatest = max(greatest, ${shareOf(i)});`)}
      workgroupBarrier();

      var total = vec2f();
      ${times(e / side, (i) => `var sum${i} = ${zeros};`)}
      for (var first = 0u; first < end; first += ${KEYS}u) {
        ${stage('k', d)}
        ${stage('v', e)}
        workgroupBarrier();
        ${score}
        workgroupBarrier();
        ${weigh}
        workgroupBarrier();
        ${mix}
        workgroupBarrier();
      }
      shares[thread] = total.x + total.y;
      workgroupBarrier();
      if (column == 0u) { totals[first_query + row] = ${Array.from({ length: sharing }, (_, i) => shareOf(i)).join(' + ')}; }
      ${times(e / side, (i) => `subgroupMatrixStore<row_major>(&sums, (first_query + band) * ${e}u + ${i * side}u, sum${i}, ${e}u);`)}
    }`;
}
