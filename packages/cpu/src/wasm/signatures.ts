// The types that each instruction takes and gives, which follow from its name.
import { OpyardError, suggestion } from '@opyard/core';
import { ENCODING, type Instruction } from './opcodes.js';

/** The type of a local or an expression. */
export type ValueType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128';

/** How an instruction is written. */
export interface Signature {
  /** The function that builds it, since that supplies what follows its opcode. */
  readonly builder: 'op' | 'lane' | 'load' | 'store' | 'shuffle' | 'v128';
  readonly operands: readonly ValueType[];
  /** Meaningless for a store. */
  readonly result: ValueType;
  /** How many lanes there are to choose from, or 0 if it takes no lane. */
  readonly lanes: number;
}

const UNARY =
  /^(eqz|clz|ctz|popcnt|not|a.._true|bitmask|abs|neg|sqrt|ceil|floor|nearest|trunc|demote|promote|ext|convert)/;
const GIVES_I32 = /^(eqz?|ne|[lg][te](_.)?)$/;

function derive(name: Instruction): Signature {
  const [shape, action] = name.split('.') as [string, string];
  const type = (shape.length === 3 ? shape : 'v128') as ValueType;
  const element = (/^i(8|16)/.test(shape) ? 'i32' : shape.slice(0, 3)) as ValueType;
  const of = (operands: ValueType[], result = type, builder: Signature['builder'] = 'op', lanes = 0) => ({
    builder,
    operands,
    result,
    lanes,
  });

  const access = /^(load|store)(?:(\d+)_lane)?/.exec(action);
  if (access) {
    const [builder, lanes] = [access[1] as 'load' | 'store', access[2] ? 128 / Number(access[2]) : 0];
    return of(builder === 'store' || lanes ? ['i32', type] : ['i32'], type, builder, lanes);
  }
  if (type !== 'v128') {
    const source = /_([if]\d\d)/.exec(action)?.[1] as ValueType | undefined;
    return of(source ? [source] : UNARY.test(action) ? [type] : [type, type], GIVES_I32.test(action) ? 'i32' : type);
  }
  const lanes = Number(shape.split('x')[1]);
  if (action === 'const') return of([], type, 'v128');
  if (action === 'shuffle') return of([type, type], type, 'shuffle');
  if (action === 'splat') return of([element]);
  if (action === 'extract_lane') return of([type], element, 'lane', lanes);
  if (action === 'replace_lane') return of([type, element], type, 'lane', lanes);
  if (/^sh[lr]/.test(action)) return of([type, 'i32']);
  if (/^(bitselect|relaxed)/.test(action)) return of([type, type, type]);
  return of(UNARY.test(action) ? [type] : [type, type], /_true|bitmask/.test(action) ? 'i32' : type);
}

/** The error for a mistake in hand-written WebAssembly. */
export const badWasm = (reason: string) => new OpyardError('BAD_CODE', `wasm: ${reason}`);

/** Whether the builder has an instruction of this name. */
export const isInstruction = (name: string): name is Instruction => Object.hasOwn(ENCODING, name);

const known = new Map<Instruction, Signature>();

/** An instruction's signature. */
export function signatureOf(name: Instruction): Signature {
  let signature = known.get(name);
  if (signature) return signature;
  if (!isInstruction(name))
    throw badWasm(`there is no instruction '${String(name)}'.${suggestion(String(name), Object.keys(ENCODING))}`);
  known.set(name, (signature = derive(name)));
  return signature;
}
