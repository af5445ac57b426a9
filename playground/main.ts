import { OpyardError, createRuntime, type Tensor } from 'opyard';
import { runOn } from './comparison.js';
import { byId, optionsOf, report } from './dom.js';
import { editorJob, markLine, startEditor } from './editor.js';
import { CallForm } from './form.js';
import { SAMPLES, imageOf, sampleImage } from './images.js';
import { showPanel, showRuns } from './panels.js';

/** How long typing must pause before a run. */
const PAUSE_MILLISECONDS = 250;

const rt = await createRuntime();
const sample = byId<HTMLSelectElement>('sample');
const picker = byId<HTMLInputElement>('file');
const results = byId('results');
sample.append(...optionsOf(Object.keys(SAMPLES)));
let image = sampleImage(rt, sample.value);
const form = new CallForm(rt, () => image);

async function run(): Promise<void> {
  const writing = !byId('write').hidden;
  let failure: unknown;
  try {
    const job = writing ? editorJob(image) : form.job();
    showRuns({ cpu: await runOn(rt, 'cpu', job), gpu: await runOn(rt, 'gpu', job) });
  } catch (error) {
    failure = error;
  }
  report(byId('error'), failure);
  markLine(writing && failure instanceof OpyardError ? failure.line : undefined);
  results.classList.toggle('stale', failure !== undefined);
}

// Runs and changes of image take turns, so that none is timed beside another or loses its image.
let turns = Promise.resolve();
let latest = 0;

function rerun(delay = 0): void {
  const request = ++latest;
  results.ariaBusy = 'true';
  setTimeout(() => {
    turns = turns.then(async () => {
      if (request === latest) await run();
      if (request === latest) results.ariaBusy = 'false';
    });
  }, delay);
}

function changeImage(name: string, make: () => Tensor | Promise<Tensor>): void {
  turns = turns.then(async () => {
    try {
      const next = await make();
      if (next !== image) image.dispose();
      image = next;
      showPanel('input', name, [{ dtype: image.dtype, shape: image.shape, values: await image.read() }]);
      report(byId('image-error'));
    } catch (error) {
      report(byId('image-error'), error);
    }
  });
  rerun();
}

function openFile(file: File | undefined): void {
  if (!file) return;
  sample.selectedIndex = -1;
  changeImage(file.name, () => imageOf(rt, file));
}

sample.addEventListener('change', () => {
  const name = sample.value;
  picker.value = '';
  changeImage(name, () => sampleImage(rt, name));
});
picker.addEventListener('change', () => openFile(picker.files?.[0]));
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
});
byId('controls').addEventListener('input', ({ target }) => {
  byId('write').hidden = byId<HTMLInputElement>('call-mode').checked;
  byId('call').hidden = !byId('write').hidden;
  rerun(target instanceof HTMLSelectElement ? 0 : PAUSE_MILLISECONDS);
});

const [cpu, gpu] = [rt.device('cpu').info, rt.devices.find(({ type }) => type === 'gpu')];
const gpuName = gpu ? `${gpu.name}${gpu.software ? ' (software)' : ''}` : 'none';
byId('devices').textContent = `CPU: WebAssembly SIMD on ${String(cpu.threads)} thread(s). GPU: ${gpuName}.`;
startEditor();
changeImage(sample.value, () => image);
