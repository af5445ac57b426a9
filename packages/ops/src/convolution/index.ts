import type { Family } from '../family.js';

export default [] satisfies Family[];
