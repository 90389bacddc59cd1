/** Slides an axis's ticks to a new domain, where Vega would draw the same ones. */

import { all } from "../../dom.js";
import { axis } from "../axis.js";
import { tickStep } from "./scales.js";

/**
 * @typedef {object} Axis what figures/ticks.py wrote about a linear axis
 * @property {string} name the class of its group
 * @property {string} scale
 * @property {boolean} across whether it is horizontal
 * @property {number} count about how many ticks it asks for
 * @property {number} separation the least pixels between its labels
 */

const LETTER = 0.7; // font sizes, which no number's letters exceed on average
const PLACE = /translate\(([^,]+),([^)]+)\)/;

/** @param {number[]} domain @param {number} count */
function ticksOf(domain, count) {
  const [low, high] = domain[0] < domain[1] ? domain : domain.toReversed();
  const step = tickStep(low, high, count);
  const at = (/** @type {number} */ index) => (step > 0 ? index * step : index / -step);
  const nearest = (/** @type {number} */ end) => Math.round(step > 0 ? end / step : end * -step);
  const [first, last] = [nearest(low) + +(at(nearest(low)) < low), nearest(high) - +(at(nearest(high)) > high)];
  const ticks = Array.from({ length: last - first + 1 || 0 }, (_, index) => at(first + index));
  return domain[0] < domain[1] ? ticks : ticks.reverse();
}

/**
 * A function that moves the ticks, gridlines and labels, or undefined if the new domain needs others.
 * @param {Axis} guide @param {import("../index.js").Picture} picture @param {number[]} from @param {number[]} to
 */
export function slideOf({ name, scale, across, count, separation }, { element, scene }, from, to) {
  const range = scene.panels.flatMap(({ x, y }) => [x, y]).find((each) => each?.name === scale)?.range;
  const ticks = ticksOf(to, count);
  if (!range || ticks.length < 2 || String(ticks) !== String(ticksOf(from, count))) return undefined;
  const [before, after] = [from, to].map((domain) => ticks.map(axis({ type: "linear" }, domain, range).pixel));
  const groups = all(`g.${name} :is(.role-axis-tick, .role-axis-grid, .role-axis-label)`, element);
  if (!groups.length || groups.some((group) => group.children.length !== ticks.length)) return undefined;
  // Vega keeps items in the order in which it first met them.
  const rank = (/** @type {Element} */ item) =>
    Number(item.getAttribute("transform")?.match(PLACE)?.[across ? 1 : 2]) * Math.sign(before[1] - before[0]);
  const rows = groups.map((group) => [...group.children].sort((a, b) => rank(a) - rank(b)));

  // Vega hides labels that crowd each other, aligns one at an end with it, and makes room for one that overhangs.
  const margin = (/** @type {number} */ place) => Math.min(...range.map((end) => Math.abs(place - end)));
  const labels = rows.find(([first]) => first.localName === "text") ?? [];
  const areClear = labels.every((label, at) => {
    const text = String(label.textContent);
    const letters = across ? (/^[-−\d.,%e]*$/.test(text) ? LETTER : 1) * text.length : label.children.length || 1;
    const size = letters * parseFloat(label.getAttribute("font-size") ?? "");
    const [was, is] = [margin(before[at]), margin(after[at])];
    const isCrowded = !(Math.abs(after[1] - after[0]) > (was <= 1 && across ? 1.5 : 1) * size + separation);
    return label.getAttribute("opacity") !== "0" && !isCrowded && was <= 1 === is <= 1 && is >= Math.min(was, size / 2);
  });
  if (!areClear) return undefined;

  return () => {
    for (const items of rows)
      items.forEach((item, at) => {
        // A label keeps its offset from its place, and a line lies on a whole pixel.
        const moved = (/** @type {string} */ old) =>
          item.localName === "text" ? +old + after[at] - before[at] : Math.round(after[at]);
        const transform = String(item.getAttribute("transform")).replace(PLACE, (_, x, y) =>
          across ? `translate(${moved(x)},${y})` : `translate(${x},${moved(y)})`,
        );
        item.setAttribute("transform", transform);
      });
  };
}
