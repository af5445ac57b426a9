// Calls by Fortran's convention, since Debian's OpenBLAS has no C interface to LAPACK: every argument goes by address,
// and the lengths of the strings come last.
import { OpyardError } from '@opyard/core';
import type { LibraryHandle } from 'koffi';
import { expectSafe, isCount } from './blas.js';

/** A letter, a count or an array. A count of -1 asks a routine how much workspace it wants. */
export type Argument = string | number | Float64Array | Int32Array;

/** Calls a routine, and gives the `info` that it sets after these arguments: 0, or where the computation failed. */
export type Fortran = (name: string, ...args: Argument[]) => number;

const typeOf = (arg: Argument) =>
  typeof arg === 'string' ? 'const char *' : typeof arg === 'number' ? 'const int *' : 'void *';

/** Makes sure that the library has these routines. Each takes its signature from its first call. */
export function bindFortran(handle: LibraryHandle, names: readonly string[]): Fortran {
  for (const name of names) handle.func(`void ${name}_()`);
  const routines = new Map<string, (...args: unknown[]) => void>();
  return (name, ...args) => {
    expectSafe(
      args.every((arg) => (typeof arg === 'number' ? isCount(arg) || arg === -1 : arg.length > 0)),
      name,
    );
    const lengths = args.flatMap((arg) => (typeof arg === 'string' ? arg.length : []));
    if (!routines.has(name)) {
      const types = [...args.map(typeOf), '_Out_ int *', ...lengths.map(() => 'size_t')];
      routines.set(name, handle.func(`void ${name}_(${types.join()})`));
    }
    const info: [number] = [0];
    routines.get(name)!(...args.map((arg) => (typeof arg === 'number' ? [arg] : arg)), info, ...lengths);
    if (info[0] < 0) throw new OpyardError('KERNEL_FAILED', `${name} refused its argument ${-info[0]}.`);
    return info[0];
  };
}
