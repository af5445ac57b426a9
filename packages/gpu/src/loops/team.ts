// The shader of a team loop.
import { bytesOf, operandsOf, statementsOf, type Address, type Cell, type TeamStatement } from '@opyard/core';
import type { Declaration } from '../commands/shader.js';
import { blockOf, termOf, typeOf, type TeamText } from '../wgsl/routine.js';
import { listed, times } from '../wgsl/text.js';
import { bindingsOf, loadBody, storeBody, type Move, type Paging } from './access.js';
import { locator } from './points.js';
import { positionsOf, wordsIn, type TeamPlan } from './team-plan.js';

type Access = Extract<TeamStatement, Address>;

const countOf = (access: Access) =>
  access.op === 'load' ? access.results.length : access.op === 'store' ? access.args.length : 1;
const operandFunction = (access: Access, operand: number) =>
  `${access.op === 'update' ? access.opcode : access.op}${operand}_${countOf(access)}`;
const ATOMIC = { add: 'atomicAdd', max: 'atomicMax' };

/** Reads, writes and updates one word of a bank. */
interface Words {
  get(word: string): string;
  put(word: string, value: string): string;
  update(word: string, opcode: 'add' | 'max', value: string): string;
}

function wordsOf({ banks, teams, threads, operands }: TeamPlan, number: number): Words {
  const { memory, access, perThread, words } = banks[number]!;
  if (memory === 'scratch') {
    const [scratch, before] = [operands.length - 1, teams * wordsIn(banks.slice(0, number), 'scratch', threads)];
    // Threads that each have an array tend to be at the same place in it, so their cells lie side by side.
    const at = (word: string) =>
      `scratch + ${before}u + ${perThread ? `(${word}) * ${teams * threads}u + thread` : `team * ${words}u + ${word}`}`;
    return {
      get: (word) => `load${scratch}_1(${at(word)})`,
      put: (word, value) => `store${scratch}_1(${at(word)}, ${value});`,
      update: (word, opcode, value) => `${opcode}${scratch}_1(${at(word)}, ${value})`,
    };
  }
  const own = (word: string) => (memory === 'shared' && teams > 1 ? `team * ${words}u + ${word}` : word);
  const cell = (word: string) =>
    access === 'quads' ? `bank${number}[(${own(word)}) / 4u][(${word}) % 4u]` : `bank${number}[${own(word)}]`;
  return {
    get: (word) => (access === 'atomic' ? `atomicLoad(&${cell(word)})` : cell(word)),
    put: (word, value) =>
      access === 'atomic' ? `atomicStore(&${cell(word)}, ${value});` : `${cell(word)} = ${value};`,
    update: (word, opcode, value) => `${ATOMIC[opcode]}(&${cell(word)}, ${value})`,
  };
}

/**
 * The greatest offset that goes with each index of an array. Dawn clamps every index that it cannot prove to be in range.
 * If the index is clamped once, for all its offsets, it can.
 */
function reachesOf(accesses: readonly Access[]): (access: Access) => number {
  const reaches = new Map<string, number>();
  const keyOf = ({ array, index }: Access) => `${array} ${termOf(index)}`;
  for (const access of accesses)
    reaches.set(keyOf(access), Math.max(reaches.get(keyOf(access)) ?? 0, access.offset + countOf(access)));
  return (access) => reaches.get(keyOf(access))!;
}

function bankAccess(
  plan: TeamPlan,
  access: Access,
  reach: number,
  { cell, bank, start }: { cell: Cell; bank: number; start: number },
): string {
  const [width, words, { memory, words: size }] = [bytesOf(cell) / 4, wordsOf(plan, bank), plan.banks[bank]!];
  const last = (size - start) / width - reach;
  const index = memory === 'shared' ? `min(${termOf(access.index)}, ${last}u)` : termOf(access.index);
  const word = (i: number, half = 0) =>
    `${index}${width > 1 ? ' * 2u' : ''} + ${start + (access.offset + i) * width + half}u`;
  if (access.op === 'update')
    return `let ${termOf(access.to)} = ${words.update(word(0), access.opcode, termOf(access.from))};`;
  const values = (access.op === 'load' ? access.results : access.args).map(termOf);
  if (plan.banks[bank]!.access === 'quads' && values.length === 4) {
    const quad = `bank${bank}[${plan.teams > 1 ? `team * ${plan.banks[bank]!.words / 4}u + ` : ''}min(${termOf(access.index)} / 4u, ${Math.floor(last / 4)}u) + ${(start + access.offset) / 4}u]`;
    if (access.op === 'store') return `${quad} = vec4u(${values.join(', ')});`;
    return `let ${values[0]}_all = ${quad};\n${times(4, (i) => `let ${values[i]} = ${values[0]}_all[${i}];`)}`;
  }
  return times(values.length, (i) =>
    access.op === 'load'
      ? `let ${values[i]} = ${width > 1 ? `vec2u(${listed(2, (half) => words.get(word(i, half)))})` : words.get(word(i))};`
      : times(width, (half) => words.put(word(i, half), width > 1 ? `${values[i]}[${half}]` : values[i]!)),
  );
}

function operandAccess({ teams, threads }: TeamPlan, access: Access, operand: number): string {
  const call = (...args: string[]) =>
    `${operandFunction(access, operand)}(${[`at[${operand}] + ${termOf(access.index)} + ${access.offset}u`, ...args].join(', ')})`;
  if (access.op === 'update') return `let ${termOf(access.to)} = ${call(termOf(access.from))};`;
  const values = (access.op === 'load' ? access.results : access.args).map(termOf);
  if (access.op === 'store') {
    const store = `${call(values.length > 1 ? `array(${values.join(', ')})` : values[0]!)};`;
    return teams > 1 && threads > 1 ? `if (exists) { ${store} }` : store;
  }
  if (values.length === 1) return `let ${values[0]} = ${call()};`;
  return `let ${values[0]}_all = ${call()};\n${times(values.length, (i) => `let ${values[i]} = ${values[0]}_all[${i}];`)}`;
}

/** The bindings of a team loop, and a function for each way in which it uses each operand. */
function accessOf(
  plan: TeamPlan,
  accesses: readonly Access[],
  paging: Paging,
): { buffers: Declaration[]; wgsl: string } {
  const uses = new Map<string, Move & { access: Access; cell: Cell; count: number }>();
  for (const given of accesses) {
    const array = plan.arrays[given.array]!;
    if ('bank' in array && plan.banks[array.bank]!.memory !== 'scratch') continue;
    const word =
      'bank' in array &&
      (given.op === 'load'
        ? { results: given.results.slice(0, 1) }
        : given.op === 'store' && { args: given.args.slice(0, 1) });
    const [access, operand] = [
      { ...given, ...word } as Access,
      'bank' in array ? plan.operands.length - 1 : array.operand,
    ];
    const [{ slot, cell }, count] = [plan.operands[operand]!, countOf(access)];
    uses.set(operandFunction(access, operand), {
      slot,
      bytes: bytesOf(cell) * count,
      op: access.op,
      access,
      cell,
      count,
    });
  }
  const written = plan.operands.flatMap(({ role, slot }) => (role === 'output' ? slot : []));
  const { bindings, buffers, wgsl } = bindingsOf([...uses.values()], paging, written);
  const functions = Array.from(uses, ([name, { slot, access, cell, count }]) => {
    const [binding, type] = [bindings.get(slot)!, count > 1 ? `array<${typeOf(cell)}, ${count}>` : typeOf(cell)];
    if (access.op === 'update')
      return `fn ${name}(address: u32, value: u32) -> u32 { return ${access.opcode}_${binding.name}(address, value); }`;
    return access.op === 'load'
      ? `fn ${name}(address: u32) -> ${type} {\n${loadBody(binding, cell, count)}\n}`
      : `fn ${name}(address: u32, value: ${type}) {\n${storeBody(binding, cell, count)}\n}`;
  });
  return { buffers, wgsl: [...functions, wgsl].join('\n') };
}

function declarationsOf({ banks, teams }: TeamPlan, memory: 'shared' | 'private'): string {
  return times(banks.length, (i) => {
    const { memory: own, access, words } = banks[i]!;
    if (own !== memory || words === 0) return '';
    if (memory === 'private') return `var bank${i}: array<u32, ${words}>;`;
    const element = { words: 'u32', quads: 'vec4u', atomic: 'atomic<u32>' }[access];
    return `var<workgroup> bank${i}: array<${element}, ${(teams * words) / (access === 'quads' ? 4 : 1)}>;`;
  });
}

/** Gives all threads the first one's value of a condition, in the one way that WGSL accepts as uniform. */
const AGREED = /* wgsl */ `
var<workgroup> verdict: u32;
fn agreed(thread: u32, condition: bool) -> bool {
  if (thread == 0u) { verdict = u32(condition); }
  return workgroupUniformLoad(&verdict) != 0u;
}`;

/** The text and the bindings of a team loop's shader. */
export function teamShader(plan: TeamPlan, paging: Paging): { buffers: Declaration[]; wgsl: string } {
  const { routine, threads, teams, banks, words, broadcast } = plan;
  const statements = statementsOf(routine.body);
  const hasScratch = banks.some(({ memory, perThread, words: size }) => memory === 'scratch' && !perThread && size > 0);
  const accesses = statements.filter((each) => 'array' in each);
  const reachOf = reachesOf(accesses);
  const text: TeamText = {
    condition: (term) => (broadcast.has(term) ? `agreed(thread, ${termOf(term)})` : termOf(term)),
    statement(statement) {
      if (statement.op === 'barrier')
        return hasScratch ? 'storageBarrier();\nworkgroupBarrier();' : 'workgroupBarrier();';
      if (statement.op === 'shuffle')
        return `let ${termOf(statement.to)} = subgroupShuffleXor(${termOf(operandsOf(statement)[0]!)}, ${statement.mask}u);`;
      const array = plan.arrays[statement.array]!;
      return 'bank' in array
        ? bankAccess(plan, statement, reachOf(statement), array)
        : operandAccess(plan, statement, array.operand);
    },
  };
  const { buffers, wgsl: access } = accessOf(plan, accesses, paging);
  const given = [
    `thread % ${threads}u`,
    ...words.map((_, i) => `uniforms.word${i}`),
    ...positionsOf(plan).map((i) => `at[${i}]`),
  ];
  // Teams past the last point must still reach the barriers. They run that point again, and store nothing.
  const wgsl = `${statements.some(({ op }) => op === 'shuffle') ? 'enable subgroups;' : ''}
    ${declarationsOf(plan, 'shared')}${broadcast.size > 0 ? AGREED : ''}
    ${plan.operands.length > 0 ? locator(plan, plan.shape.length) : ''}
    @compute @workgroup_size(${teams * threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let team = ${teams > 1 ? `thread / ${threads}u` : '0u'};
      let point = group_number(id) * ${teams}u + team;
      let exists = point < uniforms.points;
      ${teams > 1 && threads > 1 ? '' : 'if (!exists) { return; }'}
      ${plan.operands.length > 0 ? 'let at = locate(min(point, uniforms.points - 1u));' : ''}
      ${plan.scratchBytes > 0 ? `let scratch = at[${plan.operands.length - 1}] + id.x * ${teams * wordsIn(banks, 'scratch', threads)}u;` : ''}
      ${declarationsOf(plan, 'private')}
      ${times(given.length, (i) => `let ${termOf(routine.inputs[i]!)} = ${given[i]};`)}
      ${blockOf(routine.body, text)}
    }
    ${access}`;
  return { buffers, wgsl };
}
