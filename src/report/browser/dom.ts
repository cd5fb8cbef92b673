// The only way in which the page makes markup. Strings become text nodes, so a test's words can never become elements.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | boolean | undefined>;

/** Attributes may be given as a string, which is then the class. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export function button(attributes: Attributes, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, children);
  element.addEventListener("click", onClick);
  return element;
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** A `details` element whose content is made when it is first opened. */
export function disclosure(className: string, summary: Child[], content: () => Child, open = false): HTMLElement {
  const element = h("details", { class: className, open }, h("summary", {}, summary));
  const fill = (): void => element.append(content() || "");
  if (open) fill();
  else element.addEventListener("toggle", fill, { once: true });
  return element;
}
