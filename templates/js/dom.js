/** Small helpers for the document. Several bundles hold a copy, so nothing here may keep state. */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {T[]}
 */
export function all(selector, root = document) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * An element that the templates always write.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {T}
 */
export function one(selector, root = document) {
  return /** @type {T} */ (root.querySelector(selector));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Change the text in place, and only if it differs. @param {Element} element @param {string} text */
export function setText(element, text) {
  const node = element.firstChild;
  if (!(node instanceof Text) || node.nextSibling) element.textContent = text;
  else if (node.data !== text) node.data = text;
}

/** A part of the page's frame. The colon keeps its id apart from any heading's. @param {string} name */
export function part(name) {
  return document.getElementById(`page:${name}`);
}

/** @param {Element} element @param {string} name */
export function data(element, name) {
  return element.getAttribute(`data-${name}`) ?? "";
}

/** Fill the `{name}` gaps in one of the theme's words. @param {string} word @param {Record<string, unknown>} gaps */
export function fill(word, gaps) {
  return word.replace(/\{(\w+)\}/g, (gap, name) => String(gaps[name] ?? gap));
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}
