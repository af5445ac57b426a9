// What `opyard/native` exports.
import { OpyardError, definePlugin, describeValue, suggestion, type Plugin } from '@opyard/core';
import { convolutionKernels } from './convolution/index.js';
import { openLibrary } from './library/index.js';
import { decompositionKernels } from './linalg/decompositions.js';
import { eliminationKernels } from './linalg/elimination.js';
import { leastSquaresKernels } from './linalg/least-squares.js';
import { matMulKernels } from './products/matmul.js';

/** What {@link nativeKernels} takes. */
export interface NativeOptions {
  /** The path or file name of a library with BLAS and LAPACK. The default is `OPYARD_BLAS`, or else the system's. */
  readonly library?: string | undefined;
}

const FAMILIES = [matMulKernels, convolutionKernels, eliminationKernels, decompositionKernels, leastSquaresKernels];

const OPTION_KEYS = ['library'];

function checkOptions(options: NativeOptions): NativeOptions {
  const refuse = (reason: string) => new OpyardError('BAD_CONFIG', `nativeKernels: ${reason}`);
  if (typeof options !== 'object' || options === null)
    throw refuse(`its options are an object, such as { library }, not ${describeValue(options)}.`);
  const unknown = Object.keys(options).find((key) => !OPTION_KEYS.includes(key));
  if (unknown) throw refuse(`unknown option '${unknown}'.${suggestion(unknown, OPTION_KEYS)}`);
  const { library } = options;
  if (library !== undefined && (typeof library !== 'string' || library === ''))
    throw refuse(`'library' is a path or a file name, not ${describeValue(library)}.`);
  return options;
}

/**
 * A plug-in whose CPU kernels, named `native`, call the system's BLAS and LAPACK for MatMul, Conv, Conv's gradients and
 * linear algebra. It rejects with `NO_DEVICE` if there is no such library.
 */
export async function nativeKernels(options: NativeOptions = {}): Promise<Plugin> {
  const library = await openLibrary(checkOptions(options).library ?? (process.env.OPYARD_BLAS || undefined));
  const kernels = FAMILIES.flatMap((kernelsOf) => kernelsOf(library));
  return definePlugin({ name: 'opyard/native', kernels });
}
