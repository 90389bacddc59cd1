/** The outlines of lines and areas. */

import { rounded } from "./shapes.js";

/** @typedef {ArrayLike<number>} Column */

const DENSE = 2000; // points, above which those that make no difference are left out
const COLUMNS = 4; // to a pixel
const TOLERANCE = 0.2; // pixels

/** How far along each step it rises. @type {Record<string, number>} */
const STEPS = { "step-before": 0, step: 0.5, "step-after": 1 };

/** Gives the outline through some of a mark's rows. @param {string} type @param {import("./layer.js").Channels} channels */
export function pathsOf(type, { all, column, reader }) {
  const [x, y, defined] = ["x", "y", "defined"].map(column);
  const [sideways, step] = [all.orient === "horizontal", STEPS[all.interpolate]];
  const size = reader(sideways ? "width" : "height");
  const base = type === "area" && Array.from(sideways ? x : y, (place, row) => (place || 0) + (size(row) || 0));
  return (/** @type {number[]} */ rows) => {
    let outline = "";
    for (let start = 0; start < rows.length;) {
      const end = nextGap(rows, defined, start);
      const run = end - start === rows.length ? rows : rows.slice(start, end);
      start = end + 1;
      if (!run.length) continue;
      outline += `M${through(run, x, y, step)}`;
      if (base) outline += `L${through(run.toReversed(), sideways ? base : x, sideways ? y : base, 1 - step)}`;
      if (base || run.length === 1) outline += "Z";
    }
    return outline;
  };
}

/** @param {number[]} rows @param {ArrayLike<unknown>} defined @param {number} at */
function nextGap(rows, defined, at) {
  while (at < rows.length && defined[rows[at]] !== false) at++;
  return at;
}

/** @param {number[]} rows @param {Column} x @param {Column} y @param {number} step */
function through(rows, x, y, step) {
  if (rows.length > DENSE) rows = step >= 0 ? thinned(rows, x, y) : thinned(straightened(rows, x, y), x, y);
  let text = `${written(x[rows[0]])},${written(y[rows[0]])}`;
  for (let at = 1; at < rows.length; at++) {
    const down = written(y[rows[at]]);
    if (step >= 0) {
      const last = rounded(x[rows[at - 1]]);
      const rise = written(last + step * (rounded(x[rows[at]]) - last));
      text += `${step > 0 ? `L${rise},${written(y[rows[at - 1]])}` : ""}${step < 1 ? `L${rise},${down}` : ""}`;
    }
    if (step !== 0.5 || at === rows.length - 1) text += `L${written(x[rows[at]])},${down}`;
  }
  return text;
}

const HUNDREDTHS = Array.from({ length: 100 }, (_, part) => String(part / 100).slice(1));

/** A browser writes whole numbers several times as fast as fractions. @param {number} value */
function written(value) {
  if (!(value >= 0 && value < 1e6)) return String(rounded(value));
  const hundredths = Math.round(value * 100) | 0;
  return ((hundredths / 100) | 0) + HUNDREDTHS[hundredths % 100];
}

/**
 * Leave out the points that lie on a straight stretch. From the last point that was kept, each further one narrows the
 * wedge of directions that pass close to them all, and the stretch ends when a point falls outside it or turns back.
 * @param {number[]} rows @param {Column} x @param {Column} y
 */
function straightened(rows, x, y) {
  const kept = [rows[0]];
  for (let at = 1; at < rows.length;) {
    const startX = x[rows[at - 1]];
    const startY = y[rows[at - 1]];
    let alongX = 0;
    let alongY = 0;
    let least = -Infinity;
    let most = Infinity;
    let farthest = 0;
    for (const first = at; at < rows.length; at++) {
      const dx = x[rows[at]] - startX;
      const dy = y[rows[at]] - startY;
      if (!farthest) {
        const distance = Math.sqrt(dx * dx + dy * dy);
        if (distance <= TOLERANCE) continue;
        alongX = dx / distance;
        alongY = dy / distance;
      }
      const ahead = dx * alongX + dy * alongY;
      const nearness = 1 / ahead;
      const slope = (dy * alongX - dx * alongY) * nearness;
      if (at > first && !(ahead >= farthest && slope >= least && slope <= most)) break;
      farthest = ahead;
      least = Math.max(least, slope - TOLERANCE * nearness);
      most = Math.min(most, slope + TOLERANCE * nearness);
    }
    kept.push(rows[at - 1]);
  }
  return kept;
}

/** Of the points that follow each other within a sliver of a pixel's width, only the ends and the extremes show.
 * @param {number[]} rows @param {Column} x @param {Column} y */
function thinned(rows, x, y) {
  /** @type {number[]} */
  const kept = [];
  for (let first = 0, at = 0; first < rows.length; first = at) {
    const column = Math.floor(x[rows[first]] * COLUMNS);
    let [top, bottom] = [first, first];
    while (++at < rows.length && Math.floor(x[rows[at]] * COLUMNS) === column) {
      if (y[rows[at]] < y[rows[top]]) top = at;
      if (y[rows[at]] > y[rows[bottom]]) bottom = at;
    }
    for (const each of [first, Math.min(top, bottom), Math.max(top, bottom), at - 1]) {
      if (rows[each] !== kept[kept.length - 1]) kept.push(rows[each]);
    }
  }
  return kept;
}
