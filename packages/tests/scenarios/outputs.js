const sums = [0n, 1n, 2n].map((column) => 140n * (2n ** 53n + column) + (3n * 139n * 140n) / 2n).join(' ');
const shapes = 'over all, shapes [5,6] [4,6] [4,5] along z, y and x';
const handles = (type) => [`${type}: 128 by 32, the last row ends in 15.5`, `${type}: row 128 is OUT_OF_RANGE`];

/** The lines that each program of examples/scenarios prints. */
export const OUTPUTS = {
  'custom-reduction': [`cpu: ${sums}`, `gpu: ${sums}`],
  'stack-projections': [
    `min: 0 ${shapes}`,
    `max: 119 ${shapes}`,
    `sum: 7140 ${shapes}`,
    "the maximum projection's first row: 90 91 92 93 94 95",
    "each slice's sum: 435 1335 2235 3135",
  ],
  'generic-function': ['cpu: a CpuMatrix of 100 by 200', 'gpu: a GpuMatrix of 10 by 20'],
  'add-constant': ['order C: off by 0 and 0', 'order F: off by 0 and 0'],
  'matrix-handles': [...handles('cpu'), ...handles('gpu'), 'destroying a "none" handle is NO_ERROR'],
};
