import type { MapLoop } from '@opyard/core';
import { functionOf } from '../wgsl/routine.js';
import { times } from '../wgsl/text.js';
import { TILE, type Plan } from './plan.js';
import {
  eachPoint,
  entryPoint,
  existing,
  ifExists,
  inputsAt,
  loadInputs,
  locator,
  resultsAt,
  storeResults,
  type Block,
} from './points.js';

function applyTo(plan: Plan<MapLoop>, block: Block): string {
  return `${loadInputs(plan, block)}
    ${eachPoint(plan, (row, column) => `var ${resultsAt(row, column)}: Results;`)}
    ${eachPoint(plan, (row, column) => ifExists(block, row, column, `${resultsAt(row, column)} = apply(${inputsAt(plan, row, column)});`))}
    ${storeResults(plan, block)}`;
}

function flat(plan: Plan<MapLoop>): string {
  const { wide, threads, inRow, vectors } = plan.variant;
  const rank = plan.loop.shape.length;
  const gap = vectors.length ? 1 : threads;
  const block: Block = {
    columns: 'columns',
    address: (i, _, column) =>
      inRow ? `at0[${i}] + ${existing(column, 'columns')} * uniforms.stride${i}_${rank - 1}` : `at${column}[${i}]`,
  };
  return `${locator(plan.loop, rank)}
    ${entryPoint(plan)}
      let first = group * ${threads * wide}u + thread * ${gap === 1 ? wide : 1}u;
      if (first >= uniforms.points) { return; }
      let columns = (uniforms.points - first + ${gap - 1}u) / ${gap}u;
      ${times(inRow ? 1 : wide, (column) => `let at${column} = locate(first + ${existing(column, 'columns', gap)});`)}
      ${applyTo(plan, block)}
    }`;
}

/** A warp is a few threads deep and several wide, so that it touches whole sectors of memory in both directions. */
function tiles(plan: Plan<MapLoop>): string {
  const { wide, deep, threads, vectors } = plan.variant;
  const height = threads / TILE;
  const [down, across] = [plan.loop.shape.length - 2, plan.loop.shape.length - 1];
  const [warp, columnGap] = vectors.includes('columns') ? [8, 1] : [TILE, TILE];
  const block: Block = {
    rows: 'rows',
    columns: 'columns',
    address: (i, row, column) =>
      `at[${i}] + (row + ${existing(row, 'rows')}) * uniforms.stride${i}_${down} + (column + ${existing(column, 'columns', columnGap)}) * uniforms.stride${i}_${across}`,
  };
  return `${locator(plan.loop, down)}
    ${entryPoint(plan)}
      let band = group / uniforms.tiles_across;
      let row = band % uniforms.tiles_down * ${height * deep}u + thread / ${warp}u % ${height}u * ${deep}u;
      let column = group % uniforms.tiles_across * ${TILE * wide}u + (thread / ${warp * height}u * ${warp}u + thread % ${warp}u) * ${columnGap === 1 ? wide : 1}u;
      if (group >= uniforms.tiles || row >= uniforms.length${down} || column >= uniforms.length${across}) { return; }
      let rows = uniforms.length${down} - row;
      let columns = (uniforms.length${across} - column + ${columnGap - 1}u) / ${columnGap}u;
      let at = locate(band / uniforms.tiles_down);
      ${applyTo(plan, block)}
    }`;
}

/** The entry point of a map, with its routine. */
export function mapShader(plan: Plan<MapLoop>): string {
  return `${functionOf('apply', plan.loop.routine, 'Results')}
    ${plan.variant.strategy === 'tiles' ? tiles(plan) : flat(plan)}`;
}
