/** Changing the numbers of a point, a set of points or a matrix. A position holds them all in one row. */

/** @typedef {import("../page.js").Page} Page */

const KEY_STEPS = 50; // about this many presses of an arrow key cross a range that has no step

/** The point of each set that was last worked, which Remove takes. @type {Map<string, number>} */
export const chosen = new Map();

/** @param {number} value */
export const written = (value) => String(Number(value.toPrecision(6)));

/** @param {Page} page @param {string} name @returns {number[]} */
export const numbersOf = (page, name) => page.model.position(name);

/** @param {Page} page @param {string} name @param {number} index of a number in the position */
export function rangeOf(page, name, index) {
  const ranges = page.control(name).ranges ?? [];
  return ranges[index % ranges.length];
}

/** The value some presses of a key away. @param {import("../model/controls.js").Range} range @param {number} value @param {number} presses */
export function nudged(range, value, presses) {
  const steps = range.isStepped ? 1 : ([10, 5, 2].find((round) => round <= range.count / KEY_STEPS) ?? 1);
  return presses ? range.round(value + presses * steps * range.step) : value;
}

/** @param {Page} page @param {string} name @param {number} by points more */
export function canGrow(page, name, by) {
  const [least, most] = page.control(name).lengths ?? [0, 0];
  const count = numbersOf(page, name).length / 2 + by;
  return page.control(name).kind === "points" && least <= count && count <= most;
}

/** @param {Page} page @param {string} name @param {number[]} [place] by default, the emptiest of a few places */
export function addPoint(page, name, place, dragging = false) {
  if (!canGrow(page, name, 1)) return;
  const numbers = numbersOf(page, name);
  const ranges = [0, 1].map((axis) => rangeOf(page, name, axis));
  chosen.set(name, numbers.length / 2);
  const added = (place ?? emptiest(ranges, numbers)).map((value, axis) => ranges[axis].round(value));
  page.move({ [name]: [...numbers, ...added] }, { dragging });
}

/** @param {import("../model/controls.js").Range[]} ranges @param {number[]} numbers */
function emptiest(ranges, numbers) {
  const shares = [0.5, 0.35, 0.65, 0.2, 0.8];
  const places = shares.flatMap((x) => shares.map((y) => [x, y]));
  const taken = numbers.map((value, at) => (value - ranges[at % 2].lo) / (ranges[at % 2].hi - ranges[at % 2].lo) || 0);
  const room = places.map(([x, y]) =>
    taken.reduce((least, value, at) => (at % 2 ? least : Math.min(least, Math.hypot(value - x, taken[at + 1] - y))), 2),
  );
  return places[room.indexOf(Math.max(...room))].map((share, axis) => {
    const { lo, hi } = ranges[axis];
    return lo + share * (hi - lo);
  });
}

/** @param {Page} page @param {string} name @param {number} [index] by default the one last worked, or else the last */
export function removePoint(page, name, index = chosen.get(name) ?? Infinity) {
  if (!canGrow(page, name, -1)) return;
  const numbers = numbersOf(page, name);
  chosen.delete(name);
  page.move({ [name]: numbers.toSpliced(Math.min(2 * index, numbers.length - 2), 2) });
}
