export { readBytes, systemReason, withSource, writeFiles } from './files.js';

/** Zarr's code, which is loaded when it is first needed. */
export const loadZarr = () => import('./zarr/index.js');

/** The same for `convert`. */
export const loadConverter = () => import('./convert/convert.js');
