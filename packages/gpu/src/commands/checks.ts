import {
  MAX_PRINTED,
  OpyardError,
  PendingFailure,
  REPORT_WORDS,
  reportText,
  showPrinted,
  type Report,
} from '@opyard/core';
import type { Health } from '../adapter/health.js';
import { USAGE } from '../memory/buffer.js';
import type { Dispatch } from './command.js';
import type { CheckMessage } from './command.js';

/** How many dispatches with checks fit in one batch. */
export const SLOTS = 256;
/** Each has four words: the failed check, a claim on the next two, and the value that the check names. */
const STATUS_BYTES = 16 * SLOTS;
/** After the slots come the number of entries and of printed ones, and the entries: a slot, a report's number, and its words. */
const ENTRY_WORDS = 2 + REPORT_WORDS;
const PRINTED = 256;
const ALL_BYTES = STATUS_BYTES + 8 + 4 * ENTRY_WORDS * (SLOTS + PRINTED);

/** `report(prints, message, words)`. A slot's first failure is always kept, and its lines for as long as there is room. */
export const REPORTING = /* wgsl */ `
fn report(prints: bool, message: u32, words: array<u32, ${REPORT_WORDS}>) {
  let slot = 4u * uniforms.opyard_call;
  if (prints) {
    if (atomicLoad(&opyard_status[slot + 2u]) > ${MAX_PRINTED}u || atomicAdd(&opyard_status[slot + 2u], 1u) >= ${MAX_PRINTED}u) { return; }
    if (atomicAdd(&opyard_status[${4 * SLOTS + 1}u], 1u) >= ${PRINTED}u) { return; }
  } else if (atomicOr(&opyard_status[slot + 1u], 1u) != 0u) { return; }
  let entry = ${4 * SLOTS + 2}u + ${ENTRY_WORDS}u * atomicAdd(&opyard_status[${4 * SLOTS}u], 1u);
  atomicStore(&opyard_status[entry], uniforms.opyard_call);
  atomicStore(&opyard_status[entry + 1u], message);
  var kept = words;
  for (var i = 0u; i < ${REPORT_WORDS}u; i++) { atomicStore(&opyard_status[entry + 2u + i], kept[i]); }
}`;

/** Shows what the dispatch in a slot has printed, and gives the text of its failed check if it has reported one. */
function readReports(words: Uint32Array, slot: number, reports: readonly Report[]): string | undefined {
  const entries = Array.from({ length: words[4 * SLOTS]! }, (_, i) =>
    words.subarray(4 * SLOTS + 2 + i * ENTRY_WORDS).subarray(0, ENTRY_WORDS),
  );
  const texts = (kind: Report['kind']) =>
    entries.flatMap((entry) =>
      entry[0] === slot && reports[entry[1]!]!.kind === kind ? reportText(reports[entry[1]!]!, entry.subarray(2)) : [],
    );
  showPrinted(texts('print'), words[4 * slot + 2]!);
  return texts('check')[0];
}

const MAX_IDLE = 16;

interface Waiting {
  readonly messages: readonly CheckMessage[];
  readonly reports: readonly Report[];
  readonly settle: (failure: OpyardError | undefined) => void;
}

function failureOf([failed, claim, low, high]: Uint32Array, messages: readonly CheckMessage[]): OpyardError {
  const message = messages[(claim! >>> 1 || failed!) - 1] ?? 'A check failed.';
  const value = (BigInt(high!) << 32n) | BigInt(low!);
  return new OpyardError('OUT_OF_RANGE', typeof message === 'string' ? message : message(value));
}

/** Gives each dispatch that can fail a slot in a status buffer, and reads those slots back after its batch. */
export class Checks {
  readonly status: GPUBuffer;
  readonly #idle: GPUBuffer[] = [];
  #waiting: Waiting[] = [];

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
  ) {
    this.status = gpu.createBuffer({ size: ALL_BYTES, usage: USAGE.storage | USAGE.copyFrom | USAGE.copyTo });
  }

  /** The slot that the next dispatch will get. */
  get next(): number {
    return this.#waiting.length;
  }

  get full(): boolean {
    return this.next === SLOTS;
  }

  add(dispatch: Dispatch): PendingFailure {
    const { messages = [], reports = [] } = dispatch;
    return new PendingFailure(new Promise((settle) => this.#waiting.push({ messages, reports, settle })), dispatch);
  }

  /** Ends a batch. The function that it returns is to be called once the batch is submitted. */
  close(encoder: GPUCommandEncoder): (() => Promise<void>) | undefined {
    const waiting = this.#waiting;
    if (waiting.length === 0) return undefined;
    this.#waiting = [];
    const staging = this.#idle.pop() ?? this.gpu.createBuffer({ size: ALL_BYTES, usage: USAGE.mapRead | USAGE.copyTo });
    const bytes = waiting.some(({ reports }) => reports.length > 0) ? ALL_BYTES : STATUS_BYTES;
    encoder.copyBufferToBuffer(this.status, 0, staging, 0, bytes);
    encoder.clearBuffer(this.status, 0, bytes);
    return async () => {
      try {
        await this.health.outcome(staging.mapAsync(USAGE.mapRead));
        const words = new Uint32Array(staging.getMappedRange());
        waiting.forEach(({ messages, reports, settle }, i) => {
          const reported = reports.length > 0 && readReports(words, i, reports);
          settle(
            reported
              ? new OpyardError('OUT_OF_RANGE', reported)
              : words[4 * i]
                ? failureOf(words.subarray(4 * i), messages)
                : undefined,
          );
        });
        staging.unmap();
        if (this.#idle.push(staging) > MAX_IDLE) this.#idle.pop()!.destroy();
      } catch (error) {
        for (const { settle } of waiting) settle(error as OpyardError);
      }
    };
  }

  dispose(): void {
    for (const buffer of [this.status, ...this.#idle.splice(0)]) buffer.destroy();
  }
}
