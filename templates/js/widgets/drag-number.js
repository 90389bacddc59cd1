/** A number in a sentence that moves its slider when dragged. */

import { clamp } from "../dom.js";
import { onDrag } from "./pointer.js";

const FULL_RANGE_PIXELS = 300;
const MOST_PIXELS_A_STEP = 20;
const SIDEWAYS_PIXELS = 8; // a finger that has gone less far may be starting to scroll

/** @param {import("../page.js").Page} page @param {HTMLElement} element @param {string} name */
export function dragNumber(page, element, name) {
  const control = page.control(name);
  const last = control.count - 1;
  const position = () => Number(page.model.position(name));
  const label = document.querySelector(`[data-control="${name}"] input`)?.getAttribute("aria-label") ?? name;
  const attributes = { role: "slider", tabindex: 0, "aria-label": label, "aria-valuemin": 0, "aria-valuemax": last };
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  page.watch(name, (now) => {
    element.setAttribute("aria-valuenow", now);
    element.setAttribute("aria-valuetext", control.textAt(now));
  });

  onDrag(page, element, (press) => {
    const from = position();
    const pixels = Math.min(MOST_PIXELS_A_STEP, FULL_RANGE_PIXELS / last);
    let dragging = press.pointerType === "mouse";
    return ({ clientX, clientY }) => {
      dragging ||= Math.abs(clientX - press.clientX) > Math.max(SIDEWAYS_PIXELS, Math.abs(clientY - press.clientY));
      if (!dragging) return;
      const to = clamp(from + Math.round((clientX - press.clientX) / pixels), 0, last);
      if (to !== position()) page.move({ [name]: to }, { dragging: true });
    };
  });

  element.addEventListener("keydown", (event) => {
    const leap = Math.ceil(last / 10);
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: leap, PageDown: -leap };
    const step = { ...steps, Home: -last, End: last }[event.key];
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    page.move({ [name]: clamp(position() + step, 0, last) });
  });
}
