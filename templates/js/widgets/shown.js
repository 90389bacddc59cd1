/** Things that are shown only at some positions of the controls. */

import { data } from "../dom.js";

/** @param {import("../page.js").Page} page @param {HTMLElement} element */
export function shownWhen(page, element) {
  const slot = Number(data(element, "shown"));
  page.follow([slot], () => {
    const hidden = !page.model.read(slot);
    if (hidden === element.hidden) return;
    // What comes and goes may stand above the control that the reader is working, which must not move.
    const worked = document.activeElement?.closest(".control");
    const before = worked?.getBoundingClientRect().top ?? 0;
    element.hidden = hidden;
    if (worked) holdStill(worked, before);
  });
}

/** The top of each control before this move changed the page. @type {Map<Element, number>} */
const held = new Map();

/** One alternative goes before the next comes, so the page is scrolled once both have. @param {Element} control @param {number} top */
function holdStill(control, top) {
  if (held.has(control)) return;
  held.set(control, top);
  queueMicrotask(() => {
    held.delete(control);
    const box = control.getBoundingClientRect();
    if (box.height && top > 0 && top < innerHeight) scrollBy({ top: box.top - top, behavior: "instant" });
  });
}
