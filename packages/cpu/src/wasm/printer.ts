// The text format of a module that FunctionBuilder made. It reads the bytes, so building pays nothing for it.
import { MAX_PAGES, SECTION, TYPE_CODES } from './module.js';
import { CONTROL, ENCODING, type Instruction } from './opcodes.js';
import { signatureOf } from './signatures.js';

const WIDTH = 120;
const PARAMETERS = ['arguments', 'from', 'to', 'scratch'];
const PREFIXES = [0xfc, 0xfd];
const SHARED_FLAG = 2;

/** An instruction in the folded form, with its operands or its body. */
interface Node {
  readonly head: string;
  readonly children: readonly Node[];
  /** A block always takes several lines. */
  readonly block?: boolean;
}

class Reader {
  at = 8;
  constructor(readonly bytes: Uint8Array) {}

  byte = () => this.bytes[this.at++]!;
  take = (count: number) => this.bytes.slice(this.at, (this.at += count));
  unsigned = () => Number(this.integer(false));

  /** A number in the LEB128 encoding. */
  integer(signed: boolean): bigint {
    let [value, bits, byte] = [0n, 0, 0x80];
    for (; byte & 0x80; bits += 7) value |= BigInt((byte = this.byte()) & 0x7f) << BigInt(bits);
    return signed ? BigInt.asIntN(bits, value) : value;
  }

  /** Moves on to a later section's content, and gives the position of its end. */
  section(id: number): number {
    for (;;) {
      const [found, size] = [this.byte(), this.unsigned()];
      if (found === id) return this.at + size;
      this.at += size;
    }
  }

  /** The bytes of the next opcode, joined as `Array.join` does. */
  opcode(): string {
    const start = this.at;
    if (PREFIXES.includes(this.byte())) this.unsigned();
    return this.bytes.subarray(start, this.at).join();
  }
}

/** An instruction's name, with what follows its opcode. */
function headOf(name: Instruction, reader: Reader): string {
  const { builder, lanes } = signatureOf(name);
  const parts: (string | number)[] = [name];
  if (builder === 'shuffle') parts.push(...reader.take(16));
  if (builder === 'v128')
    parts.push('i32x4', ...Array.from(new Uint32Array(reader.take(16).buffer), (word) => `0x${word.toString(16)}`));
  if (builder === 'load' || builder === 'store') {
    const [, offset] = [reader.unsigned(), reader.unsigned()];
    if (offset) parts.push(`offset=${offset}`);
  }
  if (lanes) parts.push(reader.byte());
  return parts.join(' ');
}

/** The statements of the function. A local that is first set to one of the call's words gets its name in `locals`. */
function decode(reader: Reader, locals: string[], words: readonly string[]): Node[] {
  const names = new Map(Object.entries(ENCODING).map(([name, bytes]) => [bytes.join(), name as Instruction]));
  const read = new Set<number>();

  function nameAfterWord(index: number, { head, children }: Node): void {
    if (read.has(index) || !head.includes('.load') || children[0]!.head !== 'local.get $arguments') return;
    const word = words[Number(/offset=(\d+)/.exec(head)?.[1] ?? 0) / 4]?.replace(/\W/g, '_');
    if (word) locals[index] = locals.includes(word) ? `${word}.${index}` : word;
  }

  /** Reads up to the next `end` or `else`. Every value is used once, so what is left on the stack is statements. */
  function body(): Node[] {
    const stack: Node[] = [];
    const push = (head: string, operands = 0) => stack.push({ head, children: stack.splice(stack.length - operands) });
    const block = (head: string, children = body()): Node => ({ head, children, block: true });
    for (;;) {
      const opcode = reader.opcode();
      switch (Number(opcode)) {
        case CONTROL.end:
        case CONTROL.else:
          return stack;
        case CONTROL.block:
        case CONTROL.loop:
          reader.byte();
          stack.push(block(Number(opcode) === CONTROL.loop ? 'loop' : 'block'));
          break;
        case CONTROL.if: {
          reader.byte();
          const parts = [stack.pop()!, block('then')];
          if (reader.bytes[reader.at - 1] === CONTROL.else) parts.push(block('else'));
          stack.push(block('if', parts));
          break;
        }
        case CONTROL.br:
          push(`br ${reader.unsigned()}`);
          break;
        case CONTROL.brIf:
          push(`br_if ${reader.unsigned()}`, 1);
          break;
        case CONTROL.select:
          push('select', 3);
          break;
        case CONTROL.localGet:
        case CONTROL.localSet: {
          const [index, sets] = [reader.unsigned(), Number(opcode) === CONTROL.localSet];
          if (sets) nameAfterWord(index, stack.at(-1)!);
          read.add(index);
          push(`local.${sets ? 'set' : 'get'} $${locals[index]}`, Number(sets));
          break;
        }
        case CONTROL.i32Const:
        case CONTROL.i64Const:
          push(`${Number(opcode) === CONTROL.i32Const ? 'i32' : 'i64'}.const ${reader.integer(true)}`);
          break;
        default: {
          const name = names.get(opcode);
          if (name) push(headOf(name, reader), signatureOf(name).operands.length);
          else {
            reader.byte();
            push('memory.fill', 3);
          }
        }
      }
    }
  }
  return body();
}

const inline = ({ head, children }: Node): string => `(${[head, ...children.map(inline)].join(' ')})`;

function format(node: Node, indent: string): string {
  const line = node.block ? undefined : indent + inline(node);
  if (line !== undefined && line.length <= WIDTH) return line;
  return `${indent}(${[node.head, ...node.children.map((child) => format(child, `${indent}  `))].join('\n')})`;
}

/** A generated module in WebAssembly's text format. `words` are the names of the call's words, to name locals after. */
export function printWasm(code: Uint8Array, words: readonly string[] = []): string {
  const reader = new Reader(code);
  // The import ends with the memory's flags, and its least and greatest size in one and three bytes.
  reader.at = reader.section(SECTION.import);
  const shared = code[reader.at - 5]! & SHARED_FLAG ? ' shared' : '';
  reader.section(SECTION.code);
  const [, , count] = [reader.unsigned(), reader.unsigned(), reader.unsigned()];
  const typeOf = (byte: number) => Object.entries(TYPE_CODES).find(([, each]) => each === byte)![0];
  const types = Array.from({ length: count }, () => typeOf(reader.take(2)[1]!));
  const locals = [...PARAMETERS, ...types.map((_, i) => String(PARAMETERS.length + i))];
  const statements = decode(reader, locals, words);

  const declarations = types.map((type, i) => `(local $${locals[PARAMETERS.length + i]} ${type})`);
  const rows = Array.from({ length: Math.ceil(count / 5) }, (_, row) => declarations.slice(5 * row, 5 * row + 5));
  return (
    [
      '(module',
      `  (import "env" "memory" (memory 1 ${MAX_PAGES}${shared}))`,
      `  (func (export "run") ${PARAMETERS.map((name) => `(param $${name} i32)`).join(' ')}`,
      ...rows.map((row) => `    ${row.join(' ')}`),
      ...statements.map((statement) => format(statement, '    ')),
    ].join('\n') + '))\n'
  );
}
