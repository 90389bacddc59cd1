/**
 * The controls' state in the address: `?heads=9&story=dog#a-heading`. The query leaves the fragment to anchors.
 * It holds values and not positions, so a link outlives a change to a slider's range.
 */

import { all, setText } from "./dom.js";
import { samePosition } from "./page.js";

/**
 * @typedef {import("./page.js").Model} Model
 * @typedef {import("./page.js").Control} Control
 * @typedef {import("./page.js").Position} Position
 */

// Safari throws past 100 changes to the address in 30 seconds.
const PAUSE = 350;

/** @param {Control} control @param {Position} position */
function encode(control, position) {
  if (!Array.isArray(position)) return String(control.valueAt(position));
  return position.join(control.kind === "curve" ? "_" : "");
}

/** @param {Control} control @param {string} text @returns {Position | undefined} */
function decode(control, text) {
  /** @param {string} digits */
  const number = (digits) => (digits.trim() ? Number(digits) : NaN);
  if (control.kind === "outcomes") return control.nearest([...text].map(number));
  if (control.kind === "curve") return control.nearest(text.split("_").map(number));
  for (let position = 0; position < control.count; position++) {
    if (encode(control, position) === text) return position;
  }
  return control.kind === "slider" && Number.isFinite(number(text)) ? control.nearest(number(text)) : undefined;
}

/** The positions that a query names. What makes no sense is left out. @param {Model} model @param {string} query */
export function readAddress(model, query) {
  const positions = [...new URLSearchParams(query)].map(([name, text]) => {
    const control = model.controls.get(name);
    return [name, control && decode(control, text)];
  });
  return /** @type {Record<string, Position>} */ (
    Object.fromEntries(positions.filter(([, position]) => position !== undefined))
  );
}

/** `query` with the controls that have left their start. Other keys stay. @param {Model} model @param {string} query */
export function writeAddress(model, query) {
  const keys = new URLSearchParams(query);
  for (const [name, control] of model.controls) {
    const position = model.position(name);
    keys.delete(name);
    if (!samePosition(position, control.start)) keys.append(name, encode(control, position));
  }
  return String(keys);
}

/** @param {import("./page.js").Page} page */
export function keepAddress(page) {
  const { model } = page;
  let timer = 0;
  let written = -Infinity;
  let query = location.search;

  function current() {
    const address = new URL(location.href);
    address.search = writeAddress(model, location.search);
    return address;
  }

  function write(address = current()) {
    clearTimeout(timer);
    timer = 0;
    if (address.href === location.href) return;
    written = performance.now();
    try {
      history.replaceState(history.state, "", address);
      query = location.search;
    } catch {
      // A sandboxed frame or a mail viewer has no address to change.
    }
  }

  page.subscribe(({ dragging }) => {
    if (!dragging) timer ||= setTimeout(write, Math.max(0, written + PAUSE - performance.now()));
  });
  // Before a link is followed, so that Back returns to what the reader left.
  addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && write(), true);
  addEventListener("popstate", () => {
    // A jump to an anchor fires this too, and must not undo a move that is yet to be written.
    if (query === location.search) return;
    query = location.search;
    const starts = Object.fromEntries([...model.controls].map(([name, { start }]) => [name, start]));
    page.move({ ...starts, ...readAddress(model, location.search) });
  });

  for (const button of all(".copy-link")) {
    button.addEventListener("click", async () => {
      const address = current();
      address.hash = button.closest("figure")?.id ?? "";
      write(address);
      try {
        await navigator.clipboard.writeText(address.href);
        setText(button, page.word("link_copied"));
      } catch {
        setText(button, page.word("link_in_address"));
      }
      setTimeout(() => setText(button, page.word("copy_link")), 2500);
    });
  }
}
