import type { ImageSource } from '../messages.js';
import { SAMPLES } from '../samples.js';
import { byId, optionsOf, report } from './dom.js';
import { keepChoice, recallChoice } from './saved.js';

const sample = byId<HTMLSelectElement>('sample');
const picker = byId<HTMLInputElement>('file');

/** Chooses the image: a sample, or a file that is picked or dropped. */
export class ImagePicker {
  #count = 0;
  #source: ImageSource;
  /** The last image that could be read. */
  #readable: ImageSource;

  constructor(private readonly changed: () => void) {
    const last = recallChoice('sample') ?? '';
    sample.append(...optionsOf(Object.keys(SAMPLES)));
    if (Object.hasOwn(SAMPLES, last)) sample.value = last;
    this.#source = this.#readable = { id: 0, from: sample.value };
    sample.addEventListener('change', () => {
      keepChoice('sample', sample.value);
      this.#choose(sample.value);
    });
    picker.addEventListener('change', () => this.#choose(picker.files?.[0]));
    addEventListener('dragover', (event) => event.preventDefault());
    // While capturing, so that the editor does not take the file for text.
    addEventListener('drop', (event) => this.#drop(event), { capture: true });
  }

  get source(): ImageSource {
    return this.#source;
  }

  /** Notes that an image was read, and gives its name unless another has been chosen since. */
  accept(id: number): string | undefined {
    if (id !== this.#source.id) return undefined;
    const { from } = (this.#readable = this.#source);
    return typeof from === 'string' ? from : from.name;
  }

  /** Says why an image was not read, and goes back to the one before it. Returns whether there was one. */
  refuse(id: number, message: string): boolean {
    if (id !== this.#source.id) return false;
    report(byId('image-error'), new Error(message));
    if (this.#readable === this.#source) return false;
    this.#use(this.#readable.from);
    this.#readable = this.#source;
    return true;
  }

  #drop(event: DragEvent): void {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    this.#choose(event.dataTransfer.files[0]);
  }

  #choose(from: string | File | undefined): void {
    if (!from) return;
    report(byId('image-error'));
    this.#use(from);
    this.changed();
  }

  #use(from: string | File): void {
    this.#source = { id: ++this.#count, from };
    sample.value = typeof from === 'string' ? from : '';
    picker.value = '';
  }
}
