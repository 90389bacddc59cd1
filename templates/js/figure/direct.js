/** Moves a plain chart's marks without Vega, in a picture whose axes and legends Vega drew. */

import { LiveColumns, columnsOfRows } from "./direct/columns.js";
import { Layer, MOST_SVG_ITEMS } from "./direct/layer.js";
import { Steps } from "./direct/steps.js";
import { slideOf } from "./direct/ticks.js";

/**
 * @typedef {object} Program what figures/direct.py wrote
 * @property {import("./direct/steps.js").Step[]} steps
 * @property {import("./direct/layer.js").Mark[]} marks
 * @property {Record<string, number>} held by the key of its reading, the step for each value that the picture shows
 * @property {Record<string, import("./direct/ticks.js").Axis[]>} slides by the key of a held value, the axes that show it
 * @property {Record<string, number>} axes the step for each axis's domain
 */

/** The page may hold a column less precisely than the build, which drew the first picture. */
const TOLERANCE = 1e-4;

export class DirectChart {
  /** @type {Layer[]} */
  #layers = [];
  /** The scene that the layers belong to. @type {import("./scene.js").Scene | undefined} */
  #scene;
  /** @type {Map<Program, Steps>} */
  #steps = new Map();
  #look = "";
  /** Paints crowded marks, once it is loaded. @type {typeof import("./canvas.js") | undefined} */
  #painter;
  #figure;
  #live;

  /** @param {import("./index.js").Figure} figure */
  constructor(figure) {
    const { plan, page } = (this.#figure = figure);
    const sources = Object.entries(plan.sources);
    this.#live = new Map(sources.map(([name, { parts }]) => [name, new LiveColumns(page.model, parts)]));
  }

  /** Fetch the script for crowded marks, if there are any. Without it they are SVG. */
  async ready() {
    const { page, plan } = this.#figure;
    if (this.#painter || !(plan.layouts.wide.items > MOST_SVG_ITEMS || this.#layers.some((layer) => layer.crowded)))
      return;
    this.#painter = await page.loadScript("canvas");
  }

  get #program() {
    const { plan, layout } = this.#figure;
    return /** @type {Program} */ (plan.layouts[layout].direct);
  }

  /** Whether the figure must be drawn again, for another layout, size or theme, or for print. */
  restyled() {
    const { stage, layout, printing, picture } = this.#figure;
    const look = `${layout} ${printing} ${getComputedStyle(stage).color} ${stage.clientWidth} ${devicePixelRatio}`;
    const changed = look !== this.#look;
    this.#look = look;
    const painted = this.#layers.filter((layer) => layer.crowded);
    if (changed) painted.forEach((layer) => layer.restyle());
    return changed && (painted.length > 0 || picture.scene !== this.#scene);
  }

  /** Draw the marks if the rest of the picture is right for them, and say whether it was.
   * @param {import("./scene.js").Framing} framing */
  draw(framing, { always = false } = {}) {
    const [figure, program] = [this.#figure, this.#program];
    const { element, scene, pin, pinned } = figure.picture;
    const steps = this.#steps.get(program) ?? new Steps(program.steps);
    this.#steps.set(program, steps);
    for (const columns of this.#live.values()) columns.refresh();
    const signals = { ...figure.signals(), framing };
    steps.run((kind, name, column) => {
      const reading = scene.readings[name];
      if (kind === "signal") return signals[/** @type {"framing"} */ (name)];
      if (kind === "number") return Number(reading);
      if (kind === "numbers") return reading.split(",").map(Number);
      if (kind === "list") return reading.split(";");
      const dataset = this.#live.get(name) ?? columnsOfRows(figure.plan.datasets[name] ?? pinned?.[name] ?? []);
      return kind === "length" ? dataset.length : dataset.column(column);
    });
    if (!always && !(pin === figure.pin && this.#fitAxes(steps.values))) return false;

    if (scene !== this.#scene) {
      figure.show(figure.layout, figure.picture);
      this.#layers = layersOf(program, element, scene);
      this.#scene = scene;
    }
    const painter = figure.printing ? undefined : this.#painter;
    for (const layer of this.#layers) layer.draw(steps, painter && ((group) => new painter.Canvas(group, scene.size)));
    figure.warn(this.#layers.some(({ mark }) => mark.warns && steps.values[mark.length] > 0));
    return true;
  }

  /** Whether the picture shows these held values, once its ticks have slid to them. @param {any[]} values */
  #fitAxes(values) {
    const [{ held, slides }, { picture }] = [this.#program, this.#figure];
    const { readings } = picture.scene;
    const stale = Object.keys(held).filter((key) => !agrees(values[held[key]], readings[key]));
    const moves = stale.flatMap((key) => {
      const [from, to] = [readings[key].split(",").map(Number), values[held[key]]];
      return slides[key]?.map((axis) => slideOf(axis, picture, from, to));
    });
    if (moves.includes(undefined)) return false;
    for (const move of moves) move?.();
    for (const key of stale) readings[key] = String(values[held[key]]);
    return true;
  }

  /** Whether a label or a symbol has outgrown the picture. */
  spills() {
    const layers = this.#layers.filter((layer) => layer.maySpill);
    const box = layers.length ? this.#figure.picture.element.getBoundingClientRect() : undefined;
    return box ? layers.some((layer) => layer.spills(box)) : false;
  }

  /** An axis that has no labels can move without Vega. @param {string} scale @returns {number[] | undefined} */
  domain(scale) {
    return this.#steps.get(this.#program)?.values[this.#program.axes[scale]];
  }
}

/** @type {WeakMap<object, Layer[]>} */
const layersByScene = new WeakMap();

/** A layout that the reader comes back to still has its layers. @param {Program} program @param {Element} picture @param {object} scene */
function layersOf(program, picture, scene) {
  const layers = layersByScene.get(scene) ?? program.marks.map((mark) => new Layer(mark, picture));
  layersByScene.set(scene, layers);
  for (const layer of layers) layer.restyle();
  return layers;
}

/** @param {any} value @param {string} reading */
function agrees(value, reading) {
  if (String(value) === reading) return true;
  const ends = reading.split(",").map(Number);
  const slack = TOLERANCE * Math.abs(ends[1] - ends[0]);
  return ends.length === 2 && value?.length === 2 && ends.every((end, at) => Math.abs(value[at] - end) < slack);
}
