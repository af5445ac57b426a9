import type { Tensor } from 'opyard';
import type { Job } from './comparison.js';
import { byId, element, optionsOf } from './dom.js';
import { PRESETS } from './presets.js';

const code = byId<HTMLTextAreaElement>('code');
const preset = byId<HTMLSelectElement>('preset');
const primitive = byId<HTMLSelectElement>('primitive');
const gutter = byId('gutter');

/** Numbers the lines, and marks the one that has an error. */
export function markLine(faulty?: number): void {
  const lines = code.value.split('\n').map((_, i) => i + 1);
  gutter.replaceChildren(...lines.map((n) => element('li', { className: n === faulty ? 'faulty' : '' }, String(n))));
  gutter.scrollTop = code.scrollTop;
}

function loadPreset(): void {
  ({ primitive: primitive.value, code: code.value } = PRESETS[preset.value]!);
  markLine();
}

/** Fills the editor, and wires its controls. */
export function startEditor(): void {
  preset.append(...optionsOf(Object.keys(PRESETS)));
  preset.addEventListener('input', loadPreset);
  code.addEventListener('input', () => markLine());
  code.addEventListener('scroll', () => (gutter.scrollTop = code.scrollTop));
  loadPreset();
}

/** The editor's operator, on an image. */
export function editorJob(image: Tensor): Job {
  const config = { code: code.value, ...(primitive.value === 'Generate' && { shape: image.shape }) };
  const inputs: Job['inputs'] = async (scope, device) => [
    scope.tensor(await image.read(), { shape: image.shape, device }),
  ];
  return { name: primitive.value, config, inputs };
}
