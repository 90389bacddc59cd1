/** A figure's Vega view. That of a plain chart is never in the page: it only draws new axes, and finds tooltips. */

import { all, make, one } from "../dom.js";
import { Dataset } from "./rows.js";
import { dataMarks, frameOf, isPath, sceneOf, withColours } from "./scene.js";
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
  /** Whether the marks have moved without the view. */
  #behind = true;
  /** The scene whose size and margins the view keeps, until its contents outgrow them. @type {import("./scene.js").Scene | undefined} */
  #kept;
  /** @type {[string, Dataset][]} */
  #datasets = [];
  /** @type {unknown} */
  #error;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #start;
  /** @type {any} */
  #vega;

  /** @param {import("./index.js").Figure} figure @param {() => any} start runs Vega's script, and gives its exports */
  constructor(figure, start) {
    this.figure = figure;
    this.#start = start;
    this.#crowded = figure.plan.layouts.wide.items > MOST_SVG_ITEMS;
    const tooltip = new Tooltip(this);
    figure.element.addEventListener("drawn", () => {
      tooltip.hide();
      this.#behind = Boolean(figure.direct);
    });
    if (figure.plan.selects) figure.stage.addEventListener("pointerover", () => this.#tellZoom(), true);
    for (const type of figure.plan.selects ? ["wheel", "pointerup", "dblclick"] : [])
      figure.stage.addEventListener(type, () => requestAnimationFrame(() => this.#noteScales()), true);
  }

  get vega() {
    return (this.#vega ??= this.#start());
  }

  get plan() {
    return this.figure.plan.layouts[this.layout];
  }

  /** Find out whether the view must be made again, for another layout, renderer or theme. Too slow for every move. */
  restyled() {
    return (this.#restyled = this.#wanted().look !== this.#look);
  }

  /** Draw the figure, or of a plain chart all but the marks. */
  update() {
    return this.#inTurn(async () => {
      await this.#run(this.figure.framing);
      if (this.figure.direct) await this.#replacePicture();
    });
  }

  /** Bring the view to what the page shows, if the marks have moved without it. */
  follow() {
    const { figure } = this;
    const isBehind = () => figure.direct && figure.settled && (this.#behind || this.#restyled || !this.view);
    return this.#inTurn(() => isBehind() && this.#run("hold"));
  }

  /** The marks that draw data, at their places in the picture. Vega may shift a panel that the page holds still. */
  marks() {
    const { direct, picture } = this.figure;
    return dataMarks(this.view).map((placed) => {
      const panel = direct && picture.scene.panels.find(({ marks }) => marks.includes(placed.mark.name));
      return panel ? { ...placed, left: panel.box[0], top: panel.box[1] } : placed;
    });
  }

  /** @param {() => unknown} work */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {
      this.view?.finalize();
      this.view = undefined;
    });
    return done;
  }

  #wanted() {
    const { figure } = this;
    const style = getComputedStyle(figure.stage);
    // SVG follows the theme by itself, in print too. A canvas keeps the colours that it was painted with.
    const canvas =
      this.#crowded && !figure.direct && !figure.printing && !figure.plan.selects && !figure.rasters.length;
    return { canvas, look: `${figure.layout} ${canvas && style.color}`, font: style.fontFamily };
  }

  /** A view that starts with the axes and margins of the picture in the page, so that nothing jumps. */
  #build() {
    const { figure, vega } = this;
    const { canvas, look, font } = this.#wanted();
    const { scene, element } = figure.picture;
    this.layout = figure.layout;
    this.#look = look;
    this.#restyled = false;
    const text = JSON.stringify(this.plan.spec);
    const typed = () =>
      text.replaceAll(JSON.stringify(this.plan.spec.config.style["guide-label"].font), JSON.stringify(font));
    const spec = JSON.parse(canvas ? withColours(typed(), figure.stage) : text);
    for (const dataset of spec.data ?? []) dataset.values ??= structuredClone(figure.plan.datasets[dataset.name]);
    for (const signal of spec.signals) {
      if (this.plan.frames.includes(signal.name)) signal.value = scene.readings[signal.name].split(",").map(Number);
    }

    this.view?.finalize();
    this.view = new vega.View(vega.parse(spec), { renderer: figure.direct ? "none" : canvas ? "canvas" : "svg" });
    this.view.error = (/** @type {unknown} */ error) => (this.#error ??= error);
    this.#keep(scene);
    this.#datasets = Object.entries(figure.plan.sources)
      .filter(([name]) => spec.data.some((/** @type {{name: string}} */ dataset) => dataset.name === name))
      .map(([name, source]) => [name, new Dataset(source)]);
    this.#pin = undefined;
    if (figure.direct) return;
    const picture = /** @type {HTMLElement} */ (element.cloneNode());
    picture.classList.toggle("passive", !figure.plan.selects);
    this.view.tooltip(null).initialize(picture, one(".chart-inputs", figure.element));
    picture.ariaHidden = "true";
  }

  /** @param {import("./scene.js").Scene} scene */
  #keep(scene) {
    const { size, origin, readings } = (this.#kept = scene);
    const [left, top] = origin;
    const [width, height] = [Number(readings.width), Number(readings.height)];
    const padding = { left, top, right: size[0] - left - width, bottom: size[1] - top - height };
    this.view.padding(padding).autosize({ type: "none" });
    if (this.plan.spec.autosize) this.view.width(width);
  }

  /** Run the view where the controls stood when it was pinned, and copy what its marks drew there. */
  async #showPin() {
    const { view, figure } = this;
    const { page, pin } = figure;
    this.#pin = pin;
    if (pin) {
      const starts = figure.plan.controls.map((name) => [name, page.control(name).start]);
      page.readAt({ ...Object.fromEntries(starts), ...pin }, () => this.#feed());
      await this.#evaluate("hold");
    }
    for (const name of this.plan.pinned) view.data(`pinned_${name}`, pin ? structuredClone(view.data(name)) : []);
  }

  /** Hand the model's present values to the view. */
  #feed() {
    const { view, figure } = this;
    for (const [name, dataset] of this.#datasets) {
      const changes = this.vega.changeset();
      if (dataset.collect(figure.page.model, changes)) view.change(name, changes);
    }
    for (const [name, value] of Object.entries(figure.signals())) view.signal(name, value);
  }

  /** @param {import("./scene.js").Framing} framing */
  async #evaluate(framing) {
    this.#error = undefined;
    await this.view.signal("framing", framing).runAsync();
    if (this.#error) throw this.#error;
  }

  /** @param {import("./scene.js").Framing} framing @returns {Promise<void>} */
  async #run(framing) {
    const { figure } = this;
    const isNew = !this.view || this.#restyled;
    const selected = isNew && this.view && readSelections(this.view, this.plan.kept);
    if (isNew) this.#build();
    if (framing === "fit" && this.#kept !== this.plan.scene) this.#keep(this.plan.scene);
    if (figure.direct && !isNew) await this.#takeFrames();
    if (figure.pin !== this.#pin) await this.#showPin();
    this.#feed();
    this.#behind = false;
    await this.#evaluate(framing);
    if (selected) await restoreSelections(this.view, selected);
    if (framing === "settle") await this.#makeRoom();
    if (figure.direct) return;

    const marks = dataMarks(this.view).map(({ mark }) => mark);
    figure.warn(marks.some((mark) => mark.role === "off-scale" && mark.items.length));
    const items = marks.reduce((sum, mark) => sum + (isPath(mark) ? 1 : mark.items.length), 0);
    figure.show(this.layout, { element: this.view.container(), scene: sceneOf(this.view) });
    if (items > MOST_SVG_ITEMS && !this.#crowded) {
      this.#crowded = true;
      if (this.restyled()) await this.#run(framing);
    }
  }

  /** The page may have slid the axes since the view last ran. */
  async #takeFrames() {
    const { view } = this;
    const { readings } = this.figure.pictures[this.layout].scene;
    const slid = this.plan.frames.filter((name) => String(Array.from(view.signal(name), Number)) !== readings[name]);
    // Were the signal's own rule to run, it would find nothing changed, and tell no scale.
    for (const name of slid) view.signal(name, readings[name].split(",").map(Number), { skip: true });
    if (slid.length) await this.#evaluate("hold");
  }

  /** Longer labels or more panels may have outgrown the drawing. */
  async #makeRoom() {
    const { view } = this;
    const { x1, y1, x2, y2 } = view.scenegraph().root.bounds;
    const { size, origin } = frameOf(view);
    if (Math.min(origin[0] + x1, origin[1] + y1, size[0] - origin[0] - x2, size[1] - origin[1] - y2) >= 0) return;
    const { autosize, padding, width } = this.plan.spec;
    if (this.#kept) view.padding(padding).autosize(autosize ?? { type: "pad" });
    if (this.#kept && autosize) view.width(width);
    this.#kept = undefined;
    await view.resize().runAsync();
  }

  /** The marks are left out, since the page draws them next. */
  async #replacePicture() {
    const { view, figure } = this;
    const { element } = figure.pictures[this.layout];
    const marks = dataMarks(view).map(({ mark }) => [mark, mark.items]);
    for (const [mark] of marks) mark.items = [];
    const svg = await view.toSVG().finally(() => marks.forEach(([mark, items]) => (mark.items = items)));
    const [first, ...layers] = all(":scope > :is(svg, canvas)", element);
    for (const layer of layers) layer.remove();
    morph(first, make("div", { innerHTML: svg }).children[0]);
    element.ariaHidden = "true";
    const pinned = this.plan.pinned.map((name) => [`pinned_${name}`, [...view.data(`pinned_${name}`)]]);
    figure.show(this.layout, { element, scene: sceneOf(view), pin: this.#pin, pinned: Object.fromEntries(pinned) });
  }

  /** The reader may have zoomed or panned, which Vega does without the page. */
  #noteScales() {
    if (!this.view) return;
    this.figure.picture.scene = sceneOf(this.view);
    this.figure.element.dispatchEvent(new Event("rescaled"));
  }

  /** Vega takes pointer positions to be in its own pixels. The build's selections correct them by this signal. */
  #tellZoom() {
    if (!this.view) return;
    const { zoom } = this.figure.placement();
    this.view.signal("pointer_stretch", [1 / zoom - 1, ...frameOf(this.view).origin]).runAsync();
  }
}

/** Make a node like another. What is already alike stays, and needs no new layout. @param {any} node @param {any} wanted */
function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeName !== wanted.nodeName || !wanted.attributes) return node.replaceWith(wanted);
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const attribute of wanted.attributes) {
    if (node.getAttribute(attribute.name) !== attribute.value) node.setAttributeNode(attribute.cloneNode());
  }
  const [old, fresh] = [[...node.childNodes], [...wanted.childNodes]];
  fresh.forEach((child, at) => (old[at] ? morph(old[at], child) : node.append(child)));
  for (const child of old.slice(fresh.length)) child.remove();
}
