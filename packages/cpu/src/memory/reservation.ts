import { OpyardError, messageOf } from '@opyard/core';
import { MAX_PAGES } from '../wasm/module.js';

/** A WebAssembly memory, and how far it may grow. */
export interface Reservation {
  readonly memory: WebAssembly.Memory;
  readonly pages: number;
  /** Why the memory is not one that threads can share, if so. */
  readonly limitation?: string;
}

const MIN_PAGES = 256;

/** Engines are slow to collect memories, so the next runtime takes over that of a disposed one, if it is still there. */
let spares: WeakRef<WebAssembly.Memory>[] = [];

/** A memory that is not shared moves when it grows, which would end every view of it. So it starts at its full size. */
function unshared(limitation: string): Reservation {
  for (let pages = MAX_PAGES; ; pages /= 2) {
    try {
      return { memory: new WebAssembly.Memory({ initial: pages, maximum: pages }), pages, limitation };
    } catch (error) {
      if (pages > MIN_PAGES) continue;
      throw new OpyardError('NO_DEVICE', `The CPU device needs a WebAssembly memory: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
}

/** A shared memory, or where the engine has none to give, a plain one. */
export function reserve(): Reservation {
  spares = spares.filter((spare) => spare.deref());
  try {
    const memory = spares.pop()?.deref() ?? new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true });
    if (!(memory.buffer instanceof ArrayBuffer)) return { memory, pages: MAX_PAGES };
    return unshared('this engine has no WebAssembly threads');
  } catch (error) {
    return unshared(`this engine gives no shared WebAssembly memory (${messageOf(error)})`);
  }
}

/** Hands a memory on. No thread may use it any more. */
export function release({ memory, limitation }: Reservation): void {
  if (!limitation) spares.push(new WeakRef(memory));
}
