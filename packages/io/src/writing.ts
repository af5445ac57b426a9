// The types are spelt out because the published declarations cannot resolve '#host'.
import * as host from '#host';
import type { Written } from './format.js';

/** Replaces files whole. None is touched until all the new content is on the disk. */
export const writeFiles = (files: readonly Written[]): Promise<void> => host.writeFiles(files);

/** Why a call to the system failed, in its own words. */
export const systemReason = (cause: unknown): string => host.systemReason(cause);
