// How a loop's shader reaches memory: a binding for each slot, and functions that load and store each operand.
import { POSITION, bytesOf, type Cell } from '@opyard/core';
import type { Declaration } from '../commands/shader.js';
import { typeOf } from '../wgsl/routine.js';
import { listed, times } from '../wgsl/text.js';
import type { Plan } from './plan.js';

/** One slot as the shader sees it. */
export interface Binding {
  readonly name: string;
  /** In one element. A store writes whole elements, since WGSL lets a store to a vector's part rewrite the rest. */
  readonly words: number;
  /** True where threads write different bytes of one word, or update the same. */
  readonly atomic: boolean;
  readonly updates: boolean;
  readonly writes: boolean;
  readonly pages: number;
}

/** The slots that a shader binds, in order, with how many pages of `pageBytes` each takes. */
export interface Paging {
  readonly pages: ReadonlyMap<number, number>;
  readonly pageBytes: number;
  /** True if a buffer may end within a vector, so that all are bound as single words. */
  readonly byWords?: boolean;
}

const elementOf = (words: number) => (words === 1 ? 'u32' : `vec${words}u`);

/** How many cells of an operand a thread moves at once. */
export function countOf({ variant }: Plan, operand: number): number {
  const vector = variant.vectors[operand];
  return vector === undefined ? 1 : vector === 'columns' ? variant.wide : variant.deep;
}

/** One way in which a shader uses a slot. */
export interface Move {
  readonly slot: number;
  readonly op: 'load' | 'store' | 'update';
  readonly bytes: number;
}

function bindingOf(moves: readonly Move[], index: number, pages: number, isWritten: boolean): Binding {
  const stores = moves.filter(({ op }) => op !== 'load').map(({ bytes }) => bytes);
  const bytes = stores.length ? Math.min(...stores) : Math.max(1, ...moves.map((each) => each.bytes));
  const updates = moves.some(({ op }) => op === 'update');
  return {
    name: `buffer${index}`,
    words: Math.min(4, Math.ceil(bytes / 4)),
    atomic: updates || (bytes < 4 && stores.length > 0),
    updates,
    writes: isWritten || stores.length > 0,
    pages,
  };
}

/** `get_`, `word_` and `put_` functions, which hide a binding's pages. */
function elementFunctions({ name, words, atomic, updates, writes, pages }: Binding, pageBytes: number): string {
  const perPage = pageBytes / 4 / words;
  const onPage = (use: (place: string) => string) =>
    pages === 1
      ? use(`${name}_0[index]`)
      : `switch (index / ${perPage}u) {
           ${times(pages, (page) => `${page ? `case ${page}u` : 'default'}: { ${use(`${name}_${page}[index % ${perPage}u]`)} }`)}
         }`;
  const get = `fn get_${name}(index: u32) -> ${elementOf(words)} {
    ${onPage((place) => `return ${atomic ? `atomicLoad(&${place})` : place};`)}
  }
  fn word_${name}(word: u32) -> u32 { return get_${name}(word / ${words}u)${words > 1 ? `[word % ${words}u]` : ''}; }`;
  if (!writes) return get;
  const update = (verb: string, atomicFunction: string) =>
    `fn ${verb}_${name}(index: u32, value: u32) -> u32 {\n${onPage((place) => `return ${atomicFunction}(&${place}, value);`)}\n}`;
  // Flipping exactly the bits that differ leaves other threads' bytes alone, whenever they change.
  return `${get}
  ${updates ? `${update('add', 'atomicAdd')}\n${update('max', 'atomicMax')}` : ''}
  fn put_${name}(index: u32, value: ${elementOf(words)}${atomic ? ', mask: u32' : ''}) {
    ${onPage((place) => (atomic ? `atomicXor(&${place}, (atomicLoad(&${place}) ^ value) & mask);` : `${place} = value;`))}
  }`;
}

function narrowCell(cell: Cell, word: string, bit: string): string {
  const bits = 8 * bytesOf(cell);
  if (cell.startsWith('u')) return `(${word} >> ${bit}) & ${2 ** bits - 1}u`;
  return `u32(i32(${word} << (${32 - bits}u - ${bit})) >> ${32 - bits}u)`;
}

/** The body of a function that returns the `count` cells from `address`, which is a multiple of `count`. */
export function loadBody({ name, words }: Binding, cell: Cell, count: number): string {
  const bytes = bytesOf(cell);
  const total = (bytes * count) / 4;
  if (total < 1)
    return `return ${narrowCell(cell, `word_${name}(address / ${4 / bytes}u)`, `(address % ${4 / bytes}u * ${8 * bytes}u)`)};`;
  const whole = total >= words;
  const unit = whole ? words : 1;
  const first = `address / ${count}u * ${total / unit}u`;
  const word = (i: number) => `part${Math.floor(i / unit)}${unit > 1 ? `[${i % unit}]` : ''}`;
  const cells = listed(count, (k) => {
    if (bytes >= 4) return bytes === 4 ? word(k) : `vec2u(${word(2 * k)}, ${word(2 * k + 1)})`;
    return narrowCell(cell, word(Math.floor((k * bytes) / 4)), `${(8 * k * bytes) % 32}u`);
  });
  return `${times(total / unit, (i) => `let part${i} = ${whole ? 'get' : 'word'}_${name}(${first} + ${i}u);`)}
    return ${count === 1 ? cells : `array(${cells})`};`;
}

/** The statements that store `value`, which is `count` cells, from `address`. */
export function storeBody({ name, words, atomic }: Binding, cell: Cell, count: number): string {
  const bytes = bytesOf(cell);
  const total = (bytes * count) / 4;
  const mask = `${2 ** (8 * Math.min(4, bytes)) - 1}u`;
  if (total < 1) {
    return `let bit = address % ${4 / bytes}u * ${8 * bytes}u;
      put_${name}(address / ${4 / bytes}u, value << bit, ${mask} << bit);`;
  }
  const at = (k: number) => (count === 1 ? 'value' : `value[${k}]`);
  const word = (i: number) => {
    if (bytes >= 4) return bytes === 4 ? at(i) : `${at(i >> 1)}[${i & 1}]`;
    return Array.from(
      { length: 4 / bytes },
      (_, k) => `((${at((4 * i) / bytes + k)} & ${mask}) << ${8 * k * bytes}u)`,
    ).join(' | ');
  };
  return times(total / words, (i) => {
    const element = `${elementOf(words)}(${listed(words, (k) => word(i * words + k))})`;
    return `put_${name}(address / ${count}u * ${total / words}u + ${i}u, ${element}${atomic ? `, ${2 ** 32 - 1}u` : ''});`;
  });
}

function operandFunctions(plan: Plan, i: number, binding: Binding): string {
  const { role, cell } = plan.loop.operands[i]!;
  const count = countOf(plan, i);
  const type = count === 1 ? typeOf(cell) : `array<${typeOf(cell)}, ${count}>`;
  const load = `fn load${i}(address: u32) -> ${type} {\n${loadBody(binding, cell, count)}\n}`;
  if (role !== 'output') return load;
  if (count === 1) return `fn store${i}(address: u32, value: ${type}) {\n${storeBody(binding, cell, count)}\n}`;
  // No other thread writes to this vector, so the cells past the end of the row can be written back as they were.
  return `${load}
    fn store${i}(address: u32, cells: ${type}, count: u32) {
      var value = cells;
      if (count < ${count}u) {
        let old = load${i}(address);
        ${times(count - 1, (k) => `value[${k + 1}] = select(old[${k + 1}], cells[${k + 1}], count > ${k + 1}u);`)}
      }
      ${storeBody(binding, cell, count)}
    }`;
}

/** The binding of each slot that some moves use, with their declarations and their `get_` and `put_` functions. */
export function bindingsOf(
  given: readonly Move[],
  { pages, pageBytes, byWords }: Paging,
  written: readonly number[] = [],
) {
  const moves = byWords ? given.map((move) => ({ ...move, bytes: Math.min(4, move.bytes) })) : given;
  const bindings = new Map(
    Array.from(pages, ([slot, count], index) => [
      slot,
      bindingOf(
        moves.filter((move) => move.slot === slot),
        index,
        count,
        written.includes(slot),
      ),
    ]),
  );
  const buffers = [...bindings.values()].flatMap(({ name, words, atomic, writes, pages: length }) =>
    Array.from({ length }, (_, page) => ({
      name: `${name}_${page}`,
      element: atomic ? 'atomic<u32>' : elementOf(words),
      writes,
    })),
  );
  return {
    bindings,
    buffers,
    wgsl: Array.from(bindings.values(), (binding) => elementFunctions(binding, pageBytes)).join('\n'),
  };
}

/** The bindings of a plan, and `load<i>`, `store<i>` and `look_up<input>` for its operands. Addresses count cells. */
export function accessOf(plan: Plan, paging: Paging): { buffers: Declaration[]; wgsl: string } {
  const { loop } = plan;
  const lookups = loop.kind === 'map' ? loop.lookups : [];
  const moves = [
    ...loop.operands.map(({ role, slot, cell }, i): Move => ({
      slot,
      op: role === 'output' ? 'store' : 'load',
      bytes: bytesOf(cell) * countOf(plan, i),
    })),
    ...lookups.map(({ slot, cell }): Move => ({ slot, op: 'load', bytes: bytesOf(cell) })),
  ];
  const { bindings, buffers, wgsl } = bindingsOf(moves, paging);
  const functions = [
    ...loop.operands.map(({ slot }, i) => (slot === POSITION ? '' : operandFunctions(plan, i, bindings.get(slot)!))),
    ...lookups.map(
      ({ input, slot, cell }) => `fn look_up${input}(index: u32) -> ${typeOf(cell)} {
        let address = uniforms.lookup${input} + index;
        ${loadBody(bindings.get(slot)!, cell, 1)}
      }`,
    ),
    wgsl,
  ];
  return { buffers, wgsl: functions.join('\n') };
}
