import type { Call, Entry } from '../messages.js';
import { byId, optionsOf } from './dom.js';
import { fieldFor, spell, type Field } from './fields.js';
import { keep, keepChoice, recall, recallChoice } from './saved.js';

const HINT = "image (grey), rgb, rgba, a number, nested arrays, or { data: […], dtype: 'int32' }";

/** The form that calls any registered Function. It is filled in as the user left it, or else from an example. */
export class CallForm {
  readonly #select = byId<HTMLSelectElement>('function');
  #inputs: Field[] = [];
  #config: Field[] = [];

  /** `changed` is told whether the change was typed, so that more may follow. */
  constructor(
    private readonly catalogue: Readonly<Record<string, Entry>>,
    changed: (typed: boolean) => void,
  ) {
    const last = recallChoice('function') ?? '';
    this.#select.append(...optionsOf(Object.keys(catalogue)));
    this.#select.value = Object.hasOwn(catalogue, last) ? last : 'GaussianBlur';
    this.#select.addEventListener('input', () => (this.#build(), changed(false)));
    byId('fields').addEventListener('input', ({ target }) => {
      const texts = [...this.#inputs, ...this.#config].map((field) => [field.name, field.text()] as const);
      keep(this.#key, Object.fromEntries(texts));
      changed(!(target instanceof HTMLSelectElement));
    });
    byId('example').addEventListener('click', () => {
      keep(this.#key, undefined);
      this.#build();
      changed(false);
    });
    this.#build();
  }

  /** The call that the form describes. */
  call(): Call {
    const given = this.#config.map((field) => [field.name, field.value()] as const);
    const inputs = this.#inputs.map((field) => field.value());
    while (inputs.length > 0 && inputs.at(-1) === undefined) inputs.pop();
    const config = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    return { name: this.#select.value, inputs, config };
  }

  get #key(): string {
    return `form ${this.#select.value}`;
  }

  #build(): void {
    const { doc, inputs, schema, example } = this.catalogue[this.#select.value]!;
    const [saved, settings] = [recall(this.#key), example.config as Record<string, unknown>];
    keepChoice('function', this.#select.value);
    // A variadic input gets a field for each value, and a spare one.
    const isVariadic = inputs.at(-1)?.startsWith('...');
    const count = isVariadic ? Math.max(inputs.length, example.inputs.length) + 1 : inputs.length;
    this.#inputs = Array.from({ length: count }, (_, i) => {
      const label = inputs[Math.min(i, inputs.length - 1)]!.replace(/^\.\.\.(\w+).*/, `$1[${i - inputs.length + 1}]`);
      return fieldFor(label, i === 0 ? { description: HINT } : {}, saved?.[label] ?? spell(example.inputs[i]));
    });
    const properties = Object.entries(schema.properties ?? {});
    this.#config = properties.map(([key, each]) => fieldFor(key, each, saved?.[key] ?? spell(settings[key])));
    byId('doc').textContent = doc;
    byId('fields').replaceChildren(...[...this.#inputs, ...this.#config].map((field) => field.label));
  }
}
