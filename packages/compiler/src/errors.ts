import { distance } from 'fastest-levenshtein';

/** What went wrong, for programs. The message says it for people. */
export type ErrorCode =
  | 'UNKNOWN_FUNCTION'
  | 'NO_KERNEL'
  | 'NO_DEVICE'
  | 'DUPLICATE'
  | 'BAD_CONFIG'
  | 'BAD_ARGUMENT'
  | 'SHAPE_MISMATCH'
  | 'DTYPE_MISMATCH'
  | 'DEVICE_MISMATCH'
  | 'OUT_OF_RANGE'
  | 'BAD_CODE'
  | 'BAD_FILE'
  | 'DISPOSED'
  | 'LIMIT'
  | 'OUT_OF_MEMORY'
  | 'KERNEL_FAILED'
  | 'DEVICE_LOST';

/** The extras of an {@link OpyardError}. `line` and `column` count from 1, in kernel source. */
export interface ErrorDetails {
  readonly cause?: unknown;
  readonly call?: string | undefined;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** Every failure that opyard reports. */
export class OpyardError extends Error {
  override readonly name = 'OpyardError';
  /** The call that failed, such as `Add(float32[2,3], 3) on cpu`. */
  declare readonly call?: string;
  declare readonly line?: number;
  declare readonly column?: number;

  constructor(
    readonly code: ErrorCode,
    /** The message without the call in front. */
    readonly reason: string,
    { cause, call, line, column }: ErrorDetails = {},
  ) {
    super(call ? `${call}: ${reason}` : reason, cause === undefined ? {} : { cause });
    Object.assign(this, call && { call }, line && { line, column });
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Attributes a failure to the call the user made. What is not yet an OpyardError gets the `fallback` code. */
export function blame(thrown: unknown, call: string, fallback: ErrorCode): OpyardError {
  if (!(thrown instanceof OpyardError)) return new OpyardError(fallback, messageOf(thrown), { call, cause: thrown });
  const { code, reason, line, column } = thrown;
  return thrown.call
    ? new OpyardError(code, reason, { call, line, column, cause: thrown })
    : new OpyardError(code, reason, { call, line, column, cause: thrown.cause });
}

/** ` Did you mean 'a' or 'b'?` for the candidates nearest to a misspelt name, or nothing if none is near. */
export function suggestion(name: string, candidates: Iterable<string>): string {
  const wanted = name.slice(0, 100).toLowerCase();
  // A name that has been cut short, such as 'Sub', is nearer to its whole than to any other word.
  const editsTo = (full: string) =>
    wanted.length > 2 && full.startsWith(wanted) ? 1 - wanted.length / full.length : distance(wanted, full);
  const near = [...new Set(candidates)]
    .map((candidate) => ({ candidate, edits: editsTo(candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(wanted.length > 3 ? 2 : 1, wanted.length / 3))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 3);
  return near.length ? ` Did you mean ${near.map(({ candidate }) => `'${candidate}'`).join(' or ')}?` : '';
}

/** A short description of a value that was refused, for a message. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return `'${value.length > 40 ? `${value.slice(0, 40)}...` : value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  const name = (value.constructor as { name?: string } | undefined)?.name ?? 'Object';
  return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`;
}
