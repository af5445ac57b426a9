// Whole models, as an integrator would write them: one call for each operation. ../models has them.
import { figureFrom } from '../harness/timing.js';
import { TOLERANCE, expectedOf } from '../models/expected.js';
import { CHANCE, POOL, SIZES } from '../models/sizes.js';
import { WORKLOADS, take } from '../models/workloads.js';

/** Milliseconds on an H100. */
const TARGETS = {
  'gpt2-token-called': { ms: 4 },
  'gpt2-token-fused': { ms: 1.1 },
  'gpt2-prompt-fused': { ms: 4.4 },
  'gpt2-prompt-first': { atMost: 800 },
  'resnet18-1-fused': { ms: 0.75 },
  'resnet18-32-fused': { ms: 4.6 },
};

const opyard = (name, sizes, mode) => ({
  before(rt, pool) {
    const workload = WORKLOADS[name](rt, pool, sizes);
    return mode === 'called' ? [workload] : [workload, rt.record(workload.step, { fuse: mode === 'fused' })];
  },
  async run(_, workload, recording) {
    const results = await take(workload, recording);
    // The harness disposes what is returned, and a recording's results must stay.
    return recording ? undefined : results;
  },
  after: (_, results, workload, recording) => workload.checked(results ?? recording.result),
});

/** PyTorch is eager beside the calls, and replays a CUDA graph beside a recording. */
const pyTorch = (name, sizes, isGraph) => ({
  before: `__import__('models').workload('${name}', a, ${JSON.stringify(sizes)}, ${CHANCE}, ${Number(isGraph)})`,
  run: 'a()',
  after: 'b(result)',
});

export default {
  title: 'GPT-2 small and ResNet-18: called, replayed, fused, and the first run',
  jobs({ device, scale }) {
    const size = scale === 'smoke' ? 'smoke' : 'full';
    const { gpt, resnet } = SIZES[size];
    const images = (batch) => `${batch}x3x${resnet.side}x${resnet.side}`;
    const labels = [`1 after ${gpt.prompt}`, `${gpt.prompt} tokens`, images(1), images(resnet.batch)];
    const jobs = Object.keys(WORKLOADS).flatMap((name, i) => [
      ...['called', 'replayed', 'fused'].map((mode) => ({
        name: `${name}-${mode}`,
        size: labels[i],
        inputs: [POOL],
        expected: () => expectedOf(name, size),
        tolerance: TOLERANCE,
        opyard: opyard(name, SIZES[size], mode),
        torch: pyTorch(name, SIZES[size], mode !== 'called'),
        torchCpu: mode === 'called' && pyTorch(name, SIZES[size], false),
      })),
      {
        name: `${name}-first`,
        size: labels[i],
        unit: 'ms',
        measure: () => figureFrom('models/first-run.js', name, device, size),
      },
    ]);
    return jobs.map((job) => ({ ...job, target: device === 'gpu' ? TARGETS[job.name] : undefined }));
  },
};
