/** Live values in the text, and links that set controls. */

import { all, data, setText } from "./dom.js";

/** @param {import("./page.js").Page} page */
export function startSentences(page) {
  const { model } = page;

  /** @param {number} slot */
  function text(slot) {
    try {
      return String(model.read(slot));
    } catch (error) {
      console.error(error);
      return page.word("unavailable");
    }
  }

  for (const element of all(".live[data-slot]")) {
    const slot = Number(data(element, "slot"));
    page.follow([slot], () => setText(element, text(slot)));
  }
  for (const link of all(".set-link")) {
    link.addEventListener("click", () => page.move(JSON.parse(data(link, "set"))));
  }
}
