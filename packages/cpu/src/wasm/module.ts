// The binary format of a module with one function.
import type { Bytes } from './expressions.js';
import { CONTROL, leb128 } from './opcodes.js';
import type { ValueType } from './signatures.js';

/** The most pages of 64 KiB that a 32-bit memory can have. */
export const MAX_PAGES = 65_536;

const PREAMBLE = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** The number of each section. */
export const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 };
/** The byte that stands for each type. */
export const TYPE_CODES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const FUNCTION_TYPE = 0x60;
const MEMORY = 0x02;
const LIMITS = { bounded: 0x01, shared: 0x03 };
const FIRST_FUNCTION = [0x00, 0];

/** A function that returns nothing, over a memory that is shared or not. */
export interface Definition {
  readonly parameters: readonly ValueType[];
  readonly locals: readonly ValueType[];
  readonly body: readonly Bytes[];
  readonly shared: boolean;
}

/** An indexed loop: this runs for every byte, mostly before the engine has optimised it. */
function flatten(bytes: readonly Bytes[], into: number[] = []): number[] {
  for (let i = 0; i < bytes.length; i++) {
    const each = bytes[i]!;
    if (typeof each === 'number') into.push(each);
    else flatten(each, into);
  }
  return into;
}

function sized(...bytes: Bytes[]): number[] {
  const content = flatten(bytes);
  return leb128(content.length).concat(content);
}

const name = (text: string) => sized([...new TextEncoder().encode(text)]);
const vector = (items: readonly Bytes[]): Bytes => [leb128(items.length), items];
const section = (id: number, entry: Bytes): Bytes => [id, sized(vector([entry]))];

/** A module that imports a memory as `env.memory`, and exports the function as `run`. */
export function encodeModule({ parameters, locals, body, shared }: Definition): Uint8Array<ArrayBuffer> {
  const code = sized(vector(locals.map((type) => [1, TYPE_CODES[type]])), body, CONTROL.end);
  const limits = [shared ? LIMITS.shared : LIMITS.bounded, leb128(1), leb128(MAX_PAGES)];
  const head = flatten([
    PREAMBLE,
    section(SECTION.type, [FUNCTION_TYPE, vector(parameters.map((type) => TYPE_CODES[type])), vector([])]),
    section(SECTION.import, [name('env'), name('memory'), MEMORY, limits]),
    section(SECTION.function, 0),
    section(SECTION.export, [name('run'), FIRST_FUNCTION]),
    [SECTION.code, leb128(1 + code.length), leb128(1)],
  ]);
  return new Uint8Array(head.concat(code));
}
