import { input } from '../harness/inputs.js';

const CALLS = 100;

/** A chain of small calls, each on the result of the last, which it frees. */
function chain(x) {
  let y = x.add(1);
  for (let i = 1; i < CALLS; i++) {
    const next = y.add(1);
    y.dispose();
    y = next;
  }
  return y;
}

export default {
  title: `${CALLS} small calls, made and replayed`,
  jobs({ device }) {
    const job = {
      inputs: [input([16, 16])],
      size: `${CALLS} x 16x16`,
      expected: (a) => a.map((value) => value + CALLS),
      tolerance: 1e-3,
    };
    const replay = {
      before: (rt, x) => [rt.record(() => chain(x))],
      run: (_, step) => step.replay(),
      after: (_, __, step) => step.result,
    };
    return [
      { name: 'calls', ...job, opyard: (_, x) => chain(x) },
      {
        name: 'replay',
        ...job,
        opyard: replay,
        versus: 'calls',
        target: device === 'gpu' ? { ms: 0.005 * CALLS } : undefined,
      },
    ];
  },
};
