import { availableParallelism } from 'node:os';
import { alone } from '../jobs/arrays.js';
import core from './core.js';

const JOBS = ['add-constant', 'sum-all', 'transpose', 'matmul', 'conv3x3'];
const COUNTS = [1, 2, 4, 8, 16];

export default {
  title: 'Time by number of threads',
  jobs({ device, scale }) {
    if (device !== 'cpu') return [];
    const counts = COUNTS.filter((count) => count <= availableParallelism());
    return core
      .jobs({ device, scale })
      .filter(({ name }) => JOBS.includes(name))
      .flatMap(({ name, size, ...job }) =>
        counts.map((threads) => ({
          name: `${name}-${threads}`,
          size,
          ...alone(job),
          threads,
          versus: threads > 1 ? `${name}-1` : undefined,
        })),
      );
  },
};
