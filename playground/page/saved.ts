// The user's work, in the browser's storage. Each draft and form has its own key, so two tabs keep each other's.
import { byId } from './dom.js';

const PREFIX = 'opyard playground: ';

/** The texts of some controls, by name. */
export type Texts = Readonly<Record<string, string>>;

/** What the browser would not store, for as long as the page is open. */
const unstored = new Map<string, Texts | undefined>();

/** The texts in some JSON, or undefined if it is anything else. */
function textsIn(json: string | null): Texts | undefined {
  const parsed: unknown = JSON.parse(json ?? 'null');
  const valid = parsed instanceof Object && Object.values(parsed).every((each) => typeof each === 'string');
  return valid ? (parsed as Texts) : undefined;
}

/** What was kept under a key. */
export function recall(key: string): Texts | undefined {
  try {
    return unstored.has(key) ? unstored.get(key) : textsIn(localStorage.getItem(PREFIX + key));
  } catch {
    return undefined;
  }
}

/** Keeps texts under a key, or forgets it. */
export function keep(key: string, texts: Texts | undefined): void {
  try {
    if (texts) localStorage.setItem(PREFIX + key, JSON.stringify(texts));
    else localStorage.removeItem(PREFIX + key);
    unstored.delete(key);
  } catch {
    unstored.set(key, texts);
  }
  byId('unsaved').hidden = unstored.size === 0;
}

/** The choice that was last made with a control. */
export const recallChoice = (control: string) => recall(control)?.value;
/** Keeps a control's choice. */
export const keepChoice = (control: string, value: string) => keep(control, { value });
