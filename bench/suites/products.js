import { matMul, sideFor } from '../jobs/arrays.js';

export default {
  title: 'MatMul at awkward sizes',
  jobs({ scale }) {
    const [round, odd, batch] = scale === 'smoke' ? [50, 63, 4] : [1000, 1023, 512];
    const side = sideFor(scale);
    return [
      { name: 'matmul-1000', ...matMul(round, round, round) },
      { name: 'matmul-1023', ...matMul(odd, odd, odd) },
      { name: 'matrix-vector', ...matMul(side, side, 1) },
      { name: 'batched', ...matMul(64, 64, 64, batch) },
    ].map((job) => ({ ...job, target: { speedup: 1 } }));
  },
};
