// Finds the shared library, and loads it through koffi.
import { join } from 'node:path';
import { OpyardError, messageOf } from '@opyard/core';
import type { LibraryHandle } from 'koffi';

/** koffi runs native code on a stack of its own, and OpenBLAS's threaded LU overflows the usual one. */
const STACK_BYTES = 2 ** 24;

/**
 * How long the library's idle threads poll before they sleep: about 0.2 ms, as the runtime's own do. Left alone they poll
 * for up to 200 ms, on the cores that the next WebAssembly kernel needs. The keys are for OpenBLAS's own threads (a
 * power of two, in cycles), LLVM's OpenMP and GNU's.
 */
const POLLING = { OPENBLAS_THREAD_TIMEOUT: '19', KMP_BLOCKTIME: '200us', GOMP_SPINCOUNT: '10000' };

const INSTALL =
  'Install OpenBLAS with `sudo apt-get install libopenblas0` or `conda install -c conda-forge libopenblas`, ' +
  "or give its path as 'library' or in OPYARD_BLAS.";

function usualPlaces(): string[] {
  if (process.platform === 'darwin') return ['/System/Library/Frameworks/Accelerate.framework/Accelerate'];
  if (process.platform === 'win32') return ['openblas.dll', 'libopenblas.dll'];
  const [file, conda] = ['libopenblas.so.0', process.env.CONDA_PREFIX];
  return conda ? [file, join(conda, 'lib', file)] : [file];
}

async function importKoffi() {
  const koffi = await import('koffi').catch((cause: unknown) => {
    const reason = `It needs the package koffi: \`npm install koffi\`. ${messageOf(cause)}`;
    throw new OpyardError('NO_DEVICE', `nativeKernels: ${reason}`, { cause });
  });
  try {
    if (koffi.config().sync_stack_size! < STACK_BYTES) koffi.config({ sync_stack_size: STACK_BYTES });
  } catch (cause) {
    const reason = `koffi is in use with too small a stack for LAPACK. Call nativeKernels() before koffi.load(), or koffi.config({ sync_stack_size: ${STACK_BYTES} }) first.`;
    throw new OpyardError('NO_DEVICE', `nativeKernels: ${reason}`, { cause });
  }
  return koffi;
}

/** A library reads its settings as it starts, so child processes need not inherit them. The user's own come first. */
function withShortPolling<Result>(start: () => Result): Result {
  const added = Object.entries(POLLING).filter(([name]) => process.env[name] === undefined);
  for (const [name, value] of added) process.env[name] = value;
  try {
    return start();
  } finally {
    for (const [name] of added) delete process.env[name];
  }
}

/** Loads the library that is named, or else the system's, and gives what `bind` makes of it. */
export async function loadLibrary<Bound>(
  named: string | undefined,
  bind: (handle: LibraryHandle) => Bound,
): Promise<Bound> {
  const koffi = await importKoffi();
  const failures: string[] = [];
  for (const path of named === undefined ? usualPlaces() : [named]) {
    try {
      return withShortPolling(() => bind(koffi.load(path)));
    } catch (error) {
      failures.push(`${path} cannot be used: ${messageOf(error)}.`);
    }
  }
  throw new OpyardError('NO_DEVICE', `nativeKernels: ${failures.join(' ')} ${INSTALL}`);
}
