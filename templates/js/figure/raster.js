/**
 * Paints a figure's arrays on canvases, which lie under its SVG at the places of its image marks.
 * generator/figures/rasters.py makes the same pixels for the starting picture.
 */

import { all, make } from "../dom.js";

/**
 * @typedef {import("./index.js").Figure} Figure
 * @typedef {object} Source what the build wrote about a raster
 * @property {string} name
 * @property {{values: number, low: number, high: number}} slots
 * @property {string} palette base64, of four bytes for each shade; empty for RGB
 * @property {[boolean, boolean]} mirrored whether columns run leftwards, and whether rows run upwards
 * @property {string} title
 * @property {string[]} categories
 * @typedef {{frame: HTMLElement, canvas: HTMLCanvasElement, style?: string, pixels?: number}} Layer
 */

export class Raster {
  /** @type {unknown[]} */
  #read = [];
  #version = 0;
  #pixels = new ImageData(1, 1);
  /** By the element that holds a drawing. @type {WeakMap<Element, Layer>} */
  #layers = new WeakMap();
  #palette;

  /** @param {Figure} figure @param {Source} source */
  constructor(figure, source) {
    this.figure = figure;
    this.source = source;
    this.#palette = new Uint32Array(Uint8Array.from(atob(source.palette), (byte) => byte.charCodeAt(0)).buffer);
  }

  paint() {
    this.#shade();
    for (const mark of all(`.${this.source.name}_marks > image`, this.figure.stage)) {
      const layer = this.#layerOf(/** @type {any} */ (mark));
      if (layer.pixels !== this.#version) this.#put(layer.canvas);
      layer.pixels = this.#version;
    }
  }

  /** As a `data:` address, for a download. */
  picture() {
    this.#shade();
    return this.#put(make("canvas")).toDataURL();
  }

  /** @param {HTMLCanvasElement} canvas */
  #put(canvas) {
    const { width, height } = this.#pixels;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d")?.putImageData(this.#pixels, 0, 0);
    return canvas;
  }

  #shade() {
    const { model } = this.figure.page;
    const { slots, mirrored } = this.source;
    const { data, shape } = model.evaluate(slots.values);
    const read = [data, Number(model.read(slots.low)), Number(model.read(slots.high))];
    if (read.every((value, at) => Object.is(value, this.#read[at]))) return;
    this.#read = read;
    this.#version++;
    const [rows, columns] = shape;
    if (!data.length || this.#pixels.width !== columns || this.#pixels.height !== rows)
      this.#pixels = new ImageData(columns || 1, rows || 1);
    const [, low, high] = read;
    const gain = high === low ? 0 : (this.#palette.length || 255) / (high - low);
    const words = new Uint32Array(this.#pixels.data.buffer);
    for (let row = 0; row < rows; row++) {
      const first = (mirrored[1] ? rows - 1 - row : row) * columns;
      if (shape.length === 2) shadeRow(data, row * columns, words, first, columns, low, gain, this.#palette);
      else colourRow(data, row * columns, this.#pixels.data, first, columns, low, gain, shape[2]);
      if (mirrored[0]) words.subarray(first, first + columns).reverse();
    }
  }

  /** The canvas for a mark, moved to where the mark is. It reads only attributes, which costs no layout.
   * @param {SVGImageElement} mark */
  #layerOf(mark) {
    const svg = /** @type {SVGSVGElement} */ (mark.ownerSVGElement);
    const picture = /** @type {HTMLElement} */ (svg.parentElement);
    const layer = this.#layers.get(picture) ?? { frame: make("div", { className: "raster" }), canvas: make("canvas") };
    if (!layer.frame.parentNode) {
      this.#layers.set(picture, layer);
      layer.frame.append(make("div", {}, layer.canvas));
      svg.before(layer.frame);
    }
    const group = /** @type {SVGGElement} */ (mark.parentNode);
    group.style.visibility = "hidden";
    const box = [...originOf(mark), mark.width.baseVal.value, mark.height.baseVal.value];
    const clipId = /#([^")]+)/.exec(group.getAttribute("clip-path") ?? "")?.[1];
    const clip = /** @type {SVGRectElement | undefined} */ (clipId && svg.getElementById(clipId)?.firstElementChild);
    const frame = clip ? [...originOf(group), clip.width.baseVal.value, clip.height.baseVal.value] : box;
    const { width, height } = svg.viewBox.baseVal;
    const style = String([width, height, frame, box, mark.getAttribute("opacity")]);
    if (style === layer.style) return layer;
    layer.style = style;
    // The frame is the size of the picture, in which the SVG is centred at the largest scale that fits.
    layer.frame.style.setProperty("--unit", `min(100cqw / ${width}, 100cqh / ${height})`);
    place(layer.canvas.parentElement, "50%", [frame[0] - width / 2, frame[1] - height / 2, frame[2], frame[3]]);
    place(layer.canvas, "0px", [box[0] - frame[0], box[1] - frame[1], box[2], box[3]]);
    layer.canvas.style.opacity = mark.getAttribute("opacity") ?? "";
    return layer;
  }

  /** The row and column of the pixel at a place in the window, if there is one. @param {number} x @param {number} y */
  pixelAt(x, y) {
    const layer = all(".chart-picture", this.figure.stage)
      .map((picture) => this.#layers.get(picture))
      .find((each) => each?.canvas.offsetWidth);
    const [box, frame] = [layer?.canvas, layer?.canvas.parentElement].map((each) => each?.getBoundingClientRect());
    if (!box || !frame || [box, frame].some((b) => x < b.left || x >= b.right || y < b.top || y >= b.bottom)) return;
    const { width, height } = this.#pixels;
    const [across, down] = [((x - box.left) / box.width) * width, ((y - box.top) / box.height) * height].map(
      Math.floor,
    );
    const [leftwards, upwards] = this.source.mirrored;
    return [upwards ? height - 1 - down : down, leftwards ? width - 1 - across : across];
  }

  /** What a tooltip or a table says of a pixel. @param {number} row @param {number} column */
  describe(row, column) {
    const { slots, title, categories } = this.source;
    const { data, shape } = this.figure.page.model.evaluate(slots.values);
    const at = (row * shape[1] + column) * (shape[2] ?? 1);
    const names = shape.length === 2 ? [title] : [..."RGBA"].slice(0, shape[2]);
    const values = names.map((name, k) => [name, categories.length ? (categories[data[at]] ?? "") : data[at + k]]);
    return { row, column, ...Object.fromEntries(values) };
  }
}

/** @type {(values: Float64Array, from: number, words: Uint32Array, to: number, count: number, low: number, gain: number, palette: Uint32Array) => void} */
function shadeRow(values, from, words, to, count, low, gain, palette) {
  const last = palette.length - 1;
  for (let i = 0; i < count; i++) {
    const value = values[from + i];
    const step = (value - low) * gain;
    words[to + i] = value === value ? palette[step >= last ? last : step > 0 ? step | 0 : 0] : 0;
  }
}

/** @type {(values: Float64Array, from: number, bytes: Uint8ClampedArray, to: number, count: number, low: number, gain: number, depth: number) => void} */
function colourRow(values, from, bytes, to, count, low, gain, depth) {
  for (let i = 0, source = from * depth, target = to * 4; i < count; i++, source += depth, target += 4) {
    let isBlank = false;
    bytes[target + 3] = 255;
    for (let k = 0; k < depth; k++) {
      const value = values[source + k];
      isBlank ||= value !== value;
      bytes[target + k] = (value - low) * gain;
    }
    if (isBlank) bytes[target + 3] = 0;
  }
}

/** Where an element's own coordinates start in its SVG. Vega only translates groups and images. @param {any} element */
function originOf(element) {
  let [x, y] = [0, 0];
  for (; element.ownerSVGElement; element = element.parentNode)
    for (const { matrix } of element.transform.baseVal) [x, y] = [x + matrix.e, y + matrix.f];
  return [x, y];
}

/** @param {HTMLElement | null} element @param {string} origin @param {number[]} box */
function place(element, origin, box) {
  ["left", "top", "width", "height"].forEach((side, at) =>
    element?.style.setProperty(side, `calc(${at < 2 ? origin : "0px"} + ${box[at]} * var(--unit))`),
  );
}

/** @param {Figure} figure */
export function rastersOf(figure) {
  return figure.plan.rasters.map((source) => new Raster(figure, source));
}
