// Whole ONNX models, from the same bytes in each library. ../onnx has them.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { dataOf } from '../harness/inputs.js';
import { TOLERANCE, expectedOf } from '../onnx/expected.js';
import { workloadsOf } from '../onnx/workloads.js';

function firstRun({ contender, device, threads }, name, size) {
  const program = fileURLToPath(new URL('../onnx/first-run.js', import.meta.url));
  const args = [...process.execArgv, program, contender, device, threads, name, size];
  return Number(execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' }).trim().split('\n').at(-1));
}

export default {
  title: 'ONNX models: a run, and the time to the first result',
  jobs({ device, scale }) {
    const size = scale === 'smoke' ? 'smoke' : 'full';
    return Object.entries(workloadsOf(size)).flatMap(([name, workload]) => {
      const isDecoding = name.startsWith('gpt2');
      const run = {
        name,
        size: workload.size,
        inputs: workload.inputs,
        expected: () => expectedOf(name, size),
        tolerance: TOLERANCE,
        opyard: {
          async before(rt) {
            const { sessionOn } = await import('../onnx/opyard.js');
            return [await sessionOn(rt, device, workload.bytes()), workload.inputs.map(dataOf)];
          },
          run: (_, session, data) => workload.step(session, data),
          after: (_, result) => workload.checked(result),
        },
        onnx: { workload },
        target: isDecoding ? undefined : { speedup: device === 'gpu' ? 2 : 1.5 },
      };
      const measure = (_, order) => firstRun(order, name, size);
      return isDecoding
        ? [run]
        : [run, { name: `${name}-first`, size: workload.size, unit: 'ms', onnx: true, measure }];
    });
  },
};
