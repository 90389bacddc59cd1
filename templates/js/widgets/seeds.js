/** "Draw again": the next of a bank of seeds. */

import { one, setText } from "../dom.js";

/** @param {import("../page.js").Page} page @param {HTMLElement} element @param {string} name */
export function seeds(page, element, name) {
  const { count } = page.control(name);
  const output = one("output", element);
  page.watch(name, (position) => setText(output, page.word("draw_count", { number: position + 1, count })));
  one("button", element).addEventListener("click", () =>
    page.move({ [name]: (Number(page.model.position(name)) + 1) % count }),
  );
}
