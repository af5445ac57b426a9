// An operator as the user writes it: from a preset, from storage or from a link.
import { LAYOUTS, PRIMITIVES, type Layout, type Primitive } from '../primitives.js';
import { PRESETS } from './presets.js';
import { keep, recall, type Texts } from './saved.js';

/** The state of the editor's controls. */
export interface Draft {
  readonly primitive: Primitive;
  readonly layout: Layout;
  readonly code: string;
  readonly config?: string;
  readonly gradient?: 'on' | '';
  /** It came by a link, and the user has not yet asked to run it. */
  readonly held?: 'on' | '';
}

const isPreset = (name: string) => Object.hasOwn(PRESETS, name);
const keyOf = (name: string) => `operator ${name}`;
const sharedName = (count: number) => `Shared ${count}`;
const textsOf = ({ primitive, layout, code, config = '', gradient = '' }: Draft) =>
  ({ primitive, layout, config, gradient, code }) as const;
const same = (a: Draft, b: Draft) => JSON.stringify(textsOf(a)) === JSON.stringify(textsOf(b));

function checked(texts: Texts | undefined): Draft | undefined {
  const { primitive = '', layout = '', code } = texts ?? {};
  const valid = Object.hasOwn(PRIMITIVES, primitive) && Object.hasOwn(LAYOUTS, layout) && code !== undefined;
  return valid ? (texts as unknown as Draft) : undefined;
}

/** The user's version of an operator, or else its preset. */
export const draftOf = (name: string): Draft | undefined =>
  checked(recall(keyOf(name))) ?? (isPreset(name) ? PRESETS[name] : undefined);

/** Whether the user has changed a preset. */
export const isEdited = (name: string) => isPreset(name) && !same(draftOf(name)!, PRESETS[name]!);

/** Keeps a draft. One that equals its preset is not kept, so that it follows the preset. */
export function keepDraft(name: string, draft: Draft): void {
  const unchanged = isPreset(name) && same(draft, PRESETS[name]!);
  keep(keyOf(name), unchanged ? undefined : { ...textsOf(draft), held: draft.held ?? '' });
}

/** The names of the operators that came by links. */
export function sharedNames(): string[] {
  const names: string[] = [];
  while (draftOf(sharedName(names.length + 1))) names.push(sharedName(names.length + 1));
  return names;
}

/** A link that holds a draft. It is in the fragment, which a browser sends to no server. */
export const linkTo = (draft: Draft) => new URL(`#${new URLSearchParams(textsOf(draft))}&end`, location.href).href;

/** Keeps the operator of a link's fragment beside the user's own, held, and returns its name. */
export function receiveLink(fragment: string): string {
  const texts = new URLSearchParams(fragment.slice(1));
  const draft = texts.has('end') && checked(Object.fromEntries(texts));
  if (!draft) throw new Error('This link holds no whole operator. It may have been cut short.');
  const names = sharedNames();
  const name = names.find((each) => same(draftOf(each)!, draft)) ?? sharedName(names.length + 1);
  keepDraft(name, { ...draft, held: 'on' });
  return name;
}
