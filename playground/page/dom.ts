/** The element of the page with this id. */
export const byId = <Type extends HTMLElement>(id: string) => document.getElementById(id) as Type;

/** A new element. Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Options for a select. */
export const optionsOf = (names: readonly string[]) => names.map((name) => new Option(name));

/** Shows a failure's message in an element, or hides the element. */
export function report(where: HTMLElement, failure?: unknown): void {
  where.hidden = failure === undefined;
  where.textContent = failure instanceof Error ? failure.message : '';
}
