/** A curve that the reader draws. By keyboard, left and right choose a place, and up and down raise or lower it. */

import { clamp, data, one } from "../dom.js";
import { onDrag } from "./pointer.js";

const KEY_STEPS = 20;

/** @param {import("../page.js").Page} page @param {HTMLElement} element @param {string} name */
export function curve(page, element, name) {
  const pad = one(".pad", element);
  /** @type {number[]} */
  const xs = JSON.parse(data(pad, "x"));
  const [low, high] = ["min", "max"].map((end) => Number(pad.getAttribute(`aria-value${end}`)));
  const last = xs.length - 1;
  const stride = Math.ceil(last / KEY_STEPS);
  const current = () => /** @type {number[]} */ (page.model.position(name));
  let cursor = Math.round(last / 2 / stride) * stride;

  /** A thousandth of the range is finer than a pixel, and keeps the address short. @param {number} y */
  function tidy(y) {
    const decimals = clamp(3 - Math.floor(Math.log10(high - low)), 0, 100);
    return clamp(Number(y.toFixed(decimals)), low, high);
  }

  function show() {
    const ys = current();
    const points = xs.map((x, index) => `${x},${-ys[index]}`).join(" ");
    one("polyline", pad).setAttribute("points", points);
    one("polygon", pad).setAttribute("points", `${xs[0]},${-low} ${points} ${xs[last]},${-low}`);
    one(".cursor", pad).setAttribute("d", `M${xs[cursor]},${-ys[cursor]}h0`);
    const [x, y] = [xs[cursor], ys[cursor]].map((value) => Number(value.toPrecision(3)));
    pad.setAttribute("aria-valuenow", String(ys[cursor]));
    pad.setAttribute("aria-valuetext", page.word("curve_point", { x, y }));
  }

  /** @param {number} x */
  function nearestIndex(x) {
    return xs.reduce((best, other, index) => (Math.abs(other - x) < Math.abs(xs[best] - x) ? index : best), 0);
  }

  page.watch(name, show);

  onDrag(page, pad, () => {
    const box = one("svg", pad).getBoundingClientRect();
    let from = -1;
    return ({ clientX, clientY }) => {
      const ys = [...current()];
      cursor = nearestIndex(xs[0] + ((clientX - box.left) / box.width) * (xs[last] - xs[0]));
      ys[cursor] = tidy(high - ((clientY - box.top) / box.height) * (high - low));
      // A quick stroke skips points, so those between two events are put on a straight line.
      for (let index = Math.min(from, cursor) + 1; from >= 0 && index < Math.max(from, cursor); index++) {
        ys[index] = tidy(ys[from] + ((ys[cursor] - ys[from]) * (xs[index] - xs[from])) / (xs[cursor] - xs[from]));
      }
      from = cursor;
      page.move({ [name]: ys }, { dragging: true });
    };
  });

  pad.addEventListener("keydown", (event) => {
    const along = { ArrowLeft: -stride, ArrowRight: stride, Home: -last, End: last }[event.key];
    const up = { ArrowUp: 1, ArrowDown: -1, PageUp: 5, PageDown: -5 }[event.key];
    if (!(along || up) || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (up) {
      // On a fine grid the neighbours come along, so that a few keys shape the whole curve.
      const share = (/** @type {number} */ index) => 1 - Math.abs(index - cursor) / stride;
      const rise = (up * (high - low)) / KEY_STEPS;
      page.move({ [name]: current().map((y, index) => (share(index) > 0 ? tidy(y + rise * share(index)) : y)) });
    } else {
      cursor = clamp(cursor + Number(along), 0, last);
      show();
    }
  });
}
