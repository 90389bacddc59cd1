/** Live values in the text, and links that set controls. */

import { all, data, setText } from "./dom.js";
import { showInMaths } from "./maths.js";

/** @param {import("./page.js").Page} page */
export function startSentences(page) {
  const { model } = page;

  /** @param {number} slot */
  function text(slot) {
    try {
      return String(model.read(slot));
    } catch (error) {
      return page.inPlaceOf(error);
    }
  }

  for (const element of all(".live[data-slot]")) {
    const slot = Number(data(element, "slot"));
    const show = element.localName === "mn" ? showInMaths : setText;
    let room = Number(element.style.getPropertyValue("--width")) || Infinity;
    const update = () => {
      const now = text(slot);
      show(element, now);
      // A number that outgrows its room keeps the new width, so the line does not move back and forth.
      if (now.length > room && /\d/.test(now)) element.style.setProperty("--width", String((room = now.length)));
    };
    // A number that is dragged is a control, so it does not wait for results.
    const { drag } = element.dataset;
    if (drag && model.hasLoops) page.subscribe(({ changed }) => (changed.has(drag) ? update() : undefined));
    else page.follow([slot], update);
  }
  for (const link of all(".set-link")) {
    // A real button could not wrap from one line to the next.
    link.setAttribute("role", "button");
    link.tabIndex = 0;
    link.addEventListener("click", () => page.move(JSON.parse(data(link, "set"))));
    link.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      link.click();
    });
  }
}
