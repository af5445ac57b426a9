// The types are spelt out because the published declarations cannot resolve '#host'.
import { loadZarr } from '#host';
import type { CreateZarrOptions, OpenZarrOptions, ZarrArray, ZarrDraft } from './types.js';

/** Opens a Zarr array of version 2 or 3, or a level of an OME-Zarr image, in a folder, on HTTP or on S3. */
export const openZarr = async (location: string, options?: OpenZarrOptions): Promise<ZarrArray> =>
  (await loadZarr()).openZarr(location, options);

/** Starts a Zarr array of version 3, in a folder or on S3, or resumes the unfinished one of the same job. */
export const createZarr = async (location: string, options: CreateZarrOptions): Promise<ZarrDraft> =>
  (await loadZarr()).createZarr(location, options);

/** Opens an unfinished array, to write more of it or to read what is written. With `job`, it must be that job's. */
export const openDraft = async (
  location: string,
  options?: { readonly job?: string | undefined },
): Promise<ZarrDraft> => (await loadZarr()).openDraft(location, options);

/** Runs work that may touch only the arrays under some roots. The `locations` are checked before it starts. */
export type Confined = <Result>(locations: readonly string[], work: () => Promise<Result>) => Promise<Result>;

/** Gives the way to keep work under these folders and URLs, wherever links may lead. */
export const confineTo = async (roots: readonly string[]): Promise<Confined> => (await loadZarr()).confineTo(roots);
