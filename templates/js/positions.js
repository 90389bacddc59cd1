/** @typedef {import("./page.js").Position} Position */

/** @param {Position} a @param {Position} b */
export function samePosition(a, b) {
  return a === b || String(a) === String(b);
}
