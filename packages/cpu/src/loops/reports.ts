// How the CPU keeps what code prints, and the values of a failed check: at the end of each thread's scratch.
import { MAX_PRINTED, OpyardError, REPORT_WORDS, reportText, showPrinted, type Program } from '@opyard/core';
import { SCRATCH_BYTES } from '../threads/pool.js';
import { add, less, load, mul, op, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';

/** An entry is the number of its report, and then its words. */
const ENTRY_BYTES = 4 * (1 + REPORT_WORDS);
/** The entry of a failed check, and then those that are printed. */
export const REPORT_BYTES = ENTRY_BYTES * (1 + MAX_PRINTED);
const FIRST = SCRATCH_BYTES - REPORT_BYTES;

/** A kernel's first words: a failed check's number plus one, the address of its entry, how many lines are printed, and where. */
export const STATUS = ['failure', 'failed', 'printed', 'lines'] as const;
const [FAILED, PRINTED, LINES] = [4, 8, 12];

/** Emits the keeping of one lane's report. Code that prints runs on one thread. */
export function emitReport(fn: FunctionBuilder, prints: boolean, message: number, words: readonly Expr[]): void {
  const write = (entry: Expr) => [message, ...words].forEach((word, i) => fn.store('i32.store', entry, word, 4 * i));
  const first = add(fn.scratch, FIRST);
  if (!prints) {
    return fn.if(op('i32.eqz', load('i32.load', fn.arguments, FAILED)), () => {
      write(first);
      fn.store('i32.store', fn.arguments, first, FAILED);
    });
  }
  const count = fn.let(load('i32.load', fn.arguments, PRINTED));
  fn.if(less(count, MAX_PRINTED + 1), () => fn.store('i32.store', fn.arguments, add(count, 1), PRINTED));
  fn.store('i32.store', fn.arguments, add(first, ENTRY_BYTES), LINES);
  fn.if(less(count, MAX_PRINTED), () => write(fn.let(add(first, mul(add(count, 1), ENTRY_BYTES)))));
}

/** Shows what a kernel has printed, and throws if it has failed. `memory` gives the bytes at an address. */
export function readStatus(
  [failure, failed, printed, lines]: Int32Array,
  { checks, reports }: Program,
  memory: (address: number, bytes: number) => Uint8Array,
): void {
  const textAt = (address: number) => {
    const entry = new Uint32Array(memory(address >>> 0, ENTRY_BYTES).slice().buffer);
    return reportText(reports[entry[0]!]!, entry.subarray(1));
  };
  showPrinted(
    Array.from({ length: Math.min(printed!, MAX_PRINTED) }, (_, i) => textAt(lines! + i * ENTRY_BYTES)),
    printed!,
  );
  if (failure) throw new OpyardError('OUT_OF_RANGE', failed ? textAt(failed) : checks[failure - 1]!);
}
