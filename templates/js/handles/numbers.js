/** The boxes in which the numbers of a matrix or of points are typed, stepped with the arrow keys, or dragged sideways. */

import { all, one, setText } from "../dom.js";
import { typedNumber } from "../numbers.js";
import { addPoint, canGrow, nudged, numbersOf, rangeOf, removePoint, written } from "./values.js";

/** @typedef {import("../page.js").Page} Page */

const PIXELS_A_STEP = 6;

/** @param {Page} page @param {HTMLElement} element @param {string} name */
export function numberGrid(page, element, name) {
  const boxes = /** @type {HTMLInputElement[]} */ (all("input", element));
  boxes.forEach((box, index) => startBox(page, box, name, index));
  page.watch(name, (numbers) => boxes.forEach((box, index) => show(box, numbers[index])));
}

/** A set of points. Its boxes are made when they are first looked at. @param {Page} page @param {HTMLElement} element @param {string} name */
export function pointList(page, element, name) {
  const details = /** @type {HTMLDetailsElement} */ (one("details", element));
  const [grid, listing] = [one(".cells", element), one(".listing", element)];

  /** For paper. */
  function list() {
    const numbers = numbersOf(page, name);
    const pairs = numbers.flatMap((x, at) => (at % 2 ? [] : `(${written(x)}, ${written(numbers[at + 1])})`));
    setText(listing, pairs.join(" "));
  }

  function update() {
    const numbers = numbersOf(page, name);
    setText(one("summary", element), page.word("point_count", { count: numbers.length / 2 }));
    // A button that is truly disabled would drop the keyboard's focus.
    for (const button of all("[data-grow]", element))
      button.ariaDisabled = String(!canGrow(page, name, Number(button.dataset.grow)));
    if (!details.open) return;
    while (grid.children.length > numbers.length) grid.lastElementChild?.remove();
    while (grid.children.length < numbers.length) add(grid.children.length);
    /** @type {HTMLInputElement[]} */
    const boxes = all("input", grid);
    boxes.forEach((box, index) => show(box, numbers[index]));
  }

  /** @param {number} index */
  function add(index) {
    const box = document.createElement("input");
    box.autocomplete = "off";
    box.ariaLabel = `${"xy"[index % 2]} ${(index >> 1) + 1}`;
    startBox(page, box, name, index);
    grid.append(box);
  }

  page.watch(name, update);
  details.addEventListener("toggle", update);
  page.subscribe(({ dragging }) => (dragging ? undefined : list()));
  for (const button of all("[data-grow]", element))
    button.onclick = () => (button.dataset.grow === "1" ? addPoint(page, name) : removePoint(page, name));
}

/** @param {HTMLInputElement} box @param {number} value */
function show(box, value) {
  if (box.ariaValueNow === String(value)) return;
  box.ariaValueNow = String(value);
  box.value = written(value);
}

/** @param {Page} page @param {HTMLInputElement} box @param {string} name @param {number} index */
function startBox(page, box, name, index) {
  const range = rangeOf(page, name, index);
  const current = () => numbersOf(page, name)[index];
  /** @param {number} value */
  const put = (value, dragging = false) =>
    page.move({ [name]: numbersOf(page, name).with(index, value) }, { dragging });
  box.setAttribute("role", "spinbutton");
  Object.assign(box, { ariaValueMin: range.lo, ariaValueMax: range.hi, readOnly: range.lo === range.hi });

  box.onfocus = () => box.select();
  box.onchange = () => {
    const typed = typedNumber(box.value, "");
    if (!Number.isNaN(typed)) put(range.nearest(typed));
    box.value = written(current());
  };
  box.onkeydown = (event) => {
    const presses = { ArrowUp: 1, ArrowDown: -1, PageUp: 5, PageDown: -5 }[event.key];
    if (!presses || event.altKey || event.metaKey) return;
    event.preventDefault();
    put(nudged(range, current(), presses));
  };
  box.onpointerdown = (press) => {
    if (press.button || !press.isPrimary || document.activeElement === box) return;
    const from = current();
    let hasMoved = false;
    // Until it is known to be a click, the box must not take the focus, or the drag would select its text.
    press.preventDefault();
    box.setPointerCapture(press.pointerId);
    box.onpointermove = ({ clientX }) => {
      const steps = Math.trunc((clientX - press.clientX) / PIXELS_A_STEP);
      if ((hasMoved ||= steps !== 0)) put(nudged(range, from, steps), true);
    };
    box.onpointerup = box.onpointercancel = ({ type }) => {
      box.onpointermove = box.onpointerup = box.onpointercancel = null;
      if (hasMoved) page.release();
      else if (type === "pointerup") box.focus();
    };
  };
}
