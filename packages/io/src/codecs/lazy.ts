import { messageOf } from '@opyard/core';
import { badFile } from '../format.js';

/** Starts a codec's library when it is first asked for. A failure is told apart from damage to the file. */
export function lazily<Library>(name: string, start: () => Promise<Library>): () => Promise<Library> {
  let started: Promise<Library> | undefined;
  return () =>
    (started ??= start().catch((cause: unknown) => {
      started = undefined;
      throw badFile(`It needs the ${name} decoder, which cannot be loaded: ${messageOf(cause)}`);
    }));
}
