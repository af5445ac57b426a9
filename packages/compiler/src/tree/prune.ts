import { blocksOf, operandsOf, resultsOf, type Lambda, type Local, type Step, type Steps } from './tree.js';

/** A step, and the branch or loop that it is in. */
interface Nested {
  readonly step: Step;
  readonly outer: Nested | undefined;
}

/** A function without the steps that affect neither its outputs nor what it reports or deposits, and with its blocks merged in. */
export function pruned({ inputs, body, outputs }: Lambda): Lambda {
  const writers = new Map<Local, Nested[]>();
  const wanted: Nested[] = [];
  const survey = (steps: Steps, outer?: Nested): void => {
    for (const step of steps) {
      const nested = { step, outer };
      if (step.op === 'check' || step.op === 'print' || step.op === 'deposit') wanted.push(nested);
      for (const local of resultsOf(step)) if (!writers.get(local)?.push(nested)) writers.set(local, [nested]);
      for (const block of blocksOf(step)) survey(block, nested);
    }
  };
  survey(body);

  const [live, kept] = [new Set<Local>(), new Set<Step>()];
  const need = (local: Local) => {
    if (live.has(local)) return;
    live.add(local);
    for (const nested of writers.get(local) ?? []) wanted.push(nested);
  };
  outputs.forEach(need);
  for (const { step, outer } of wanted) {
    if (kept.has(step)) continue;
    kept.add(step);
    operandsOf(step).forEach(need);
    if (outer) wanted.push(outer);
  }

  const sweep = (steps: Steps, out: Steps = []): Steps => {
    for (const step of steps) {
      if (!kept.has(step)) continue;
      if (step.op === 'block') sweep(step.body, out);
      else if (step.op === 'loop') out.push({ ...step, head: sweep(step.head), body: sweep(step.body) });
      else if ('lambda' in step) out.push({ ...step, lambda: { ...step.lambda, body: sweep(step.lambda.body) } });
      else if (step.op !== 'if') out.push(step);
      else
        out.push({
          ...step,
          yes: { ...step.yes, body: sweep(step.yes.body) },
          no: { ...step.no, body: sweep(step.no.body) },
        });
    }
    return out;
  };
  return { inputs, body: sweep(body), outputs };
}
