/**
 * A page's state as a query: `heads=9&story=dog`, and for a pinned figure `figure-1.heads=7`. It leaves the fragment
 * to anchors, and holds values and not positions, so a link outlives a change to a slider's range.
 */

import { samePosition } from "./positions.js";

/**
 * @typedef {import("./page.js").Page} Page
 * @typedef {import("./page.js").Control} Control
 * @typedef {import("./page.js").Position} Position
 * @typedef {import("./page.js").Positions} Positions
 */

const KEY = /^(?:(figure-\d+)\.)?(.*)/s;
const LONG = 8; // characters

/** @param {Control} control @param {Position} position */
function encode(control, position) {
  if (!Array.isArray(position) || control.kind === "entry") return String(control.valueAt(position));
  if (!control.ranges) return position.join(control.kind === "curve" ? "_" : "");
  if (isPainted(control)) return position.join("");
  // A long number that the reader has left alone is named by its place at the start: s12.
  const places = position.map((value) => (String(value).length > LONG ? control.start.indexOf(value) : -1));
  return position.map((value, at) => (places[at] < 0 ? value : `s${places[at]}`)).join("_");
}

/** @param {Control} control */
function isPainted(control) {
  return control.arrayAt(control.start).kind === "b";
}

/** @param {Control} control @param {string} text @returns {Position | undefined} */
function decode(control, text) {
  /** @param {string} digits */
  const number = (digits) => (digits.trim() ? Number(digits) : NaN);
  if (control.kind === "entry") return control.nearest(text);
  if (control.kind === "outcomes") return control.nearest([...text].map(number));
  if (control.kind === "curve") return control.nearest(text.split("_").map(number));
  if (control.ranges) {
    const items = text ? text.split(isPainted(control) ? "" : "_") : [];
    return control.nearest(items.map((item) => (item[0] === "s" ? control.start[Number(item.slice(1))] : item)));
  }
  for (let position = 0; position < control.count; position++) {
    if (encode(control, position) === text) return position;
  }
  return control.kind === "slider" && Number.isFinite(number(text)) ? control.nearest(number(text)) : undefined;
}

/** The keys of a query that name one of the page's controls. @param {Page} page @param {string} query */
export function ownKeys(page, query) {
  return [...new URLSearchParams(query)].flatMap(([key, text]) => {
    const [, figure, name] = /** @type {string[]} */ (key.match(KEY));
    const control = page.model.controls.get(name);
    return control ? [{ key, figure, control, text }] : [];
  });
}

/** The state that a query describes. What it leaves out, or makes no sense of, is at its start.
 * @param {Page} page @param {string} query */
export function readAddress(page, query) {
  /** @type {Positions} */
  const positions = Object.fromEntries([...page.model.controls].map(([name, { start }]) => [name, start]));
  /** @type {Map<string, Positions>} */
  const pins = new Map();
  for (const { figure, control, text } of ownKeys(page, query)) {
    const position = decode(control, text);
    if (position === undefined) continue;
    if (figure) pins.set(figure, { ...pins.get(figure), [control.name]: position });
    else positions[control.name] = position;
  }
  return { positions, pins };
}

/** `query` with the pins, and the controls that have left their start. Other keys stay.
 * @param {Page} page @param {string} query */
export function writeAddress(page, query) {
  const keys = new URLSearchParams(query);
  for (const { key } of ownKeys(page, query)) keys.delete(key);
  for (const [name, control] of page.model.controls) {
    const position = page.model.position(name);
    if (!samePosition(position, control.start)) keys.append(name, encode(control, position));
  }
  for (const [figure, positions] of page.pins) {
    for (const [name, position] of Object.entries(positions)) {
      keys.append(`${figure}.${name}`, encode(page.control(name), position));
    }
  }
  return String(keys);
}
