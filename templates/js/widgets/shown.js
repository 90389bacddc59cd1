/** Things that are shown only at some positions of the controls. */

import { data } from "../dom.js";

let isSwitching = false;

/** @param {import("../page.js").Page} page @param {HTMLElement} element */
export function shownWhen(page, element) {
  const slot = Number(data(element, "shown"));
  page.follow([slot], () => {
    const hidden = !page.model.read(slot);
    if (hidden === element.hidden) return;
    if (!isSwitching) beginSwitch();
    element.hidden = hidden;
  });
}

/** What comes and goes may stand above the control that the reader is working, which must not move. */
function beginSwitch() {
  const focused = document.activeElement;
  const worked = focused?.closest(".control, .set-link, [data-drag]");
  const top = worked?.getBoundingClientRect().top ?? -1;
  isSwitching = true;
  // One alternative goes before the next comes, so this waits for both.
  queueMicrotask(() => {
    isSwitching = false;
    const box = worked?.getBoundingClientRect();
    if (box?.height && top > 0 && top < innerHeight) scrollBy({ top: box.top - top, behavior: "instant" });
    document.dispatchEvent(new Event("switched"));
    if (focused?.closest("[data-shown][hidden]")) passFocus(focused);
  });
}

/** The keys go on working on the same handle, or on the chart, of the view that is now shown. @param {Element} from */
function passFocus(from) {
  const view = from.closest("figure")?.querySelector("[data-shown]:not([hidden])");
  const twin = view?.querySelector(`[data-handle="${data(from, "handle")}"]`) ?? view?.querySelector(".chart-stage");
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}
