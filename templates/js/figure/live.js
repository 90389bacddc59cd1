/** A figure's Vega view. */

import { all, data, make, one, setText } from "../dom.js";
import { startDragging } from "./drag.js";
import { Dataset } from "./rows.js";
import { dataMarks, isPath, naturalSize, placement, withColours } from "./scene.js";
import { readSelections, restoreSelections } from "./selections.js";
import { Tooltip } from "./tooltip.js";

const MOST_SVG_ITEMS = 700;

export class LiveChart {
  /** @type {any} */
  view;
  layout = "";
  /** The pin that the view shows. @type {unknown} */
  #pin;
  #crowded;
  #look = "";
  #restyled = false;
  #resized = false;
  #height = 0;
  /** @type {[string, Dataset][]} */
  #datasets = [];
  /** @type {unknown} */
  #error;
  #boxes;
  #tooltip;

  /** @param {import("./index.js").Figure} figure @param {any} vega */
  constructor(figure, vega) {
    this.figure = figure;
    this.vega = vega;
    const pictures = all(".chart-picture", figure.stage);
    this.#boxes = new Map(pictures.map((picture) => [data(picture, "layout"), picture.style.cssText]));
    this.#crowded = figure.plan.layouts.wide.items > MOST_SVG_ITEMS;
    this.#tooltip = new Tooltip(this);
    startDragging(this);
    if (figure.plan.selects) figure.stage.addEventListener("pointerover", () => this.#tellZoom(), true);
  }

  get plan() {
    return this.figure.plan.layouts[this.layout];
  }

  /** Find out whether the view must be made again, for another layout, renderer or theme. Too slow for every move. */
  restyled() {
    return (this.#restyled = this.#wanted().look !== this.#look);
  }

  async update() {
    this.#tooltip.hide();
    try {
      if (!this.view || this.#restyled || (this.#resized && this.figure.atStart())) await this.#rebuild();
      else await this.#run();
    } catch (error) {
      this.view?.finalize();
      this.view = undefined;
      throw error;
    }
  }

  #wanted() {
    const style = getComputedStyle(this.figure.stage);
    const layout = style.getPropertyValue("--layout").trim() || this.layout || "wide";
    // SVG follows the theme by itself, in print too. A canvas keeps the colours that it was painted with.
    const canvas = this.#crowded && !this.figure.printing && !this.figure.plan.selects && !this.figure.rasters?.length;
    return { layout, canvas, look: `${layout} ${canvas && style.color}`, font: style.fontFamily };
  }

  /** @returns {Promise<void>} */
  async #rebuild() {
    const { figure, vega } = this;
    const { layout, canvas, look, font } = this.#wanted();
    const selected = this.view && readSelections(this.view, this.plan.kept);
    this.layout = layout;
    this.#look = look;
    this.#restyled = this.#resized = false;
    const text = JSON.stringify(this.plan.spec);
    const typed = () =>
      text.replaceAll(JSON.stringify(this.plan.spec.config.style["guide-label"].font), JSON.stringify(font));
    const spec = JSON.parse(canvas ? withColours(typed(), figure.stage) : text);
    for (const dataset of spec.data ?? []) dataset.values ??= structuredClone(figure.plan.datasets[dataset.name]);

    const picture = make("div", { className: `chart-picture${figure.plan.selects ? "" : " passive"}` });
    picture.dataset.layout = layout;
    picture.style.cssText = this.#boxes.get(layout) ?? "";
    this.#height = Number(picture.style.aspectRatio.split("/")[1]);
    this.view?.finalize();
    this.view = new vega.View(vega.parse(spec), { renderer: canvas ? "canvas" : "svg" });
    this.view.error = (/** @type {unknown} */ error) => (this.#error ??= error);
    this.view.tooltip(null).initialize(picture, one(".chart-inputs", figure.element));
    this.view.signal(
      "coarse",
      figure.slots.some((slot) => figure.page.model.precision(slot) === "coarse"),
    );
    picture.ariaHidden = "true";
    this.#datasets = Object.entries(figure.plan.sources)
      .filter(([name]) => spec.data.some((/** @type {{name: string}} */ dataset) => dataset.name === name))
      .map(([name, source]) => [name, new Dataset(source)]);
    this.#pin = undefined;
    // Vega makes room for the marks and labels of its first run, which must be those of the page's own picture.
    if (!figure.atStart()) await this.#runAt({}, "fit");
    await this.#run();
    if (selected) await restoreSelections(this.view, selected);
    if (this.view.container() === picture) figure.stage.replaceChildren(picture);
  }

  /** Run the view where the controls stood when it was pinned, and copy what its marks drew there. */
  async #showPin() {
    const { view, figure } = this;
    const { pin } = figure;
    this.#pin = pin;
    if (pin) await this.#runAt(pin, "hold");
    for (const name of this.plan.pinned) view.data(`pinned_${name}`, pin ? structuredClone(view.data(name)) : []);
  }

  /** Run the view with some controls at these positions, and the rest at their starts.
   * @param {import("../page.js").Positions} positions @param {"hold" | "fit"} framing */
  #runAt(positions, framing) {
    const { page, plan } = this.figure;
    const starts = plan.controls.map((name) => [name, page.control(name).start]);
    page.readAt({ ...Object.fromEntries(starts), ...positions }, () => this.#feed());
    return this.#evaluate(framing);
  }

  /** Hand the model's present values to the view. */
  #feed() {
    const { view, figure } = this;
    const { model } = figure.page;
    for (const [name, dataset] of this.#datasets) {
      const changes = this.vega.changeset();
      if (dataset.collect(model, changes)) view.change(name, changes);
    }
    for (const [name, slot] of Object.entries(figure.plan.scalars)) {
      const value = model.read(slot);
      view.signal(name, typeof value === "object" ? model.nested(slot) : value);
    }
    for (const name of figure.plan.params) {
      view.signal(`control_${name}`, figure.page.control(name).valueAt(model.position(name)));
    }
  }

  /** @param {"hold" | "fit" | "settle"} framing */
  async #evaluate(framing) {
    this.#error = undefined;
    await this.view.signal("framing", framing).runAsync();
    if (this.#error) throw this.#error;
  }

  async #run() {
    const { view, figure } = this;
    if (figure.pin !== this.#pin) await this.#showPin();
    this.#feed();
    await this.#evaluate(figure.dragging ? "hold" : figure.atStart() ? "fit" : "settle");

    const marks = dataMarks(view.scenegraph().root).map(({ mark }) => mark);
    const offScale = marks.some((mark) => mark.role === "off-scale" && mark.items.length);
    setText(one(".chart-off-scale", figure.element), offScale ? figure.page.word("off_scale") : "");
    const items = marks.reduce((sum, mark) => sum + (isPath(mark) ? 1 : mark.items.length), 0);
    if (items > MOST_SVG_ITEMS && !this.#crowded) {
      this.#crowded = true;
      if (this.restyled()) return this.#rebuild();
    }
    if (!figure.dragging) await this.#makeRoom();
  }

  /** Longer labels or more panels may have outgrown the drawing, and the drawing its box. */
  async #makeRoom() {
    const { view } = this;
    const { x1, y1, x2, y2 } = view.scenegraph().root.bounds;
    const [left, top] = view.origin();
    const { width, height } = naturalSize(view);
    const { left: inset } = view.padding();
    const fits = Math.min(left + x1, top + y1, width - 2 * inset - left - x2, height - 2 * inset - top - y2) >= -inset;
    if (!fits) await view.resize().runAsync();
    this.#resized ||= !fits && !this.figure.atStart();
    const size = naturalSize(view);
    if (Math.abs(size.height - this.#height) < 20) return;
    this.#height = size.height;
    view.container().style.aspectRatio = `${size.width}/${size.height}`;
  }

  /** Vega takes pointer positions to be in its own pixels. The build's selections correct them by this signal. */
  #tellZoom() {
    if (!this.view) return;
    const { zoom } = placement(this.view);
    const [x, y] = this.view.origin();
    const { left, top } = this.view.padding();
    this.view.signal("pointer_stretch", [1 / zoom - 1, x + left, y + top]).runAsync();
  }
}
