import type { Panel, Progress, Range, Result } from '../messages.js';
import { byId, element } from '../page/dom.js';
import type { Scale } from './pictures.js';
import { viewOf } from './view.js';

const PANELS = ['cpu', 'gpu', 'cpu-gradient', 'gpu-gradient'] as const;
const TIMING = 'timing…';
const stretch = byId<HTMLInputElement>('stretch');

/** What a panel is called. */
export const titleOf = (panel: Panel) => panel.slice(0, 3).toUpperCase() + panel.slice(3).replace('-', ' ');
const rounded = (value: number) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

function setCaption(id: Panel | 'input', caption: string): void {
  Object.assign(byId(id).querySelector('figcaption')!, { textContent: caption, title: caption });
}

/** The figures: the image, and each device's results. */
export class Panels {
  readonly #shown = new Map<Panel | 'input', { results: readonly Result[]; notes: readonly string[] }>();
  /** All pictures are drawn on the image's scale, so that they can be compared. */
  #scale: Range = [0, 1];

  constructor() {
    stretch.addEventListener('input', () => this.#shown.forEach((_, id) => this.#draw(id)));
  }

  showInput(name: string, result: Result, notes: readonly string[]): void {
    const [low, high] = result.range ?? [0, 1];
    this.#scale = [Math.min(low, 0), Math.max(high, 1)];
    this.#fill('input', name, [result], notes);
  }

  /** Dims what the controls no longer describe. */
  outdate(): void {
    for (const id of [...PANELS, 'difference', 'wgsl']) byId(id).classList.add('stale');
    this.stopTiming();
  }

  /** Says of each panel that waits for its time that none will come. */
  stopTiming(): void {
    for (const panel of PANELS) {
      if (byId(panel).querySelector('figcaption')!.textContent.endsWith(TIMING))
        setCaption(panel, `${titleOf(panel)}: not timed`);
    }
  }

  show(progress: Extract<Progress, { kind: 'ran' | 'absent' | 'timed' | 'compared' }>): void {
    if (progress.kind === 'compared') return this.#showComparison(progress);
    const [{ panel }, title] = [progress, titleOf(progress.panel)];
    if (progress.kind === 'absent') return this.#fill(panel, `${title}: not run`, [], [progress.reason]);
    if (progress.kind === 'ran') {
      const meaning = panel.endsWith('gradient')
        ? ['How the sum of the result changes with each value of the image.']
        : [];
      return this.#fill(panel, `${title}: ${TIMING}`, progress.results, [...meaning, `Kernel: ${progress.kernel}.`]);
    }
    const first = `${rounded(progress.first)} ms`;
    if (progress.warm === undefined) return setCaption(panel, `${title}: first call ${first}`);
    setCaption(panel, `${title}: ${rounded(progress.warm)} ms`);
    const shown = this.#shown.get(panel)!;
    shown.notes = [...shown.notes, `The first call, with any compiling, took ${first}.`];
    byId(panel).querySelector('.notes')!.textContent = shown.notes.join(' ');
  }

  #showComparison({ difference, gradientDifference, wgsl }: Extract<Progress, { kind: 'compared' }>): void {
    const lines = [
      difference !== undefined && `Largest difference between the devices: ${rounded(difference)}`,
      gradientDifference !== undefined && `Between their gradients: ${rounded(gradientDifference)}`,
    ];
    byId('difference').textContent = lines.filter(Boolean).join('\n');
    byId('wgsl').textContent = wgsl || 'This call has no shader.';
    for (const id of ['difference', 'wgsl']) byId(id).classList.remove('stale');
    for (const panel of PANELS.filter((each) => byId(each).classList.contains('stale'))) {
      byId(panel).hidden = true;
      this.#shown.delete(panel);
    }
  }

  #fill(id: Panel | 'input', caption: string, results: readonly Result[], notes: readonly string[]): void {
    this.#shown.set(id, { results, notes });
    Object.assign(byId(id), { hidden: false, className: '' });
    setCaption(id, caption);
    this.#draw(id);
  }

  #draw(id: Panel | 'input'): void {
    const { results, notes } = this.#shown.get(id)!;
    const scaleOf = ({ range, dtype }: Result): Scale => {
      if (id.endsWith('gradient')) return 'signed';
      if (dtype === 'bool') return [0, 1];
      return stretch.checked && range && range[0] < range[1] ? range : this.#scale;
    };
    const views = results.map((each, i) => viewOf(each, scaleOf(each), results.length > 1 ? `${id}-${i}` : id));
    const note = element('small', { className: 'notes' }, notes.join(' '));
    byId(id)
      .querySelector('div')!
      .replaceChildren(...views, note);
  }
}
