/** Live values in the attributes of an author's SVG or HTML. The build writes their starting text by the same rule. */

import { data } from "../dom.js";

const SWITCHES = ["hidden", "open", "disabled", "checked"];
const TEXTS = /^(aria-|data-|(title|alt|placeholder|label)$)/;
const MAY_LOAD = /url\((?!['"]?#)|(image|image-set|src)\(|\\/i;

/** @param {string} name @param {string} text */
function written(name, text) {
  if (SWITCHES.includes(name)) return ["False", "0", "None", ""].includes(text) ? undefined : "";
  if (name.startsWith("aria-") && ["True", "False"].includes(text)) return text.toLowerCase();
  // The build has refused what it could foresee, but it cannot try every position.
  return TEXTS.test(name) || !MAY_LOAD.test(text) ? text : undefined;
}

/** @param {import("../page.js").Page} page @param {Element} element */
export function liveAttributes(page, element) {
  /** @param {string | number} part */
  function read(part) {
    try {
      return typeof part === "string" ? part : page.model.read(part);
    } catch (error) {
      return page.inPlaceOf(error);
    }
  }

  /** @type {Record<string, (string | number)[]>} */
  const attributes = JSON.parse(data(element, "live"));
  for (const [typed, parts] of Object.entries(attributes)) {
    // The browser has corrected the case of a name such as `viewbox`.
    const lower = typed.toLowerCase();
    const name = element.getAttributeNames().find((each) => each.toLowerCase() === lower) ?? typed;
    const slots = parts.flatMap((part) => (typeof part === "number" ? part : []));
    page.follow(slots, () => {
      const text = written(lower, parts.map(read).join(""));
      if (text === undefined) element.removeAttribute(name);
      else if (element.getAttribute(name) !== text) element.setAttribute(name, text);
    });
  }
}
