import JSON5 from 'json5';
import type { Schema } from '../messages.js';
import { element, optionsOf } from './dom.js';

/** A labelled control. Its value is undefined when it is left empty. */
export interface Field {
  readonly name: string;
  readonly label: HTMLLabelElement;
  value(): unknown;
  /** What the control holds, as `fieldFor` takes it. */
  text(): string;
}

/** A literal as JavaScript writes it, or a bare word, which is a string. */
export function parseValue(text: string, name: string): unknown {
  if (/^(?!(true|false|null|NaN|Infinity)$)[a-zA-Z]\w*$/.test(text)) return text;
  if (/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) return BigInt(text);
  try {
    return JSON5.parse(text);
  } catch (cause) {
    const reason = (cause as Error).message.replace('JSON5: ', '');
    throw new Error(`${name}: ${reason}. Write a number, a word, [1, 2] or { key: 1 }.`, { cause });
  }
}

/** The text that `parseValue` reads as this value. */
export function spell(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value !== 'object') return String(value as string | number);
  return JSON5.stringify(value, (_, item: unknown) => {
    if (ArrayBuffer.isView(item)) return Array.from(item as Uint8Array);
    return typeof item === 'bigint' ? Number(item) : item;
  });
}

function controlFor(name: string, schema: Schema, text: string): [HTMLElement, Field['value'], Field['text']] {
  if (schema.type === 'boolean') {
    const box = element('input', { name, type: 'checkbox', checked: (text || spell(schema.default)) === 'true' });
    return [box, () => box.checked, () => String(box.checked)];
  }
  if (schema.enum) {
    const select = element('select', { name }, ...optionsOf(['', ...schema.enum].map(String)));
    select.value = text || spell(schema.default);
    return [select, () => schema.enum![select.selectedIndex - 1], () => select.value];
  }
  const isCode = schema.anyOf?.some(({ properties }) => properties?.kernel);
  const properties = { name, value: text, placeholder: spell(schema.default), spellcheck: false };
  const box = isCode ? element('textarea', { ...properties, rows: 3 }) : element('input', properties);
  const isText = (written: string) => (isCode ? !written.startsWith('{') : schema.type === 'string');
  const read = (written: string) => (isText(written) ? written : parseValue(written, name));
  return [box, () => (box.value.trim() ? read(box.value.trim()) : undefined), () => box.value];
}

/** The field that suits a schema. */
export function fieldFor(name: string, schema: Schema, initial: string): Field {
  const [control, value, text] = controlFor(name, schema, initial);
  const label = element('label', {}, name, control, element('small', {}, schema.description ?? ''));
  return { name, value, text, label };
}
