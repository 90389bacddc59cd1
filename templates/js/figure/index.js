/** Keeps each figure in step with the controls, at no cost while it is out of sight. */

import { all, data, one } from "../dom.js";
import { samePosition } from "../page.js";

/**
 * @typedef {import("../page.js").Page} Page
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
 * @property {string[]} pinned the datasets that pinning copies
 * @property {Record<string, {x?: string, y?: string, tip?: Record<string, string>}>} marks
 * @property {import("./selections.js").Kept} kept
 */

const NEAR = 200; // pixels from the window at which a figure counts as in view

export class Figure {
  near = false;
  dragging = false;
  printing = false;
  /** @type {import("./live.js").LiveChart | undefined} */
  chart;
  /** @type {import("./raster.js").Raster[] | undefined} */
  rasters;
  #stale = true;
  /** @type {string | undefined} */
  #failure;
  /** @type {Promise<unknown> | undefined} */
  #work;

  /** @param {Page} page @param {HTMLElement} element */
  constructor(page, element) {
    this.page = page;
    this.element = element;
    this.id = element.closest("figure")?.id ?? "";
    this.stage = one(".chart-stage", element);
    /** @type {Plan} */
    this.plan = JSON.parse(one("script", element).textContent ?? "");
    const parts = Object.values(this.plan.sources).flatMap((source) => source.parts);
    this.slots = [...parts, this.plan.scalars, ...this.plan.rasters.map(({ slots }) => slots)].flatMap(Object.values);
  }

  /** Fetch and unpack all that drawing needs. After this, drawing waits for nothing, as printing requires. */
  async load() {
    const { page } = this;
    const [vega, live, raster] = await Promise.all([
      page.loadScript(this.plan.vega),
      page.loadScript("live"),
      this.plan.rasters.length && page.loadScript("raster"),
      page.model.unpack(this.slots),
    ]);
    this.rasters ??= raster ? raster.rastersOf(this) : [];
    return (this.chart ??= new live.LiveChart(this, vega));
  }

  atStart() {
    const { page, plan } = this;
    return plan.controls.every((name) => samePosition(page.model.position(name), page.control(name).start));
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

  /** Something that the figure shows has changed. */
  invalidate() {
    this.#stale = true;
    return this.near ? this.catchUp() : undefined;
  }

  /** Draw the latest state, skipping any that came in between. */
  catchUp() {
    if (this.#stale) this.#work ??= this.#draw();
    return this.#work;
  }

  async #draw() {
    do {
      try {
        const chart = await (this.chart ?? this.load());
        const { page, slots } = this;
        // A print cannot wait, so its loops run to their end as they are read.
        while (!this.printing && (page.waiting || !page.model.prepared(slots)))
          await (page.waiting ?? page.model.prepare(slots));
        this.#stale = false;
        await chart.update();
        this.rasters?.forEach((raster) => raster.paint());
        this.#report();
      } catch (error) {
        this.#stale = false;
        console.error(error);
        this.#report(/** @type {Error} */ (error).cause === "endless" ? "chart_endless" : "chart_failed");
      }
    } while (this.#stale);
    this.#work = undefined;
  }

  /** @param {string} [failure] the key of the words that take the chart's place */
  #report(failure) {
    if (this.#failure === failure) return;
    this.#failure = failure;
    this.element.classList.toggle("failed", Boolean(failure));
    const textContent = failure ? this.page.word(failure) : "";
    Object.assign(one(".chart-failure", this.element), { hidden: !failure, textContent });
  }

  /** @type {import("../page.js").Needs} */
  needs = (changed) => (this.near && this.plan.controls.some((name) => changed.has(name)) ? this.slots : []);

  /** @param {import("../page.js").Change} change */
  follow({ changed, dragging }) {
    const moved = this.plan.controls.some((name) => changed.has(name));
    if (!moved && (dragging || !this.dragging)) return;
    this.dragging = dragging;
    // The observer hears of a scroll a frame late.
    if (!dragging) this.near ||= isInView(this.element);
    // Out of sight it only gets ready, for a print. A failure to load is reported when it is drawn.
    return this.invalidate() ?? (this.chart ? undefined : this.load().catch(() => {}));
  }
}

/** Resolves when the figures in view are live. @param {Page} page */
export async function startFigures(page) {
  const figures = new Map(
    all(".figure .chart").map((element) => [/** @type {Element} */ (element), new Figure(page, element)]),
  );
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => approach(figures.get(entry.target), entry.isIntersecting)),
    { rootMargin: `${NEAR}px` },
  );
  const sizes = new ResizeObserver((entries) => entries.forEach((entry) => restyle(figures.get(entry.target))));
  for (const [element, figure] of figures) {
    watcher.observe(element);
    sizes.observe(element);
    page.subscribe((change) => figure.follow(change), figure.needs);
    figure.stage.tabIndex = 0;
    for (const button of all("[data-tool]", element)) {
      const tool = data(button, "tool");
      if (tool === "pin") figure.startPinning(button);
      else button.onclick = async () => (await page.loadScript("tools"))[tool](figure, button);
    }
  }
  document.addEventListener("explorable:theme", () => figures.forEach(restyle));
  for (const type of ["beforeprint", "afterprint"]) {
    addEventListener(type, () => figures.forEach((figure) => print(figure, type === "beforeprint")));
  }

  const inView = [...figures.values()].filter((figure) => isInView(figure.element));
  const moved = [...figures.values()].filter((figure) => figure.pin || !figure.atStart());
  await Promise.allSettled([
    ...inView.map((figure) => approach(figure, true)),
    ...moved.map((figure) => figure.load()),
  ]);
}

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > -NEAR && top < innerHeight + NEAR && !element.closest("details:not([open]), [hidden]");
}

/** @param {Figure | undefined} figure @param {boolean} near */
function approach(figure, near) {
  if (figure) figure.near = near;
  return near ? figure?.catchUp() : undefined;
}

/** @param {Figure | undefined} figure */
function restyle(figure) {
  if (figure?.chart?.restyled()) figure.invalidate();
}

/**
 * A figure that never loaded still shows the starting state, and no control of its own has left it.
 * @param {Figure} figure @param {boolean} printing
 */
function print(figure, printing) {
  figure.printing = printing;
  restyle(figure);
  if (printing && figure.chart) figure.catchUp();
}
