// One workgroup factors a panel, by Crout's method: a column takes all its updates at once, when its turn comes. A step then
// writes one column, where the panel in tiles must write them all.
import { BoundedCache, type ContextTypes, type KernelContext, type Tensor } from '@opyard/core';
import { indented, times, wordUniforms, type Launch } from '@opyard/gpu';
import { wordsOf } from '../../layout-words.js';
import { sidesOf } from '../elimination/work.js';

/** The most columns. Their triangle of u fits the least workgroup memory that WebGPU promises. */
export const PANEL = 64;
/** The columns whose loads are in flight together. */
const TRIP = 8;

/** `columns` is a copy of the panel, column after column, in which rows are swapped and l takes the place of the entries. */
const shaderOf = (threads: number) => /* wgsl */ `
  var<workgroup> u: array<f32, ${(PANEL * (PANEL + 1)) / 2}>;
  var<workgroup> chosen_row: array<f32, ${PANEL}>;
  var<workgroup> greatest: array<atomic<u32>, ${PANEL}>;
  var<workgroup> last: array<atomic<u32>, ${PANEL}>;

  fn in_u(row: u32, column: u32) -> u32 { return column * (column + 1u) / 2u + row; }
  fn size_of(x: f32) -> u32 { return bitcast<u32>(x) & 0x7fffffffu; }

  // A GPU multiplies by a rough reciprocal, which is zero for a divisor past 2^126. One step on the residual mends the
  // quotient, so that equal rows cancel. A column of zeros has nothing to clear.
  fn over_pivot(given: vec4f, pivot: f32) -> vec4f {
    if (size_of(pivot) == 0u) { return given; }
    let scale = select(1.0, 0.25, size_of(pivot) > 0x7e000000u);
    let x = bitcast<vec4f>(bitcast<vec4u>(given * scale) ^ vec4(uniforms.zero));
    let divisor = bitcast<f32>(bitcast<u32>(pivot * scale) ^ uniforms.zero);
    let rough = bitcast<vec4f>(bitcast<vec4u>(x / divisor) ^ vec4(uniforms.zero));
    let residual = bitcast<vec4f>(bitcast<vec4u>(fma(-rough, vec4(divisor), x)) ^ vec4(uniforms.zero));
    let better = fma(residual, vec4(1.0 / divisor), rough);
    return select(rough, better, (bitcast<vec4u>(better) & vec4(0x7fffffffu)) < vec4(0x7f800000u));
  }

  @compute @workgroup_size(${threads})
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let z = group_number(id);
    if (z >= uniforms.count) { return; }
    let quads = (uniforms.rows + 3u) / 4u;
    let own = z * uniforms.width * quads;
    let places = z * uniforms.rows;
    for (var at = thread; at < quads * uniforms.width; at += ${threads}u) {
      let j = at % uniforms.width;
      let i = min(at / uniforms.width * 4u + vec4(0u, 1u, 2u, 3u), vec4(uniforms.rows - 1u));
      let source = uniforms.a0 + z * uniforms.a1 + i * uniforms.a2 + j * uniforms.a3;
      let given = vec4(a[source.x], a[source.y], a[source.z], a[source.w]);
      columns[own + j * quads + at / uniforms.width] = select(given, 0.0 - given, uniforms.negates != 0u);
    }
    for (var i = thread; i < uniforms.rows; i += ${threads}u) { order[places + i] = i32(i); }
    storageBarrier();

    for (var k = 0u; k <= uniforms.width; k++) {
      var best = 0u;
      var best_row = 0xffffffffu;
      for (var quad = k / 4u + thread; quad < quads; quad += ${threads}u) {
        let i = 4u * quad + vec4(0u, 1u, 2u, 3u);
        let here = own + quad;
        // The column before is divided only now, which saves a pass over it.
        var before = vec4f();
        if (k > 0u) {
          let entries = columns[here + (k - 1u) * quads];
          before = select(entries, over_pivot(entries, u[in_u(k - 1u, k - 1u)]), i >= vec4(k));
          columns[here + (k - 1u) * quads] = before;
        }
        if (k == uniforms.width) { continue; }
        var rest = columns[here + k * quads];
        var j = 0u;
        for (; j + ${TRIP}u < k; j += ${TRIP}u) {
          ${times(TRIP, (t) => `let l${t} = columns[here + (j + ${t}u) * quads];`)}
          ${times(TRIP, (t) => `rest = fma(-l${t}, vec4(u[in_u(j + ${t}u, k)]), rest);`)}
        }
        if (k > 0u) {
          ${times(TRIP - 1, (t) => `let l${t} = columns[here + min(j + ${t}u, k - 1u) * quads];`)}
          ${times(TRIP - 1, (t) => `if (j + ${t + 1}u < k) { rest = fma(-l${t}, vec4(u[in_u(j + ${t}u, k)]), rest); }`)}
          rest = fma(-before, vec4(u[in_u(k - 1u, k)]), rest);
        }
        columns[here + k * quads] = rest;
        ${times(
          4,
          (
            lane,
          ) => `if (i[${lane}] >= k && i[${lane}] < uniforms.rows && (size_of(rest[${lane}]) > best || best_row == 0xffffffffu)) {
            best = size_of(rest[${lane}]);
            best_row = i[${lane}];
          }`,
        )}
      }
      if (k == uniforms.width) { break; }

      // Of equals, the first: the greatest complement.
      if (best > atomicLoad(&greatest[k])) { atomicMax(&greatest[k], best); }
      workgroupBarrier();
      if (best == atomicLoad(&greatest[k])) { atomicMax(&last[k], ~best_row); }
      workgroupBarrier();
      storageBarrier();
      let chosen = ~atomicLoad(&last[k]);
      let column = own + thread * quads;
      if (thread < uniforms.width) {
        let displaced = columns[column + k / 4u][k % 4u];
        let entry = columns[column + chosen / 4u][chosen % 4u];
        chosen_row[thread] = entry;
        columns[column + k / 4u][k % 4u] = entry;
        columns[column + chosen / 4u][chosen % 4u] = displaced;
      } else if (thread == ${PANEL}u) {
        let displaced = order[places + k];
        order[places + k] = order[places + chosen];
        order[places + chosen] = displaced;
      }
      workgroupBarrier();
      if (thread >= k && thread < uniforms.width) {
        var rest = chosen_row[thread];
        for (var j = 0u; j < select(k, 0u, thread == k); j++) { rest = fma(-chosen_row[j], u[in_u(j, thread)], rest); }
        u[in_u(k, thread)] = rest;
      }
      workgroupBarrier();
      storageBarrier();
    }

    storageBarrier();
    for (var at = thread; at < quads * uniforms.width; at += ${threads}u) {
      let j = at % uniforms.width;
      let top = at / uniforms.width * 4u;
      let entries = columns[own + j * quads + top / 4u];
      ${times(
        4,
        (lane) => `if (top + ${lane}u < uniforms.rows) {
          let i = top + ${lane}u;
          lu[uniforms.lu0 + z * uniforms.lu1 + i * uniforms.lu2 + j * uniforms.lu3] = select(entries[${lane}], u[in_u(min(i, j), j)], i <= j);
        }`,
      )}
    }
  }`;

const shaders = new BoundedCache<number, string>(4);
const launches = new BoundedCache<string, Launch>(1024);

/** The `factorPanel` of an elimination in float32. */
export function factorPanel(
  { gpu: { limits }, empty, dispatch }: Pick<KernelContext, 'empty'> & ContextTypes['gpu'],
  a: Tensor,
  isNegated: boolean,
  lu: Tensor,
  order: Tensor,
): void {
  const [count, rows, width] = sidesOf(a);
  const most = Math.min(1024, limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX);
  const threads = rows > 512 ? most : 128;
  const launch = launches.get([threads, isNegated, a.layout.key, lu.layout.key].join(), () => ({
    wgsl: shaders.get(threads, () => indented(shaderOf(threads))),
    uniforms: wordUniforms({
      count,
      rows,
      width,
      negates: Number(isNegated),
      zero: 0,
      ...wordsOf('a', a.layout),
      ...wordsOf('lu', lu.layout),
    }),
    types: { columns: 'vec4f' },
    readOnly: ['a'],
    overwrites: ['columns', 'order'],
    strided: true,
    workgroups: { count, work: 4 * count * rows * width * width },
  }));
  using columns = empty([count, width, 4 * Math.ceil(rows / 4)], 'float32');
  dispatch({ ...launch, buffers: { a, columns, lu, order } });
}
