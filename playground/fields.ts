import { element, optionsOf } from './dom.js';

/** As much of JSON Schema as chooses a control. */
export interface Schema {
  readonly type?: string;
  readonly anyOf?: readonly Schema[];
  readonly enum?: readonly string[];
  readonly default?: unknown;
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
}

/** A labelled control. Its value is undefined when it is left empty. */
export interface Field {
  readonly name: string;
  readonly label: HTMLLabelElement;
  value(): unknown;
}

/** JSON, where a bare word is a string, unless it is a number that JSON lacks. */
function parse(text: string, name: string): unknown {
  if (/^(NaN|-?Infinity)$/.test(text)) return Number(text);
  if (/^(?!true$|false$|null$)[a-z]\w*$/i.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${name} is not a number, a word or JSON: ${(cause as Error).message}`, { cause });
  }
}

function spell(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value !== 'object') return String(value as string | number);
  return JSON.stringify(value, (_, item: unknown) => {
    if (ArrayBuffer.isView(item)) return Array.from(item as Uint8Array);
    return typeof item === 'bigint' ? Number(item) : item;
  });
}

function controlFor(name: string, schema: Schema, initial: unknown): [HTMLElement, Field['value']] {
  if (schema.type === 'boolean') {
    const box = element('input', { name, type: 'checkbox', checked: Boolean(initial ?? schema.default) });
    return [box, () => box.checked];
  }
  if (schema.enum) {
    const select = element('select', { name }, ...optionsOf(['', ...schema.enum].map(String)));
    select.value = spell(initial ?? schema.default);
    return [select, () => schema.enum![select.selectedIndex - 1]];
  }
  const isCode = schema.anyOf?.some(({ properties }) => properties?.kernel);
  const properties = { name, value: spell(initial), placeholder: spell(schema.default), spellcheck: false };
  const box = isCode ? element('textarea', { ...properties, rows: 3 }) : element('input', properties);
  const isText = (text: string) => (isCode ? !text.startsWith('{') : schema.type === 'string');
  const read = (text: string) => (isText(text) ? text : parse(text, name));
  return [box, () => (box.value.trim() ? read(box.value.trim()) : undefined)];
}

/** The field that suits a schema. */
export function fieldFor(name: string, schema: Schema, initial: unknown): Field {
  const [control, value] = controlFor(name, schema, initial);
  return { name, value, label: element('label', {}, name, control, element('small', {}, schema.description ?? '')) };
}
