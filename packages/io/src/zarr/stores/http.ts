import { setTimeout } from 'node:timers/promises';
import { messageOf } from '@opyard/core';
import { badFile } from '../../format.js';
import { locationOf } from './location.js';
import { checkRoots, isConfined } from './roots.js';
import type { Part, Range, Store } from './store.js';

/** A server's answer, with all of its body. */
export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly body: Uint8Array;
}

/** The pauses before a request is made again, in milliseconds. */
const PAUSES = [100, 400, 1500];

/** Makes a request, and again if the server is busy or the connection breaks. `make` is called for each try. */
export async function ask(make: () => Request | Promise<Request>): Promise<Answer> {
  for (let tries = 0; ; tries++) {
    const [request, last] = [await make(), tries === PAUSES.length];
    try {
      // A redirection could lead out of the roots.
      const response = await fetch(request, { redirect: isConfined() ? 'manual' : 'follow' });
      const { status, headers } = response;
      const body = new Uint8Array(await response.arrayBuffer());
      if (last || (status < 500 && status !== 429)) return { status, headers, body };
    } catch (error) {
      const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      if (last) throw badFile(`${new URL(request.url).host} does not answer: ${messageOf(cause) || cause.code}.`);
    }
    await setTimeout(PAUSES[tries]);
  }
}

/** The headers that ask for a range. */
export function rangeHeaders(range: Range | undefined): Record<string, string> {
  if (!range) return {};
  return { range: range.start < 0 ? `bytes=${range.start}` : `bytes=${range.start}-${range.start + range.length - 1}` };
}

/** The statuses of an answer that holds a file, a range of it, or the news that it ends before the range. */
export const FOUND = [200, 206, 416];

/** The range in an answer. Some servers give the whole file whatever is asked. */
export function partOf({ status, headers, body }: Answer, range: Range | undefined, into?: Uint8Array): Part {
  const size = status === 200 ? body.length : Number(/\/(\d+)$/.exec(headers.get('content-range') ?? '')?.[1] ?? 0);
  let bytes = status === 416 ? new Uint8Array() : body;
  if (range && status === 200) bytes = body.subarray(range.start);
  bytes = bytes.subarray(0, range?.length);
  into?.set(bytes);
  return { bytes: into?.subarray(0, bytes.length) ?? bytes, size };
}

/** A folder on a web server. A query in its URL, such as a token, goes with every request. */
export function httpStore(location: string): Store {
  const { origin, pathname, search } = new URL(location);
  const urlOf = (key: string) =>
    locationOf(`${origin}${pathname.replace(/\/$/, '')}/${key.split('/').map(encodeURIComponent).join('/')}${search}`);
  return {
    location,
    child: (path) => httpStore(urlOf(path)),
    async versionOf(key) {
      checkRoots(urlOf(key));
      const { status, headers } = await ask(() => new Request(urlOf(key), { method: 'HEAD' }));
      if (status !== 200) return status === 404 ? 'absent' : undefined;
      const stamp = headers.get('etag') ?? headers.get('last-modified');
      return stamp === null ? undefined : `${headers.get('content-length')} ${stamp}`;
    },
    async get(key, range, into) {
      checkRoots(urlOf(key));
      const answer = await ask(() => new Request(urlOf(key), { headers: rangeHeaders(range) }));
      if (answer.status === 404) return undefined;
      if (FOUND.includes(answer.status)) return partOf(answer, range, into);
      throw badFile(`${key} cannot be read: the server answers ${answer.status}.`);
    },
  };
}
