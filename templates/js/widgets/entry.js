/** A box for any text or any number. */

import { one } from "../dom.js";
import { typedNumber } from "../numbers.js";
import { samePosition } from "../positions.js";

/** @param {import("../page.js").Page} page @param {HTMLElement} element @param {string} name */
export function entry(page, element, name) {
  const control = page.control(name);
  const box = /** @type {HTMLInputElement} */ (one("input", element));
  const isText = typeof control.valueAt(control.start) === "string";
  const typed = () => control.nearest(isText ? box.value : typedNumber(box.value, ""));
  const show = () => (box.value = control.textAt(page.model.position(name)));

  // "2." stays as it is while it is being typed.
  page.watch(name, (position) => samePosition(position, typed()) || show());
  box.addEventListener("input", () => typed() && page.move({ [name]: typed() }));
  box.addEventListener("blur", show);
}
