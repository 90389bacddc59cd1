/** The values of the point that is nearest to a pointer, or that the arrow keys have reached. */

import { clamp, make, one } from "../dom.js";
import { accuracyOf, shown } from "./digits.js";
import { ARROWS } from "./drag.js";
import { isAuthors } from "./rows.js";
import { isPath } from "./scene.js";

/** An item with its box in the view. @typedef {{item: any, x: number, y: number, halfWidth: number, halfHeight: number}} Point */

const REACH = 48; // pixels

export class Tooltip {
  /** @type {any} */
  #item;
  #chart;
  #element;

  /** @param {import("./live.js").LiveChart} chart */
  constructor(chart) {
    const { stage, element, plan } = chart.figure;
    this.#chart = chart;
    this.#element = one(".chart-tip", element);
    const drags = Object.keys(plan.drag).length > 0;
    const point = (/** @type {PointerEvent} */ event) =>
      chart.figure.dragging || chart.follow().then(() => this.#point(event));
    stage.addEventListener("pointermove", point);
    stage.addEventListener("pointerdown", point);
    stage.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.hide());
    stage.addEventListener("pointercancel", () => this.hide());
    stage.addEventListener("blur", () => this.hide());
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.hide());
    stage.addEventListener("keydown", (event) => {
      if (!(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey || (drags && !event.shiftKey))
        return;
      event.preventDefault();
      chart.follow().then(() => this.#show(this.#neighbour(...ARROWS[event.key])));
    });
  }

  hide() {
    if (this.#item) this.#element.replaceChildren();
    this.#item = undefined;
  }

  /** Over an image, another mark must be very near to count before the pixel. @param {PointerEvent} event */
  #point(event) {
    const { page, rasters = [] } = this.#chart.figure;
    const [x, y] = [event.clientX, event.clientY];
    const raster = rasters.findLast((each) => each.pixelAt(x, y));
    const nearest = this.#nearest(event, raster ? REACH / 6 : REACH);
    if (nearest || !raster) return this.#show(nearest);
    const [row, column] = raster.pixelAt(x, y) ?? [];
    const accuracy = accuracyOf(page.model, raster.source.slots.values);
    const entries = Object.entries(raster.describe(row, column));
    const text = (/** @type {any} */ value, /** @type {number} */ at) =>
      at < 2 || typeof value === "string" ? String(value) : shown(value, accuracy);
    this.#item = raster;
    this.#write(
      entries.map(([title, value], at) => [title, text(value, at)]),
      x,
      y,
    );
  }

  /** The points that have a tooltip and lie within their panel, series by series. @returns {Point[][]} */
  #series() {
    const { view, plan } = this.#chart;
    if (!view) return [];
    return this.#chart
      .marks()
      .filter(({ mark }) => plan.marks[mark.name]?.tip)
      .map(({ mark, left, top }) =>
        mark.items
          .filter((/** @type {any} */ item) => item.defined !== false)
          .map((/** @type {any} */ item) => ({ item, ...boxOf(item) }))
          .filter(
            (/** @type {Point} */ { x, y }) =>
              !mark.clip || (x > -1 && y > -1 && x < mark.group.width + 1 && y < mark.group.height + 1),
          )
          .map((/** @type {Point} */ point) => ({ ...point, x: left + point.x, y: top + point.y })),
      )
      .filter((points) => points.length);
  }

  /** @param {PointerEvent} event @param {number} reach */
  #nearest(event, reach) {
    if (!this.#chart.view) return;
    const { zoom, left, top } = this.#chart.figure.placement();
    const [x, y] = [(event.clientX - left) / zoom, (event.clientY - top) / zoom];
    let [best, least] = [/** @type {Point | undefined} */ (undefined), reach];
    for (const point of this.#series().flat()) {
      const across = Math.max(Math.abs(x - point.x) - point.halfWidth, 0);
      const down = Math.max(Math.abs(y - point.y) - point.halfHeight, 0);
      // Along a curve, the reader points at an x.
      const distance = isPath(point.item.mark) ? across + down / 10 : Math.hypot(across, down);
      if (distance <= least) [best, least] = [point, distance];
    }
    return best;
  }

  /** Left and right go along a series; up and down go to the next one. @param {string} axis @param {number} step */
  #neighbour(axis, step) {
    const series = this.#series();
    const current = series.findIndex((points) => points.some(({ item }) => item === this.#item));
    if (current < 0) return series[0]?.[0];
    const index = series[current].findIndex(({ item }) => item === this.#item);
    const points = axis === "x" ? series[current] : (series.at((current - step) % series.length) ?? []);
    const along = axis === "x" ? step : series.length > 1 ? 0 : 10 * step;
    return points[clamp(index + along, 0, points.length - 1)];
  }

  /** @param {Point | undefined} point */
  async #show(point) {
    if (!point) return this.hide();
    const { item } = point;
    if (item === this.#item) return;
    this.#item = item;
    const { view, vega } = this.#chart;
    await view.runAsync(undefined, () => view.pulse(item.mark.source, vega.changeset().encode(item, "tip")));
    if (item !== this.#item) return;

    const { tooltip } = item;
    if (!tooltip && tooltip !== 0) return this.#element.replaceChildren();
    const { zoom, left, top } = this.#chart.figure.placement();
    const lines = this.#lines(tooltip, this.#chart.plan.marks[item.mark.name].tip ?? {});
    this.#write(lines, left + point.x * zoom, top + point.y * zoom);
  }

  /** Titles and texts, at a place in the window. @param {string[][]} lines @param {number} left @param {number} top */
  #write(lines, left, top) {
    const list = make("dl", {}, ...lines.flatMap(([title, text]) => [make("dt", {}, title), make("dd", {}, text)]));
    const box = this.#chart.figure.element.getBoundingClientRect();
    const [x, y] = [left - box.left, top - box.top];
    this.#element.style.translate = `${x}px ${y}px`;
    this.#element.replaceChildren(list);
    list.style.left = `${clamp(-list.offsetWidth / 2, -x, box.width - x - list.offsetWidth)}px`;
    list.style.top = `${y > list.offsetHeight + 12 ? -list.offsetHeight - 12 : 14}px`;
  }

  /**
   * The two ends of a span share a line, under the title of their axis, unless the end has a title of its own.
   * @param {any} tooltip @param {Record<string, string>} spans the field at which each ends, by its first
   */
  #lines(tooltip, spans) {
    if (typeof tooltip !== "object") return [["", String(tooltip)]];
    const entries = new Map(Object.entries(tooltip).filter(([title]) => isAuthors(title)));
    const lines = [];
    for (const [title, value] of entries) {
      const end = Array.isArray(value) && value[1] !== title ? spans[value[1]] : "";
      const ends = entries.has(end) ? [value, entries.get(end)].sort((a, b) => a[0] - b[0]) : [value];
      if (ends.length > 1) entries.delete(end);
      lines.push([title, ends.map((each) => this.#text(each)).join(" – ")]);
    }
    return lines;
  }

  /** @param {unknown} value text, or a number as [value, field, formatted] */
  #text(value) {
    if (!Array.isArray(value)) return String(value);
    const [number, field, formatted] = value;
    const { page, plan } = this.#chart.figure;
    const parts = Object.values(plan.sources).flatMap((source) => source.parts.filter((part) => field in part));
    const holds = (/** @type {number} */ slot) => Array.from(page.model.columns([slot])[0]).includes(number);
    const accuracy = accuracyOf(page.model, parts.map((part) => part[field]).find(holds));
    return formatted && accuracy.unit === undefined && Number.isFinite(number)
      ? formatted
      : shown(Number(number ?? NaN), accuracy);
  }
}

/** @param {any} item */
function boxOf(item) {
  if (isPath(item.mark) || item.mark.marktype === "symbol")
    return { x: item.x, y: item.y, halfWidth: 0, halfHeight: 0 };
  const { x1, y1, x2, y2 } = item.bounds;
  return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, halfWidth: (x2 - x1) / 2, halfHeight: (y2 - y1) / 2 };
}
