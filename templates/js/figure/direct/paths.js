/** The outlines of lines and areas. */

import { rounded } from "./shapes.js";

/** @typedef {(row: number) => any} Channel */

const DENSE = 2000; // points, above which a path is thinned
const COLUMNS = 3; // to a pixel

/** How far along each step it rises. @type {Record<string, number>} */
const STEPS = { "step-before": 0, step: 0.5, "step-after": 1 };

/** @param {string} type @param {number[]} rows @param {(name: string) => Channel} channel */
export function pathOf(type, rows, channel) {
  const [x, y, defined] = ["x", "y", "defined"].map(channel);
  const sideways = channel("orient")(rows[0]) === "horizontal";
  const step = STEPS[channel("interpolate")(rows[0])];
  const size = channel(sideways ? "width" : "height");
  /** @type {Channel} */
  const base = (row) => ((sideways ? x : y)(row) || 0) + (size(row) || 0);
  let outline = "";
  for (let start = 0, end = 0; end <= rows.length; end++) {
    if (end < rows.length && defined(rows[end]) !== false) continue;
    const run = end - start === rows.length ? rows : rows.slice(start, end);
    start = end + 1;
    if (!run.length) continue;
    outline += `M${through(run, x, y, step)}`;
    if (type === "area") outline += `L${through(run.toReversed(), sideways ? base : x, sideways ? y : base, 1 - step)}`;
    if (type === "area" || run.length === 1) outline += "Z";
  }
  return outline;
}

/** @param {number[]} rows @param {Channel} x @param {Channel} y @param {number} step */
function through(rows, x, y, step) {
  if (rows.length > DENSE) rows = thinned(rows, x, y);
  let [text, lastX, lastY] = ["", 0, 0];
  for (const row of rows) {
    const [across, down] = [rounded(x(row)), rounded(y(row))];
    if (text && step >= 0) {
      const rise = rounded(lastX + step * (across - lastX));
      text += `${step > 0 ? `L${rise},${lastY}` : ""}${step < 1 ? `L${rise},${down}` : ""}`;
    }
    if (!text || step !== 0.5 || row === rows[rows.length - 1]) text += `${text && "L"}${across},${down}`;
    [lastX, lastY] = [across, down];
  }
  return text;
}

/** Of the points that follow each other within a sliver of a pixel's width, only the ends and the extremes show.
 * @param {number[]} rows @param {Channel} x @param {Channel} y */
function thinned(rows, x, y) {
  /** @type {number[]} */
  const kept = [];
  for (let first = 0, at = 0; first < rows.length; first = at) {
    const column = Math.floor(x(rows[first]) * COLUMNS);
    let [top, bottom] = [first, first];
    while (++at < rows.length && Math.floor(x(rows[at]) * COLUMNS) === column) {
      if (y(rows[at]) < y(rows[top])) top = at;
      if (y(rows[at]) > y(rows[bottom])) bottom = at;
    }
    for (const each of [first, Math.min(top, bottom), Math.max(top, bottom), at - 1]) {
      if (rows[each] !== kept[kept.length - 1]) kept.push(rows[each]);
    }
  }
  return kept;
}
