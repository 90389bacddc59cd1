/** The box beside a slider, in which the reader can type a value. */

import { make, setText } from "./dom.js";
import { bare, typedNumber } from "./numbers.js";

const MOST_COMPARED = 10_000; // texts of positions, which are slow to make

/** @param {import("./page.js").Page} page @param {HTMLInputElement} box @param {string} name */
export function typedBox(page, box, name) {
  const control = page.control(name);
  const note = make("p", { className: "typed-note" });
  let editing = false;

  function show() {
    box.value = control.textAt(page.model.position(name));
    if (box.value.length > box.size) box.style.setProperty("--width", String((box.size = box.value.length)));
  }

  function commit() {
    const typed = box.value.trim();
    const { position, remark } = interpret(control, typed);
    if (position !== undefined) page.move({ [name]: position });
    editing = false;
    show();
    setText(note, remark && typed ? page.word(remark, { typed, value: box.value }) : "");
  }

  page.watch(name, () => {
    if (!(editing && page.playing.has(name))) show();
    if (note.textContent) setText(note, "");
  });
  box.addEventListener("focus", () => {
    editing = true;
    box.select();
    // A screen reader announces a status only if it was there before its text.
    note.setAttribute("role", "status");
    if (!note.isConnected) box.closest(".control")?.append(note);
  });
  box.addEventListener("input", () => (editing = true));
  box.addEventListener("change", commit);
  box.addEventListener("blur", () => {
    editing = false;
    show();
  });
}

/**
 * The position that the text asks for, and the word to show if that is not just what was typed.
 * @param {import("./page.js").Control} control
 * @param {string} typed
 * @returns {{position?: number, remark?: string}}
 */
function interpret(control, typed) {
  const positions = [...Array(control.count).keys()];
  const number = typedNumber(typed, control.textAt(control.start));
  const nearest = Number.isNaN(number) ? undefined : control.nearest(number);
  if (nearest !== undefined && Math.abs(control.valueAt(nearest) - number) <= 1e-9 * Math.abs(number)) {
    return { position: nearest };
  }
  // The author's format may round a value, or show it in words or in other units.
  const shown = [nearest ?? control.start, ...positions.slice(0, MOST_COMPARED)].find(
    (position) => bare(control.textAt(position)) === bare(typed),
  );
  if (shown !== undefined) return { position: shown };
  if (nearest === undefined) return { remark: "typed_unknown" };
  const sides = new Set(positions.map((position) => control.valueAt(position) < number));
  return { position: nearest, remark: sides.size > 1 ? "typed_rounded" : "typed_outside" };
}
