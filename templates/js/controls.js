/** Sliders, choices and toggles, and each panel's reset button. Rarer controls are in widgets/. */

import { all, data, one } from "./dom.js";
import { typedBox } from "./typed.js";

/** @typedef {import("./page.js").Page} Page */

/** @param {Page} page */
export function startControls(page) {
  for (const [kind, start] of Object.entries({ slider, choice, toggle })) {
    for (const element of all(`.control.${kind}`)) start(page, element, data(element, "control"));
  }
  for (const panel of all(".controls")) one(".reset", panel).addEventListener("click", () => reset(page, panel));
}

/** Where the reader has put sliders, choices and toggles while the scripts were on their way. @param {Page} page */
export function movedEarly(page) {
  /** @type {import("./page.js").Positions} */
  const positions = {};
  for (const element of all(".control:is(.slider, .choice, .toggle)")) {
    const control = page.control(data(element, "control"));
    const position = positionShown(element, control);
    if (position !== control.start) positions[control.name] = position;
  }
  return positions;
}

/** @param {HTMLElement} element @param {import("./page.js").Control} control */
function positionShown(element, control) {
  const inputs = /** @type {HTMLInputElement[]} */ (all("input", element));
  if (element.matches(".slider")) return inputs[0].valueAsNumber;
  if (element.matches(".toggle")) return Number(control.nearest(inputs[0].checked));
  return element.querySelector("select")?.selectedIndex ?? inputs.findIndex((radio) => radio.checked);
}

/** A panel's controls go to their start, and the figures that it serves lose their pins.
 * @param {Page} page @param {HTMLElement} panel */
function reset(page, panel) {
  const names = all("[data-control]", panel).map((element) => data(element, "control"));
  for (const [id, pinned] of page.pins) {
    const own = document.getElementById(id)?.querySelector(".controls");
    if (own ? own === panel : names.some((name) => name in pinned)) page.pins.delete(id);
  }
  page.move(Object.fromEntries(names.map((name) => [name, page.control(name).start])));
}

/** @param {Page} page @param {HTMLElement} element @param {string} name */
function slider(page, element, name) {
  const control = page.control(name);
  const [range, typed] = /** @type {HTMLInputElement[]} */ (all("input", element));
  let held = false;

  /** @param {number} position */
  function show(position) {
    if (range.valueAsNumber !== position) range.valueAsNumber = position;
    range.setAttribute("aria-valuetext", control.textAt(position));
    range.style.setProperty("--filled", String(position / Math.max(1, control.count - 1)));
  }

  function letGo() {
    if (held) page.release();
    held = false;
  }

  page.watch(name, show);
  range.addEventListener("pointerdown", () => (held = true));
  addEventListener("pointerup", letGo);
  addEventListener("pointercancel", letGo);
  range.addEventListener("input", () => page.move({ [name]: range.valueAsNumber }, { dragging: held }));
  typedBox(page, typed, name);
}

/** @param {Page} page @param {HTMLElement} element @param {string} name */
function choice(page, element, name) {
  const select = element.querySelector("select");
  const radios = /** @type {HTMLInputElement[]} */ (all("input", element));
  page.watch(name, (position) => {
    if (select) select.selectedIndex = position;
    else radios[position].checked = true;
  });
  element.addEventListener("change", () => page.move({ [name]: positionShown(element, page.control(name)) }));
}

/** @param {Page} page @param {HTMLElement} element @param {string} name */
function toggle(page, element, name) {
  const control = page.control(name);
  const box = /** @type {HTMLInputElement} */ (one("input", element));
  page.watch(name, (position) => (box.checked = Boolean(control.valueAt(position))));
  box.addEventListener("change", () => page.move({ [name]: positionShown(element, control) }));
}
