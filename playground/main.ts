import type { Entry, Failure, Progress, Task } from './messages.js';
import { byId, report } from './page/dom.js';
import { OperatorEditor } from './page/editor.js';
import { Engine, ask } from './page/engine.js';
import { CallForm } from './page/form.js';
import { ImagePicker } from './page/image-picker.js';
import { keepChoice, recallChoice } from './page/saved.js';
import { IMAGE_WORDS } from './primitives.js';
import { Panels, titleOf } from './results/panels.js';

/** How long typing must pause before a run. */
const PAUSE_MILLISECONDS = 250;

const [writeMode, callMode] = [byId<HTMLInputElement>('write-mode'), byId<HTMLInputElement>('call-mode')];
const panels = new Panels();
const engine = new Engine(hear);
const images = new ImagePicker(rerun);
const editor = new OperatorEditor(rerun, runNow);
let form: CallForm | undefined;
let formLoading: Promise<void> | undefined;
let pause: ReturnType<typeof setTimeout> | undefined;

/** While timing, the results are complete, but there is still something to stop. */
function setStatus(text: string, state: 'computing' | 'timing' | 'idle'): void {
  byId('status').textContent = text;
  byId('results').ariaBusy = String(state === 'computing');
  byId('spinner').hidden = byId<HTMLButtonElement>('stop').disabled = state === 'idle';
}

function showFailure(failure?: Failure): void {
  report(byId('error'), failure && new Error(failure.message));
  editor.mark(writeMode.checked ? failure : undefined);
}

function hear(progress: Progress): void {
  switch (progress.kind) {
    case 'started':
      byId('devices').textContent = progress.devices;
      return;
    case 'input':
      return panels.showInput(images.accept(progress.image) ?? '', progress.result, progress.notes);
    case 'unreadable':
      if (images.refuse(progress.image, progress.message)) rerun();
      return;
    case 'computing':
      return setStatus(`Computing: ${titleOf(progress.panel)}…`, 'computing');
    case 'failed':
      return showFailure(progress);
    case 'done':
      return setStatus('', 'idle');
    case 'compared':
      setStatus('Timing…', 'timing');
      return panels.show(progress);
    default:
      return panels.show(progress);
  }
}

/** What the controls ask for. If they cannot be read, that is reported and only the image is shown. */
function task(): Task {
  const shown = { image: images.source, layout: writeMode.checked ? editor.layout : 'grey' } as const;
  try {
    if (writeMode.checked) return editor.held ? shown : { ...shown, work: editor.operator() };
    const work = form!.call();
    return { ...shown, work, layout: work.inputs.flatMap((each) => IMAGE_WORDS.get(each) ?? [])[0] ?? 'grey' };
  } catch (error) {
    showFailure(error as Error);
    return shown;
  }
}

function loadForm(): void {
  formLoading ??= ask<Record<string, Entry>>({ kind: 'catalogue' }).then(
    (catalogue) => {
      form = new CallForm(catalogue, rerun);
      if (callMode.checked) rerun();
    },
    (error: Error) => {
      formLoading = undefined;
      showFailure(error);
      setStatus('', 'idle');
    },
  );
}

function rerun(typed = false): void {
  clearTimeout(pause);
  engine.abandon();
  panels.outdate();
  setStatus('Computing…', 'computing');
  if (callMode.checked && !form) return loadForm();
  const start = () => (showFailure(), engine.run(task()));
  pause = setTimeout(start, typed ? PAUSE_MILLISECONDS : 0);
}

function runNow(): void {
  if (writeMode.checked) editor.release();
  rerun();
}

function setMode(mode: string | undefined): void {
  const calling = mode === 'call';
  (calling ? callMode : writeMode).checked = true;
  [byId('write').hidden, byId('call').hidden] = [calling, !calling];
  keepChoice('mode', calling ? 'call' : 'write');
  rerun();
}

byId('run').addEventListener('click', runNow);
byId('stop').addEventListener('click', () => {
  clearTimeout(pause);
  engine.stop();
  panels.stopTiming();
  setStatus('Stopped.', 'idle');
});
for (const radio of [writeMode, callMode]) radio.addEventListener('input', () => setMode(radio.value));
addEventListener('hashchange', () => editor.openLink() && setMode('write'));
setMode(editor.openLink() ? 'write' : recallChoice('mode'));
