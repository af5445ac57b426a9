// Amounts of memory, as people write them.
import { OpyardError, describeValue } from '@opyard/core';

const PREFIXES = ['', 'K', 'M', 'G', 'T'];

/** A number of bytes, from a number or from text such as `512MiB` or `2 GB`. A bare `M` is `MiB`. */
export function parseBytes(given: number | string, what: string): number {
  const [, count, prefix = '', unit] = /^(\d+(?:\.\d+)?)\s*(?:([KMGT])(iB|B)?|B)?$/i.exec(String(given).trim()) ?? [];
  const base = unit?.toUpperCase() === 'B' ? 1000 : 1024;
  const bytes = Math.floor(Number(count) * base ** PREFIXES.indexOf(prefix.toUpperCase()));
  if (bytes > 0) return bytes;
  throw new OpyardError('BAD_ARGUMENT', `${what} is a size such as 512MiB or 2GB, not ${describeValue(given)}.`);
}

/** A number of bytes in the form that {@link parseBytes} takes. It is rounded up, so what it says is enough. */
export function formatBytes(bytes: number): string {
  const power = PREFIXES.findLastIndex((_, each) => each === 0 || bytes >= 1024 ** each);
  const count = bytes / 1024 ** power;
  return `${count < 10 ? Math.ceil(count * 10) / 10 : Math.ceil(count)}${power ? `${PREFIXES[power]}i` : ''}B`;
}
