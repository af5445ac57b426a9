import { cpuPrimitives } from '@opyard/cpu';
import { gpuPrimitives } from '@opyard/gpu';
import creation from '@opyard/ops/creation/index';
import elementwise from '@opyard/ops/elementwise/index';
import movement from '@opyard/ops/movement/index';
import primitives from '@opyard/ops/primitives/index';
import reduction from '@opyard/ops/reduction/index';
import scan from '@opyard/ops/scan/index';
import { defineFamily } from './family.js';

/** What every runtime has: tensors' own methods call these, and so does every other family. */
export default defineFamily('arrays', {
  portable: [...primitives, ...elementwise, ...creation, ...reduction, ...scan, ...movement],
  tuned: [cpuPrimitives, gpuPrimitives],
});
