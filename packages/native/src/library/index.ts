import type { LibraryHandle } from 'koffi';
import { bindBlas, type Blas } from './blas.js';
import { bindLapack, type Lapack } from './lapack.js';
import { loadLibrary } from './load.js';
import { bindTriangular, type SolveTriangle } from './triangular.js';

/** The routines of a loaded library. Each checks its arguments, since native code would crash on bad ones. */
export interface Library extends Blas {
  readonly solveTriangle: SolveTriangle;
  readonly lapack: Lapack;
  /** Sets how many threads the next routines run on. */
  readonly useThreads: (count: number) => void;
}

/** Only OpenBLAS has these. Another library chooses its own number of threads. */
function openBlasControls(handle: LibraryHandle) {
  try {
    return {
      build: handle.func('const char *openblas_get_config()') as () => string,
      getThreads: handle.func('int openblas_get_num_threads()') as () => number,
      setThreads: handle.func('void openblas_set_num_threads(int)') as (count: number) => void,
    };
  } catch {
    return undefined;
  }
}

/** How many threads each build of OpenBLAS started with. Asked for more, conda-forge's never ends a product. */
const ceilings = new Map<string, number>();

function threadSetterOf({ build, getThreads, setThreads }: NonNullable<ReturnType<typeof openBlasControls>>) {
  const ceiling = ceilings.get(build()) ?? getThreads();
  ceilings.set(build(), ceiling);
  return (count: number) => setThreads(Math.min(count, ceiling));
}

function bind(handle: LibraryHandle): Library {
  const controls = openBlasControls(handle);
  if (controls?.build().includes('USE64BITINT')) throw new Error('it is built for 64-bit integers, not 32-bit ones');
  return {
    ...bindBlas(handle),
    solveTriangle: bindTriangular(handle),
    lapack: bindLapack(handle),
    useThreads: controls ? threadSetterOf(controls) : () => {},
  };
}

/** The library that is named, or else the system's. */
export const openLibrary = (named: string | undefined): Promise<Library> => loadLibrary(named, bind);
