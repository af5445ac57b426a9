// All computing happens here, so that the page stays alive and can end it at any moment.
import { toBytes } from 'opyard/io';
import { createRuntime } from 'opyard';
import type { Progress, Question, Request } from '../messages.js';
import { catalogue } from './calls.js';
import { openDevices } from './devices.js';
import { TaskRunner } from './tasks.js';

let runner: Promise<TaskRunner> | undefined;
let hurried = false;

/** Values are moved to the page, which would otherwise stand still while it copies them. */
function tell(progress: Progress): void {
  const results = progress.kind === 'ran' ? progress.results : progress.kind === 'input' ? [progress.result] : [];
  postMessage(progress, { transfer: results.map(({ values }) => values.buffer) });
}

async function answer(question: Question): Promise<unknown> {
  const rt = await createRuntime({ devices: ['cpu'], threads: 1 });
  if (question.kind === 'catalogue') return catalogue(rt);
  const { values, shape, dtype } = question.result;
  return new Blob([await toBytes(question.name, rt.tensor(values, { shape, dtype }))]);
}

async function handle(request: Request): Promise<void> {
  hurried = request.kind === 'hurry';
  if (request.kind === 'hurry') return;
  if (request.kind !== 'run') return postMessage(await answer(request));
  runner ??= openDevices().then((devices) => new TaskRunner(devices, tell, () => hurried));
  await (await runner).run(request.task);
}

// A rejection would not reach the page, as an error does.
addEventListener('message', ({ data }: MessageEvent<Request>) => void handle(data).catch(reportError));
