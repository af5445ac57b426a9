// Reductions and scans of segments. The `lanes` threads of a point each fold chunks of `deep` elements, and meet in
// workgroup memory. A combiner need not have an identity, so a lane with no elements takes no part.
import type { FoldLoop } from '@opyard/core';
import { functionOf, structOf } from '../wgsl/routine.js';
import { times } from '../wgsl/text.js';
import type { Plan } from './plan.js';
import {
  eachPoint,
  entryPoint,
  existing,
  ifExists,
  indicesOf,
  inputsAt,
  loadInputs,
  locator,
  resultsAt,
  storeResults,
  type Block,
} from './points.js';

/** The chunk of a thread's points that starts at the element `first` of their segment. */
function chunkOf({ loop }: Plan<FoldLoop>): Block {
  const last = loop.shape.length - 1;
  return {
    rows: 'rows',
    address: (i, row, column) =>
      `at[${i}] + (first + ${existing(row, 'rows')}) * uniforms.step${i} + ${column}u * uniforms.stride${i}_${last}`,
  };
}

/** Gives `lane`, the addresses `at`, the `count` of elements in the segment, and `gap`: from a thread to its next lane. */
function prologue(plan: Plan<FoldLoop>): string {
  const { strategy, wide, threads } = plan.variant;
  const across = strategy === 'across';
  const [lowBits, highBits] = across ? ['item_bits', 'lane_bits'] : ['lane_bits', 'item_bits'];
  return `${times(wide, (column) => `var<workgroup> shared${column}: array<Accumulator, ${threads}>;`)}
    ${locator(plan.loop, plan.loop.shape.length)}
    ${entryPoint(plan)}
      let low = thread & ((1u << uniforms.${lowBits}) - 1u);
      let high = thread >> uniforms.${lowBits};
      let lane = ${across ? 'high' : 'low'};
      let item = (group << uniforms.item_bits) + ${across ? 'low' : 'high'};
      let gap = ${across ? `${threads}u >> uniforms.${highBits}` : '1u'};
      let at = locate(item * ${wide}u);
      let start = at[${indicesOf(plan.loop, 'start')[0]}];
      let count = select(0u, min(uniforms.segment, uniforms.length - start), item < uniforms.items);`;
}

/** Folds a chunk into `chunk<column>`. `after` can use each prefix as it appears. */
function foldChunk(plan: Plan<FoldLoop>, after = (_row: number, _column: number) => ''): string {
  const block = chunkOf(plan);
  return `${loadInputs(plan, block)}
    ${eachPoint(plan, (row, column) => {
      const loaded = `load(${inputsAt(plan, row, column)})`;
      const step = `chunk${column} = ${row ? `combine(chunk${column}, ${loaded})` : loaded};`;
      return ifExists(block, row, column, `${step}\n${after(row, column)}`);
    })}`;
}

/** The cells of the `carry` operands at one of a thread's points. */
function carriesAt({ loop }: Plan<FoldLoop>, column: number): string[] {
  const last = loop.shape.length - 1;
  return indicesOf(loop, 'carry').map((i) => `load${i}(at[${i}] + ${column}u * uniforms.stride${i}_${last})`);
}

function reduce(plan: Plan<FoldLoop>): string {
  const { wide, deep } = plan.variant;
  const each = (line: (column: number) => string) => times(wide, line);
  // Interleaved chunks are the kindest to memory. To keep the order, each lane takes a run of its own.
  const share = plan.loop.commutative
    ? `let begin = lane * ${deep}u;
       let end = count;
       let advance = uniforms.lanes * ${deep}u;
       let run = ${deep}u;`
    : `let run = ((((uniforms.segment - 1u) / ${deep}u) >> uniforms.lane_bits) + 1u) * ${deep}u;
       let begin = lane * run;
       let end = min(count, begin + run);
       let advance = ${deep}u;`;
  const last = plan.loop.shape.length - 1;
  const outputs: Block = { address: (i, _, column) => `at[${i}] + ${column}u * uniforms.stride${i}_${last}` };
  return `${prologue(plan)}
      ${share}
      ${each((c) => `var total${c}: Accumulator;`)}
      for (var first = begin; first < end; first += advance) {
        let rows = end - first;
        ${each((c) => `var chunk${c}: Accumulator;`)}
        ${foldChunk(plan)}
        if (first != begin) {
          ${each((c) => `chunk${c} = combine(total${c}, chunk${c});`)}
        }
        ${each((c) => `total${c} = chunk${c};`)}
      }
      for (var reach = 1u; reach < uniforms.lanes; reach *= 2u) {
        let place = lane & (2u * reach - 1u);
        if (place == reach) {
          ${each((c) => `shared${c}[thread] = total${c};`)}
        }
        workgroupBarrier();
        if (place == 0u && (lane + reach) * run < count) {
          ${each((c) => `total${c} = combine(total${c}, shared${c}[thread + reach * gap]);`)}
        }
      }
      if (lane == 0u && count > 0u) {
        ${each((c) => `let ${resultsAt(0, c)} = store(${[`total${c}`, ...carriesAt(plan, c)].join(', ')});`)}
        ${storeResults({ ...plan, variant: { ...plan.variant, deep: 1 } }, outputs)}
      }
    }`;
}

/** Goes through the segment in rounds of one chunk a lane, carrying the fold of all before each round. */
function scan(plan: Plan<FoldLoop>): string {
  const { loop, variant } = plan;
  const { wide, deep } = variant;
  const each = (line: (column: number) => string) => times(wide, line);
  const block = chunkOf(plan);
  const carries = indicesOf(loop, 'carry');
  const result = (row: number, c: number) => {
    const own = loop.identity ? row - 1 : row;
    return `{
      var prefix = ${own < 0 ? 'identity()' : `prefix_${own}_${c}`};
      if (preceded) { prefix = ${own < 0 ? `before${c}` : `combine(before${c}, prefix)`}; }
      ${resultsAt(row, c)} = store(prefix);
    }`;
  };
  return `${loop.identity ? functionOf('identity', loop.identity, 'Accumulator') : ''}
    ${prologue(plan)}
      var carried = start > 0u;
      ${each((c) => `var carry${c}: Accumulator;`)}
      ${carries.length ? `if (carried && count > 0u) {\n${each((c) => `carry${c} = Accumulator(${carriesAt(plan, c).join(', ')});`)}\n}` : ''}
      let advance = uniforms.lanes * ${deep}u;
      for (var done = 0u; done < uniforms.segment; done += advance) {
        let first = done + lane * ${deep}u;
        let rows = count - min(first, count);
        ${each((c) => `var chunk${c}: Accumulator;`)}
        ${eachPoint(plan, (row, c) => `var prefix_${row}_${c}: Accumulator;`)}
        if (rows > 0u) {
          ${foldChunk(plan, (row, c) => `prefix_${row}_${c} = chunk${c};`)}
        }
        for (var reach = 1u; ; reach *= 2u) {
          workgroupBarrier();
          ${each((c) => `shared${c}[thread] = chunk${c};`)}
          workgroupBarrier();
          if (reach == uniforms.lanes) { break; }
          if (lane >= reach && rows > 0u) {
            ${each((c) => `chunk${c} = combine(shared${c}[thread - reach * gap], chunk${c});`)}
          }
        }
        if (rows > 0u) {
          let preceded = carried || lane > 0u;
          ${each((c) => `var before${c} = carry${c};`)}
          if (lane > 0u) {
            ${each((c) => `before${c} = after(carried, carry${c}, shared${c}[thread - gap]);`)}
          }
          ${eachPoint(plan, (row, c) => `var ${resultsAt(row, c)}: Results;\n${ifExists(block, row, c, result(row, c))}`)}
          ${storeResults(plan, block)}
        }
        if (done + advance < count) {
          ${each((c) => `carry${c} = after(carried, carry${c}, shared${c}[thread + (uniforms.lanes - 1u - lane) * gap]);`)}
          carried = true;
        }
      }
    }
    fn after(carried: bool, carry: Accumulator, own: Accumulator) -> Accumulator {
      if (carried) { return combine(carry, own); }
      return own;
    }`;
}

/** The entry point of a reduction or a scan, with its routines. */
export function foldShader(plan: Plan<FoldLoop>): string {
  const { kind, accumulator, load, combine, store } = plan.loop;
  return `${structOf('Accumulator', accumulator)}
    ${functionOf('load', load, 'Accumulator')}
    ${functionOf('combine', combine, 'Accumulator', ['earlier', 'later'], accumulator.length)}
    ${functionOf('store', store, 'Results', ['total'], accumulator.length)}
    ${kind === 'reduce' ? reduce(plan) : scan(plan)}`;
}
