/** Keeps each figure in step with the controls, at no cost while it is out of sight. */

import { all, data, one, part, setText } from "../dom.js";
import { samePosition } from "../positions.js";
import { axis } from "./axis.js";
import { startDragging } from "./drag.js";

/**
 * @typedef {import("../page.js").Page} Page
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {Record<string, number>} Slots
 * @typedef {object} Plan what the build wrote about a figure
 * @property {Record<string, {parts: Slots[], in_place: boolean}>} sources
 * @property {{parts: Slots[], headings: Record<string, string>}[]} tables
 * @property {Slots} scalars
 * @property {import("./raster.js").Source[]} rasters
 * @property {string[]} controls
 * @property {string[]} params
 * @property {Record<string, string>} drag
 * @property {boolean} turns whether a drag turns a surface, by how far it goes
 * @property {Record<string, any>} datasets
 * @property {Record<string, Record<string, string>>} headings the titles of the columns of each of `datasets`
 * @property {string} vega
 * @property {boolean} selects whether the chart takes pointer events of its own
 * @property {Record<string, Layout>} layouts
 *
 * @typedef {object} Layout
 * @property {any} spec
 * @property {number} items
 * @property {Scene} scene that of the starting picture
 * @property {string[]} frames the signals that hold the frames of axes
 * @property {import("./direct.js").Program} [direct] for a plain chart
 * @property {string[]} pinned the datasets that pinning copies
 * @property {Record<string, {x?: string, y?: string, tip?: Record<string, string>}>} marks
 * @property {import("./selections.js").Kept} kept
 *
 * @typedef {object} Picture
 * @property {HTMLElement} element
 * @property {Scene} scene
 * @property {unknown} [pin] the one that it was drawn with
 * @property {Record<string, object[]>} [pinned] the rows of that pin
 */

const NEAR = 200; // pixels from the window at which a figure counts as in view
const PATIENCE = 500; // milliseconds for which a plain figure leaves the network to the rest of the page

export class Figure {
  /** Undefined until the browser has said. @type {boolean | undefined} */
  near;
  dragging = false;
  printing = false;
  /** Whether it has been asked to show anything but the build's picture. */
  touched = false;
  /** @type {import("./live.js").LiveChart | undefined} */
  chart;
  /** Moves the marks of a plain chart. @type {import("./direct.js").DirectChart | undefined} */
  direct;
  /** By layout. @type {Record<string, Picture>} */
  pictures = {};
  #stale = true;
  #layout = "";
  /** @type {string | undefined} */
  #failure;
  /** @type {Promise<unknown> | undefined} */
  #work;
  /** Ends a wait for Vega. @type {((value?: unknown) => void) | undefined} */
  #interrupt;

  /** @param {Page} page @param {HTMLElement} element */
  constructor(page, element) {
    this.page = page;
    this.element = Object.assign(element, { figure: this });
    this.id = element.closest("figure")?.id ?? "";
    this.stage = one(".chart-stage", element);
    /** @type {Plan} */
    this.plan = JSON.parse(one("script", element).textContent ?? "");
    const { layouts } = this.plan;
    layouts.narrow = patched(layouts.wide, layouts.narrow);
    const parts = Object.values(this.plan.sources).flatMap((source) => source.parts);
    this.slots = [...parts, this.plan.scalars, ...this.plan.rasters.map(({ slots }) => slots)].flatMap(Object.values);
    for (const picture of all(".chart-picture", this.stage)) {
      const layout = data(picture, "layout");
      this.pictures[layout] = { element: picture, scene: this.plan.layouts[layout].scene };
    }
    /** @param {string} name */
    const script = (name) => /** @type {any} */ (part(name))?.exports;
    if (this.plan.layouts.wide.direct && script("direct")) this.direct = new (script("direct").DirectChart)(this);
    /** @type {import("./raster.js").Raster[]} */
    this.rasters = this.plan.rasters.length ? script("raster").rastersOf(this) : [];
  }

  /** Fetch and unpack all that drawing needs. After this, drawing waits for nothing, as printing requires. */
  async load() {
    const { page } = this;
    const [vega, live] = await Promise.all([
      page.loadScript(this.plan.vega),
      page.loadScript("live"),
      page.model.unpack(this.slots),
      this.direct?.ready(),
    ]);
    return (this.chart ??= new live.LiveChart(this, vega));
  }

  get layout() {
    return (this.#layout ||= getComputedStyle(this.stage).getPropertyValue("--layout").trim()) || "wide";
  }

  get picture() {
    return this.pictures[this.layout];
  }

  /** Another of the figure's views is chosen, so this one's slots hold placeholders. */
  get hidden() {
    return Boolean(this.element.closest("[hidden]"));
  }

  /** Whether it shows the present state. */
  get settled() {
    return !this.#stale && !this.#work && !this.#failure && !this.page.waiting;
  }

  /** @returns {import("./scene.js").Framing} */
  get framing() {
    return this.dragging ? "hold" : this.atStart() ? "fit" : "settle";
  }

  atStart() {
    const { page, plan } = this;
    return plan.controls.every((name) => samePosition(page.model.position(name), page.control(name).start));
  }

  /** The values that the chart's expressions take from the page. @returns {Record<string, unknown>} */
  signals() {
    const { page, plan } = this;
    const { model } = page;
    return Object.fromEntries([
      ["coarse", this.slots.some((slot) => model.precision(slot) === "coarse")],
      ...Object.entries(plan.scalars).map(([name, slot]) => [name, model.nested(slot)]),
      ...plan.params.map((name) => [`control_${name}`, page.control(name).valueAt(model.position(name))]),
    ]);
  }

  /** How the picture's coordinates map to the window's: `left + x * zoom`. */
  placement() {
    const box = this.picture.element.getBoundingClientRect();
    const [width, height] = this.picture.scene.size;
    const zoom = Math.min(box.width / width, box.height / height);
    return { zoom, left: box.left + (box.width - width * zoom) / 2, top: box.top + (box.height - height * zoom) / 2 };
  }

  /** Each plotting area as it now stands in the window, with its continuous axes, whoever drew it. */
  panels() {
    const { zoom, ...corner } = this.placement();
    return this.picture.scene.panels.map(({ box, marks, x, y }) => {
      const [left, top] = [corner.left + box[0] * zoom, corner.top + box[1] * zoom];
      /** @param {import("./scene.js").Axis | undefined} scale @param {number} start */
      const inWindow = (scale, start) =>
        scale &&
        axis(
          scale,
          this.direct?.domain(scale.name) ?? scale.domain,
          scale.range.map((end) => start + end * zoom),
        );
      return {
        left,
        top,
        width: box[2] * zoom,
        height: box[3] * zoom,
        marks,
        x: inWindow(x, left),
        y: inWindow(y, top),
      };
    });
  }

  /** Make this the one picture in the page. @param {string} layout @param {Picture} picture */
  show(layout, picture) {
    const { element, scene } = (this.pictures[layout] = picture);
    if (element.parentNode !== this.stage || this.stage.children.length > 1) this.stage.replaceChildren(element);
    // The text below stays where it is, unless the drawing has far outgrown its box.
    const height = Number(element.style.aspectRatio.split("/")[1]);
    if (!this.dragging && Math.abs(scene.size[1] - height) >= 20) element.style.aspectRatio = scene.size.join("/");
  }

  /** @param {boolean} offScale */
  warn(offScale) {
    setText(one(".chart-off-scale", this.element), offScale ? this.page.word("off_scale") : "");
  }

  /** Where the controls stood when the figure was pinned. */
  get pin() {
    return this.page.pins.get(this.id);
  }

  /** Let the Pin button, a link and Reset pin and unpin the figure. @param {HTMLElement} button */
  startPinning(button) {
    const { page, id } = this;
    const press = () => (button.ariaPressed = String(Boolean(this.pin)));
    press();
    button.onclick = () => page.pin(id, this.pin ? undefined : this.plan.controls);
    page.watchPin(id, () => {
      press();
      return this.invalidate();
    });
  }

  /** The figure's size, the theme or the medium may have changed. */
  restyle() {
    this.#layout = "";
    const [direct, chart] = [this.direct?.restyled(), this.chart?.restyled()];
    if (this.touched && (direct ?? chart)) this.invalidate();
  }

  /** Something that the figure shows has changed. */
  invalidate() {
    this.#stale = this.touched = true;
    this.#interrupt?.();
    return this.near ? this.catchUp() : undefined;
  }

  /** Draw the latest state, skipping any that came in between. */
  catchUp() {
    if (this.#stale && !this.hidden) this.#work ??= this.#draw();
    return this.#work;
  }

  async #draw() {
    this.touched = true;
    do {
      try {
        await (this.direct ? this.direct.ready() : (this.chart ?? this.load()));
        const { page, slots } = this;
        // A print cannot wait, so its loops run to their end as they are read.
        while (!this.printing && (page.waiting || !page.model.prepared(slots)))
          await (page.waiting ?? page.model.prepare(slots));
        if (this.hidden) break;
        this.#stale = false;
        await (this.direct ? this.#drawPlain(this.direct) : this.chart?.update().then(() => this.#finish()));
      } catch (error) {
        this.#stale = false;
        console.error(error);
        this.#report(/** @type {Error} */ (error).cause === "endless" ? "chart_endless" : "chart_failed");
      }
    } while (this.#stale);
    this.#work = undefined;
  }

  /** @param {import("./direct.js").DirectChart} direct */
  async #drawPlain(direct) {
    const { framing } = this;
    if (direct.draw(framing) && (framing !== "settle" || !direct.spills())) return this.#finish();
    if (this.chart) {
      await this.chart.update();
      direct.draw("hold", { always: true });
      return this.#finish();
    }
    // The marks go on moving on the old axes until Vega is there.
    if (direct.draw("hold")) this.#finish();
    await Promise.race([this.load(), new Promise((resolve) => (this.#interrupt = resolve))]);
    this.#stale = true;
  }

  #finish() {
    for (const raster of this.rasters) raster.paint();
    this.#report();
    this.element.dispatchEvent(new Event("drawn"));
  }

  /** @param {string} [failure] the key of the words that take the chart's place */
  #report(failure) {
    if (this.#failure === failure) return;
    this.#failure = failure;
    this.element.classList.toggle("failed", Boolean(failure));
    const textContent = failure ? this.page.word(failure) : "";
    Object.assign(one(".chart-failure", this.element), { hidden: !failure, textContent });
  }

  /** @param {Set<string>} changed */
  #follows(changed) {
    return this.plan.controls.some((name) => changed.has(name));
  }

  /** @type {import("../page.js").Needs} */
  needs = (changed) => (this.near && this.#follows(changed) && !this.hidden ? this.slots : []);

  /** @param {import("../page.js").Change} change */
  follow({ changed, dragging }) {
    if (!this.#follows(changed) && (dragging || !this.dragging)) return;
    this.dragging = dragging;
    // A view that was hidden had no width to choose its layout by.
    if (this.near === undefined) this.#layout = "";
    if (this.hidden) this.near = undefined;
    // The observer hears of a scroll, or of a view that is revealed, a frame late.
    else if (!dragging || this.near === undefined || this.element.closest("[data-shown]"))
      this.near ||= isInView(this.element);
    const drawn = this.invalidate();
    // Out of sight it only gets ready, for a print. A failure to load is reported when it is drawn.
    return drawn ?? (this.chart || dragging || this.hidden ? undefined : this.load().catch(() => {}));
  }
}

/** Resolves when the figures in view are live. @param {Page} page @param {Promise<unknown>} painted */
export async function startFigures(page, painted) {
  const figures = new Map(
    all(".figure .chart").map((element) => [/** @type {Element} */ (element), new Figure(page, element)]),
  );
  let dragging = false;
  page.subscribe((change) => void (dragging = change.dragging));

  /** Fetch Vega, and start it unless a drag goes on. A failure is reported if it comes to be needed. @param {Figure} figure */
  async function warmUp(figure) {
    if (figure.chart) return;
    const chart = await figure.load().catch(() => {});
    await idle();
    if (!dragging) void chart?.vega;
  }

  for (const [element, figure] of figures) {
    page.subscribe((change) => figure.follow(change), figure.needs);
    for (const type of ["pointerenter", "focus"]) figure.stage.addEventListener(type, () => warmUp(figure));
    figure.stage.tabIndex = 0;
    startDragging(figure);
    for (const button of all("[data-tool]", element)) {
      const tool = data(button, "tool");
      if (tool === "pin") figure.startPinning(button);
      else button.onclick = async () => (await page.loadScript("tools"))[tool](figure, button);
    }
    element.dispatchEvent(new Event("drawn"));
  }
  // The first figure is the likeliest to be moved before the browser has said which are in view.
  const [first] = figures.values();
  if (first?.direct) page.model.unpack(first.slots).catch(() => {}); // drawing reports a failure
  const shown = () => [...figures.values()].filter((figure) => !figure.hidden);
  const isMoved = (/** @type {Figure} */ figure) => figure.pin || !figure.atStart();
  // A link or the reader may have moved a control already.
  for (const figure of shown()) if (figure.direct && isMoved(figure) && isInView(figure.element)) figure.catchUp();
  await painted;

  /** @param {Figure | undefined} figure @param {boolean} near */
  async function approach(figure, near) {
    if (figure) figure.near = near;
    if (!near || !figure || figure.hidden) return;
    // The build's picture is right, so drawing it again only makes the first move quicker.
    if (figure.direct && !figure.touched && !figure.pin && figure.atStart()) await idle();
    await figure.catchUp();
    setTimeout(() => warmUp(figure), PATIENCE);
  }

  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => approach(figures.get(entry.target), entry.isIntersecting)),
    { rootMargin: `${NEAR}px` },
  );
  const sizes = new ResizeObserver((entries) => entries.forEach((entry) => figures.get(entry.target)?.restyle()));
  for (const element of figures.keys()) {
    watcher.observe(element);
    sizes.observe(element);
  }
  document.addEventListener("explorable:theme", () => figures.forEach((figure) => figure.restyle()));
  for (const type of ["beforeprint", "afterprint"]) {
    addEventListener(type, () => figures.forEach((figure) => print(figure, type === "beforeprint")));
  }

  const moved = shown().filter(isMoved);
  for (const figure of moved) figure.touched = true;
  await Promise.allSettled([
    ...shown()
      .filter((figure) => isInView(figure.element))
      .map((figure) => approach(figure, true)),
    ...moved.map((figure) => figure.load()),
  ]);
}

/** The build writes the second layout as its changes to the first. @type {(old: any, patch: any) => any} */
function patched(old, patch) {
  if (!patch?.$changes) return patch;
  const result = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, change] of Object.entries(patch.$changes)) result[key] = patched(old[key], change);
  return result;
}

/** Safari has no `requestIdleCallback`. */
function idle() {
  return new Promise((resolve) => window.requestIdleCallback?.(resolve, { timeout: 300 }) ?? setTimeout(resolve, 50));
}

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > -NEAR && top < innerHeight + NEAR && !element.closest("details:not([open]), [hidden]");
}

/**
 * A figure that was never touched still shows the starting state, and no control of its own has left it.
 * @param {Figure} figure @param {boolean} printing
 */
function print(figure, printing) {
  figure.printing = printing;
  figure.restyle();
  if (printing && figure.touched) figure.catchUp();
}
