import type { Failure, Operator } from '../messages.js';
import { LAYOUTS, PRIMITIVES, type Layout, type Primitive } from '../primitives.js';
import { CodeEditor } from './code-editor.js';
import { byId, optionsOf, report } from './dom.js';
import { draftOf, isEdited, keepDraft, linkTo, receiveLink, sharedNames, type Draft } from './drafts.js';
import { parseValue } from './fields.js';
import { PRESETS } from './presets.js';
import { keepChoice, recallChoice } from './saved.js';

const preset = byId<HTMLSelectElement>('preset');
const primitive = byId<HTMLSelectElement>('primitive');
const layout = byId<HTMLSelectElement>('layout');
const config = byId<HTMLInputElement>('config');
const gradient = byId<HTMLInputElement>('gradient');
const link = byId<HTMLInputElement>('link');

/** The tab in which an operator is written. Every change is kept at once, under the operator's name. */
export class OperatorEditor {
  readonly #code: CodeEditor;
  #held = false;

  /** `changed` is told whether the change was typed, so that more may follow. */
  constructor(
    private readonly changed: (typed: boolean) => void,
    run: () => void,
  ) {
    this.#code = new CodeEditor(byId('code'), () => this.#edited(true), run);
    primitive.append(...optionsOf(Object.keys(PRIMITIVES)));
    layout.append(...Object.entries(LAYOUTS).map(([value, text]) => new Option(text, value)));
    for (const control of [primitive, layout, config, gradient])
      control.addEventListener('input', () => this.#edited(control === config));
    preset.addEventListener('input', () => (this.#open(preset.value), changed(false)));
    byId('reset').addEventListener('click', () => {
      const original = PRESETS[preset.value]!;
      this.#fill(original);
      this.#code.replace(original.code);
    });
    byId('share').addEventListener('click', () => {
      Object.assign(link, { hidden: false, value: linkTo(this.#draft) }).select();
      // Where the clipboard is refused, the link is still selected.
      navigator.clipboard?.writeText(link.value).catch(() => {});
    });
    this.#open(recallChoice('preset') ?? '');
  }

  /** Whether the operator came by a link and waits for the user's word. */
  get held(): boolean {
    return this.#held;
  }

  get layout(): Layout {
    return layout.value as Layout;
  }

  /** Lets a shared operator run. */
  release(): void {
    if (!this.#held) return;
    this.#held = false;
    this.#keep();
  }

  /** Opens the operator in the page's address, if it has one, and says whether it did. */
  openLink(): boolean {
    const { hash, pathname, search } = location;
    if (!hash) return false;
    // Left in the address, it would come back on every reload in place of the user's edits.
    history.replaceState(null, '', pathname + search);
    try {
      this.#open(receiveLink(hash));
      return true;
    } catch (error) {
      report(byId('link-error'), error);
      return false;
    }
  }

  operator(): Operator {
    const given = config.value.trim() ? parseValue(config.value.trim(), 'Config') : {};
    if (!(given instanceof Object) || Array.isArray(given))
      throw new Error('Config is an object, such as { axis: 0 }.');
    return { ...this.#draft, config: given, gradient: gradient.checked };
  }

  mark(failure?: Failure): void {
    this.#code.mark(failure);
  }

  get #draft(): Draft {
    return {
      primitive: primitive.value as Primitive,
      layout: this.layout,
      code: this.#code.text,
      config: config.value,
      gradient: gradient.checked ? 'on' : '',
      held: this.#held ? 'on' : '',
    };
  }

  #open(wanted: string): void {
    const names = [...Object.keys(PRESETS), ...sharedNames()];
    if (names.length !== preset.length) preset.replaceChildren(...names.map((name) => new Option(name, name)));
    preset.value = names.includes(wanted) ? wanted : names[0]!;
    keepChoice('preset', preset.value);
    const draft = draftOf(preset.value)!;
    this.#held = Boolean(draft.held);
    this.#fill(draft);
    this.#code.open(draft.code);
    report(byId('link-error'));
    this.#refresh();
  }

  #fill(draft: Draft): void {
    [primitive.value, layout.value, config.value] = [draft.primitive, draft.layout, draft.config ?? ''];
    gradient.checked = Boolean(draft.gradient);
  }

  #edited(typed: boolean): void {
    this.#keep();
    this.changed(typed);
  }

  #keep(): void {
    keepDraft(preset.value, this.#draft);
    this.#refresh();
  }

  #refresh(): void {
    for (const option of preset.options) option.text = option.value + (isEdited(option.value) ? ' (edited)' : '');
    byId('hint').textContent = PRIMITIVES[primitive.value as Primitive].hint;
    byId('reset').hidden = !isEdited(preset.value);
    byId('held').hidden = !this.#held;
    link.hidden = true;
  }
}
