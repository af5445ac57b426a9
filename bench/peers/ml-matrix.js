import { Matrix } from 'ml-matrix';
import { versionOf } from '../harness/install.js';

/** ml-matrix on its own matrices, which are float64. A vector is a column. */
export function open() {
  function prepare({ run }, data, { inputs }) {
    const args = inputs.map(({ shape: [rows, columns = 1] }, i) => Matrix.from1DArray(rows, columns, data[i]));
    return {
      run: () => void run(Matrix, ...args),
      read() {
        const result = run(Matrix, ...args);
        return Matrix.isMatrix(result) ? result.to1DArray() : [result].flat();
      },
    };
  }
  return { version: versionOf('ml-matrix'), prepare };
}
