import { OpyardError, messageOf } from '@opyard/core';
import { MAX_PAGES } from '../wasm/module.js';

/** A WebAssembly memory, and how far it may grow. */
export interface Reservation {
  readonly memory: WebAssembly.Memory;
  readonly pages: number;
  /** Why the memory is not one that threads can share, if so. */
  readonly limitation?: string;
}

/** Threads are not worth a memory of less than 256 MiB, if a plain one can be larger. */
const MIN_SHARED_PAGES = 4096;
const MIN_PAGES = 256;

/** Engines are slow to collect memories, so the next runtime takes over that of a disposed one, if it is still there. */
let spares: { memory: WeakRef<WebAssembly.Memory>; pages: number }[] = [];

/** The largest memory that the engine gives, by halves. iOS, for one, refuses a shared memory that may grow to 4 GiB. */
function largest(leastPages: number, limits: (pages: number) => WebAssembly.MemoryDescriptor): Reservation {
  for (let pages = MAX_PAGES; ; pages /= 2) {
    try {
      return { memory: new WebAssembly.Memory(limits(pages)), pages };
    } catch (error) {
      if (pages <= leastPages) throw error;
    }
  }
}

/** A memory that is not shared moves when it grows, which would end every view of it. So it starts at its full size. */
function unshared(limitation: string): Reservation {
  try {
    return { ...largest(MIN_PAGES, (pages) => ({ initial: pages, maximum: pages })), limitation };
  } catch (cause) {
    const advice =
      cause instanceof RangeError
        ? '. The engine reserves up to 10 GiB of address space for each: raise the limit (ulimit -v), dispose of other runtimes, or run Node with --disable-wasm-trap-handler.'
        : '';
    const reason = `The CPU device needs a WebAssembly memory: ${messageOf(cause)}${advice}`;
    throw new OpyardError('NO_DEVICE', reason, { cause });
  }
}

/** A shared memory, or where the engine has none to give, a plain one. */
export function reserve(): Reservation {
  spares = spares.filter(({ memory }) => memory.deref());
  const spare = spares.pop();
  if (spare) return { memory: spare.memory.deref()!, pages: spare.pages };
  let shared: Reservation;
  try {
    shared = largest(MIN_SHARED_PAGES, (pages) => ({ initial: 1, maximum: pages, shared: true }));
  } catch (error) {
    return unshared(`this engine gives no shared WebAssembly memory (${messageOf(error)})`);
  }
  return shared.memory.buffer instanceof ArrayBuffer ? unshared('this engine has no WebAssembly threads') : shared;
}

/** Hands a memory on. No thread may use it any more. */
export function release({ memory, pages, limitation }: Reservation): void {
  if (!limitation) spares.push({ memory: new WeakRef(memory), pages });
}
