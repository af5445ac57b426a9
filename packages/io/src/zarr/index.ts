// All that is loaded when Zarr is first used.
export { createZarr, openDraft } from './draft.js';
export { openWithOutline, openZarr } from './open.js';
export { locationOf } from './stores/location.js';
export { confineTo } from './stores/roots.js';
export { readZarr, writeZarr } from './whole.js';
