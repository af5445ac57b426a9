import type { AnyFunction, Argument, HostData, Runtime, SparseOptions, Tensor, TensorOptions, Workspace } from 'opyard';
import * as handles from 'opyard/ops';
import type { Job } from './comparison.js';
import { byId, optionsOf } from './dom.js';
import { fieldFor, type Field, type Schema } from './fields.js';

const IMAGE = 'image';
const HINT = `${IMAGE}, a number, nested arrays, or {"data": […], "dtype": "int32"}`;

/** An argument as a Function's examples write one, or the page's image. */
async function argumentOf(written: unknown, image: Tensor, scope: Workspace, device: string): Promise<Argument> {
  if (written === IMAGE) return scope.tensor(await image.read(), { shape: image.shape, device });
  if (typeof written === 'string') throw new Error(`An input is ${HINT}; not ${written}.`);
  if (typeof written !== 'object' || written === null) return (written as Argument) ?? null;
  if ('format' in written) return scope.sparse({ ...(written as SparseOptions), device });
  const { data, ...options } = (Array.isArray(written) ? { data: written } : written) as TensorOptions & {
    data: HostData;
  };
  return scope.tensor(data, { ...options, device });
}

/** The form that calls any registered Function, made from its schema and filled in from its first example. */
export class CallForm {
  readonly #select = byId<HTMLSelectElement>('function');
  #inputs: Field[] = [];
  #config: Field[] = [];

  constructor(
    private readonly rt: Runtime,
    private readonly image: () => Tensor,
  ) {
    this.#select.append(...optionsOf(rt.functions()));
    this.#select.value = 'GaussianBlur';
    this.#select.addEventListener('input', () => this.#build());
    this.#build();
  }

  /** The call that the form describes. */
  job(): Job {
    const given = this.#config.map((field) => [field.name, field.value()] as const);
    const written = this.#inputs.map((field) => field.value());
    while (written.length > 0 && written.at(-1) === undefined) written.pop();
    return {
      name: this.#select.value,
      config: Object.fromEntries(given.filter(([, value]) => value !== undefined)),
      inputs: (scope, device) => Promise.all(written.map((each) => argumentOf(each, this.image(), scope, device))),
    };
  }

  #build(): void {
    const { name, doc, inputs, config } = this.rt.describe(this.#select.value);
    const example = (handles as Record<string, AnyFunction>)[name]?.examples?.[0];
    const settings = (example?.config ?? {}) as Record<string, unknown>;
    const values = this.#takesImage(name, settings) || !example ? [IMAGE] : example.inputs;
    // A variadic input gets a field for each value, and a spare one.
    const count = inputs.at(-1)?.startsWith('...') ? Math.max(inputs.length, values.length) + 1 : inputs.length;
    this.#inputs = Array.from({ length: count }, (_, i) => {
      const label = inputs[Math.min(i, inputs.length - 1)]!.replace(/^\.\.\.(\w+).*/, `$1[${i - inputs.length + 1}]`);
      return fieldFor(label, i === 0 ? { description: HINT } : {}, values[i]);
    });
    const properties = Object.entries((config as Schema).properties ?? {});
    this.#config = properties.map(([key, schema]) => fieldFor(key, schema, settings[key]));
    byId('doc').textContent = doc;
    byId('fields').replaceChildren(...[...this.#inputs, ...this.#config].map((field) => field.label));
  }

  /** Linear algebra would take an image too, but keep the page waiting. It is known by having no GPU kernel. */
  #takesImage(name: string, config: object): boolean {
    try {
      this.rt.infer(name, [this.image()], config);
      return this.rt.describe(name).kernels.some(({ device }) => device !== 'cpu');
    } catch {
      return false;
    }
  }
}
