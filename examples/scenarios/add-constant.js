// Adding and subtracting a constant on the GPU, in both memory orders, compared with ml-matrix.
import { Matrix } from 'ml-matrix';
import { createRuntime } from 'opyard';
import { fromMatrix, toMatrix } from 'opyard/cpu';

const rt = await createRuntime({ devices: ['cpu', 'gpu'] });
const matrix = Matrix.randInt(37, 53, { min: -1000, max: 1000 });

for (const order of ['C', 'F']) {
  const x = fromMatrix(rt, matrix, { dtype: 'float32', device: 'gpu', order });
  const sum = toMatrix(await x.add(2.5).to('cpu'));
  const difference = toMatrix(await x.subtract(2.5).to('cpu'));
  const errors = [sum.sub(Matrix.add(matrix, 2.5)), difference.sub(Matrix.sub(matrix, 2.5))];
  console.log(`order ${order}: off by ${errors.map((error) => error.abs().max()).join(' and ')}`);
}
await rt.dispose();
