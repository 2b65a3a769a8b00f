// Elements are built here and never parsed from strings, so users' text stays text.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */

/** @param {Element} element @param {Content[]} content */
export function fill(element, ...content) {
  const present = content.flat(2).filter((child) => child != null && child !== false);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes a function listens: `onclick`; null sets nothing
 * @param {Content[]} content
 */
function build(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), (e) => value(e));
    else if (value != null) element.setAttribute(name, `${value}`);
  }
  fill(element, ...content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, unknown>} attributes @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return build(document.createElement(tag), attributes, content);
}

/** @param {string} tag @param {Record<string, unknown>} attributes @param {Content[]} content */
export function svg(tag, attributes, ...content) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** @param {string} className @param {Content[]} content */
export const div = (className, ...content) => h("div", { class: className }, ...content);

/** @param {string} className @param {Content[]} content */
export const span = (className, ...content) => h("span", { class: className }, ...content);
