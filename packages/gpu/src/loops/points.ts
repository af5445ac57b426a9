// What the shaders of maps and folds share: finding a point's operands, and moving the cells of a block of points.
import { POSITION, type Loop, type Nest, type Operand } from '@opyard/core';
import { MAX_PARAMETERS, typeOf } from '../wgsl/routine.js';
import { listed, times } from '../wgsl/text.js';
import type { Plan } from './plan.js';

/** The numbers of the operands with one role. */
export function indicesOf({ operands }: Loop, role: Operand['role']): number[] {
  return operands.flatMap((each, i) => (each.role === role ? i : []));
}

/** `locate(point)`, which gives each operand's address at a point counted in row-major order over the first `rank` axes. */
export function locator({ operands }: Nest, rank: number): string {
  const indices = times(Math.max(0, rank - 1), (k) => {
    const axis = rank - 1 - k;
    const from = k ? `outer${axis + 1}` : 'point';
    return `let outer${axis} = ${from} / uniforms.length${axis};
      let index${axis} = ${from} - outer${axis} * uniforms.length${axis};`;
  });
  const address = (i: number) =>
    [
      `uniforms.offset${i}`,
      ...Array.from({ length: rank }, (_, axis) => `index${axis} * uniforms.stride${i}_${axis}`),
    ].join(' + ');
  return `fn locate(point: u32) -> array<u32, ${operands.length}> {
    ${indices}
    let index0 = ${rank > 1 ? 'outer1' : 'point'};
    return array(${listed(operands.length, address)});
  }`;
}

/** The points that a thread works on at once: `deep` rows, or steps of a fold, of `wide` columns. */
export interface Block {
  /** The address of an operand at one of the points; for a point that does not exist, at one that does. */
  address(operand: number, row: number, column: number): string;
  /** How many of the rows and columns exist; at least one of each does. Left out if all do. */
  readonly rows?: string | undefined;
  readonly columns?: string | undefined;
}

/** `index` times `gap`, or 0 if there are only `count` rows or columns: WebGPU may end a thread that loads out of bounds. */
export function existing(index: number, count: string, gap = 1): string {
  return index ? `select(0u, ${index * gap}u, ${count} > ${index}u)` : '0u';
}

/** Statements that run only for a point that exists. */
export function ifExists({ rows, columns }: Block, row: number, column: number, statements: string): string {
  const tests = [rows && row && `${rows} > ${row}u`, columns && column && `${columns} > ${column}u`].filter(Boolean);
  return tests.length ? `if (${tests.join(' && ')}) {\n${statements}\n}` : statements;
}

/** A statement for each point of a block, column by column. */
export function eachPoint({ variant }: Plan, statement: (row: number, column: number) => string): string {
  return times(variant.wide, (column) => times(variant.deep, (row) => statement(row, column)));
}

const cellName = (operand: number, row: number, column: number) => `cell${operand}_${row}_${column}`;

/** Four packed rows are `wide` vectors. */
function loadPacked(plan: Plan, block: Block, i: number): string {
  const { wide } = plan.variant;
  return `${times(wide, (k) => `let vector${i}_${k} = load${i}(${block.address(i, 0, 0)} + ${existing(4 * k, `${block.rows} * ${wide}u`)});`)}
    ${eachPoint(plan, (row, column) => {
      const cell = row * wide + column;
      return `let ${cellName(i, row, column)} = vector${i}_${cell >> 2}[${cell & 3}];`;
    })}`;
}

/**
 * Loads every input of a block before any is used, so that the loads overlap.
 * A point that does not exist loads another's cells, and never uses them.
 */
export function loadInputs(plan: Plan, block: Block): string {
  const { loop, variant } = plan;
  const loads = indicesOf(loop, 'input').map((i) => {
    const vector = variant.vectors[i];
    if (vector === 'packed') return loadPacked(plan, block, i);
    return eachPoint(plan, (row, column) => {
      const [name, address] = [cellName(i, row, column), block.address(i, row, column)];
      if (loop.operands[i]!.slot === POSITION) return `let ${name} = ${address};`;
      if (!vector) return `let ${name} = load${i}(${address});`;
      const [which, place] = vector === 'columns' ? [row, column] : [column, row];
      return `${place ? '' : `let vector${i}_${which} = load${i}(${address});`}\nlet ${name} = vector${i}_${which}[${place}];`;
    });
  });
  return loads.join('\n');
}

/** The arguments that {@link loadInputs} has loaded for one point. */
export function inputsAt({ loop }: Plan, row: number, column: number): string {
  const cells = indicesOf(loop, 'input').map((i) => cellName(i, row, column));
  return cells.length > MAX_PARAMETERS ? `Inputs(${cells.join(', ')})` : cells.join(', ');
}

/** The variable that holds the `Results` of one point for {@link storeResults}. */
export const resultsAt = (row: number, column: number): string => `results_${row}_${column}`;

function storePacked({ loop, variant }: Plan, block: Block, i: number, value: (row: number, column: number) => string) {
  const { wide } = variant;
  const cellCount = `${block.rows} * ${wide}u`;
  return times(wide, (k) => {
    const cells = listed(4, (lane) => value(Math.floor((4 * k + lane) / wide), (4 * k + lane) % wide));
    const vector = `array<${typeOf(loop.operands[i]!.cell)}, 4>(${cells})`;
    return `if (${cellCount} > ${4 * k}u) {
      store${i}(${block.address(i, 0, 0)} + ${4 * k}u, ${vector}, ${cellCount} - ${4 * k}u);
    }`;
  });
}

/** Stores the results of every point of a block that exists. */
export function storeResults(plan: Plan, block: Block): string {
  const { loop, variant } = plan;
  const stores = indicesOf(loop, 'output').map((i, field) => {
    const vector = variant.vectors[i];
    const value = (row: number, column: number) => `${resultsAt(row, column)}.cell${field}`;
    if (vector === 'packed') return storePacked(plan, block, i, value);
    return eachPoint(plan, (row, column) => {
      const store = (args: string) =>
        ifExists(block, row, column, `store${i}(${block.address(i, row, column)}, ${args});`);
      if (!vector) return store(value(row, column));
      if (vector === 'columns' ? column : row) return '';
      const [count, present] = vector === 'columns' ? [variant.wide, block.columns] : [variant.deep, block.rows];
      const cells = listed(count, (k) => (vector === 'columns' ? value(row, k) : value(k, column)));
      return store(`array<${typeOf(loop.operands[i]!.cell)}, ${count}>(${cells}), ${present ?? `${count}u`}`);
    });
  });
  return stores.join('\n');
}

/** The head of a loop's entry point. `group` numbers the workgroups, and `thread` the threads of one. */
export function entryPoint({ variant }: Plan): string {
  return `@compute @workgroup_size(${variant.threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let group = group_number(id);`;
}
