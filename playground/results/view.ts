import { isComplex } from '../levels.js';
import type { Result } from '../messages.js';
import { byId, element, report } from '../page/dom.js';
import { ask } from '../page/engine.js';
import { isLong, listing, spellNumber } from './numbers.js';
import { draw, type Scale } from './pictures.js';

async function save(result: Result, name: string): Promise<void> {
  const href = URL.createObjectURL(await ask<Blob>({ kind: 'save', result, name }));
  element('a', { href, download: name }).click();
  // The browser reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function saveButton(result: Result, name: string, extension: string): HTMLElement {
  const button = element('button', {}, `Save .${extension}`);
  button.addEventListener('click', () => {
    button.disabled = true;
    save(result, `${name}.${extension}`)
      .catch((error: unknown) => report(byId('error'), error))
      .finally(() => (button.disabled = false));
  });
  return button;
}

/** The values. A long result has a box for each axis, to choose where the listing starts. */
function valuesOf(result: Result): HTMLElement {
  const className = result.shape.length > 1 ? 'values' : 'values wrapped';
  const text = element('pre', { className, tabIndex: 0 }, listing(result));
  if (!isLong(result)) return text;
  const boxes = result.shape.map((length, axis) =>
    element('input', { type: 'number', min: '0', max: String(length - 1), value: '0', ariaLabel: `Axis ${axis}` }),
  );
  const start = element('div', { className: 'start' }, 'From index', ...boxes);
  start.addEventListener('input', () => {
    const from = boxes.map(({ valueAsNumber, max }) => Math.min(Math.max(0, Math.trunc(valueAsNumber) || 0), +max));
    text.textContent = listing(result, from);
  });
  return element('details', {}, element('summary', {}, 'Values'), start, text);
}

function summaryOf(result: Result): string {
  const { dtype, shape, range, notFinite } = result;
  // The range is held in float64, which has neither all the digits of a 64-bit integer nor a magnitude's dtype.
  const isExact = !isComplex(result) && !(/int64/.test(dtype) && !range?.every(Number.isSafeInteger));
  const ends = range && isExact && isLong(result) && range.map((end) => spellNumber(end, dtype)).join(' to ');
  const parts = [`${dtype}[${shape.join()}]`, ends, notFinite > 0 && `${notFinite} NaN or infinite`];
  return parts.filter(Boolean).join(', ');
}

/** All that is shown of one result. `name` is for the file that it is saved as. */
export function viewOf(result: Result, scale: Scale, name: string): HTMLElement {
  const drawing = draw(result, scale);
  const extensions = result.shape.length <= 2 && !isComplex(result) ? ['npy', 'csv'] : ['npy'];
  return element(
    'div',
    { className: 'result' },
    ...(drawing ? [drawing.canvas, element('small', {}, drawing.legend)] : []),
    element('pre', { className: 'spec wrapped' }, summaryOf(result)),
    valuesOf(result),
    element('div', { className: 'buttons' }, ...extensions.map((each) => saveButton(result, name, each))),
  );
}
