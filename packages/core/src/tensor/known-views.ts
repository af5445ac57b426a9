// A model makes the same views on every step. Making a layout, and the key that calls look it up by, costs more than the
// call itself, so each layout remembers a few of its views. All is forgotten now and then, which bounds the memory.
import type { Layout } from '@opyard/compiler';

const MOST = { ofOne: 8, inAll: 2 ** 14 };

/** Works out a view's layout from the argument of a tensor's method. */
type Viewer<Given, View> = (layout: Layout, given: Given) => View;

interface Known {
  readonly viewer: unknown;
  readonly given: unknown;
  readonly view: unknown;
}

let known = new WeakMap<Layout, Known[]>();
let count = 0;

/** Anything but an array that could change unseen, such as a typed array, becomes what nothing equals. */
const copyOf = (value: unknown): unknown =>
  Array.isArray(value) ? Array.from(value, copyOf) : typeof value === 'object' && value !== null ? NaN : value;

function isSame(kept: unknown, given: unknown): boolean {
  if (!Array.isArray(kept) || !Array.isArray(given)) return kept === given;
  if (kept.length !== given.length) return false;
  for (let i = 0; i < kept.length; i++) if (!isSame(kept[i], given[i])) return false;
  return true;
}

/** `viewer(layout, given)`, or the same object as last time. */
export function viewOf<Given, View>(viewer: Viewer<Given, View>, layout: Layout, given: Given): View {
  const views = known.get(layout) ?? [];
  for (const each of views) if (each.viewer === viewer && isSame(each.given, given)) return each.view as View;
  const view = viewer(layout, given);
  if (views.length === 0) known.set(layout, views);
  if (views.length < MOST.ofOne) views.push({ viewer, given: copyOf(given), view });
  if (++count > MOST.inAll) [known, count] = [new WeakMap(), 0];
  return view;
}
