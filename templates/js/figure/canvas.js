/** Paints a mark that has too many items for SVG. */

import { make } from "../dom.js";
import { isBuiltIn, outlineOf } from "./direct/shapes.js";
import { press, stampOf } from "./direct/stamps.js";

/** @typedef {import("./direct/layer.js").Channels} Channels */

/** Where a group's coordinates start in its picture. @param {any} group @returns {DOMMatrix} */
function originOf(group) {
  const own = group.transform.baseVal.consolidate()?.matrix;
  return group.ownerSVGElement ? originOf(group.parentNode).translate(own?.e, own?.f) : new DOMMatrix();
}

/** Move what is drawn after a group into an SVG above its own, so that a canvas can lie between them. @param {SVGGElement} group */
function liftWhatFollows(group) {
  /** @type {any} */
  let [below, above] = [group, undefined];
  for (; below.ownerSVGElement; below = below.parentNode) {
    const holder = below.parentNode.cloneNode();
    if (above) holder.append(above);
    while (below.nextSibling) holder.append(below.nextSibling);
    above = holder;
  }
  if (above.querySelector(":not(g), g[class]:empty")) below.after(above);
}

export class Canvas {
  element = make("canvas");
  /** Red, green, blue and alpha. @type {Map<string, number[]>} */
  #colours = new Map();
  /** @type {Map<string, import("./direct/stamps.js").Stamp>} */
  #stamps = new Map();
  /** @type {ImageData | undefined} */
  #image;
  #context;
  #origin;

  /** @param {SVGGElement} group @param {number[]} size of the picture, before the page scales it */
  constructor(group, [width, height]) {
    const svg = /** @type {SVGSVGElement} */ (group.ownerSVGElement);
    liftWhatFollows(group);
    svg.after(this.element);
    const { clientWidth, clientHeight } = /** @type {Element} */ (svg.parentElement);
    const zoom = (Math.min(clientWidth / width, clientHeight / height) || 1) * devicePixelRatio;
    Object.assign(this.element, { width: Math.round(width * zoom), height: Math.round(height * zoom) });
    this.#context = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
    this.#origin = new DOMMatrix()
      .scale(this.element.width / width, this.element.height / height)
      .multiply(originOf(group));
  }

  /** A canvas knows nothing of the page's variables. @param {string} colour */
  #resolved(colour) {
    if (colour.startsWith("rgb(") && !colour.includes("%")) return numbersIn(colour);
    if (!this.#colours.has(colour)) {
      const { style } = this.element;
      style.color = "transparent";
      // An older browser does not know `light-dark`.
      const isDark = getComputedStyle(this.element).colorScheme === "dark";
      style.color = colour.replace(/^light-dark\((.+), (.+)\)$/, isDark ? "$2" : "$1");
      this.#colours.set(colour, numbersIn(getComputedStyle(this.element).color));
    }
    return /** @type {number[]} */ (this.#colours.get(colour));
  }

  /** @param {string} type @param {number} count @param {Channels} channels @param {number[] | false} clip */
  paint(type, count, channels, clip) {
    const { each, all } = channels;
    const shapes = new Set(each.shape ? Array.from(each.shape) : [all.shape]);
    const varies = ["size", "angle", "strokeWidth", "strokeDash"].some((name) => name in each);
    const isUniform = !varies && !all.angle && !all.strokeDash && !all.strokeJoin && [...shapes].every(isBuiltIn);
    if (type === "symbol" && isUniform && all.size < 1000) this.#stamp(count, channels, clip);
    else this.#outline(type, count, channels, clip);
  }

  /** A row's fill and stroke, each as `null` or its colour and alpha. They are worked out again only where they change.
   * @param {Channels} channels */
  #paints({ each, reader }) {
    const names = ["fill", "stroke", "fillOpacity", "strokeOpacity", "opacity", "strokeWidth", "shape"];
    const columns = names.filter((name) => name in each).map((name) => each[name]);
    const [opacity, weight] = [reader("opacity"), reader("strokeWidth")];
    const paints = ["fill", "stroke"].map((how) => [reader(how), reader(`${how}Opacity`)]);
    /** @param {number} row */
    const at = (row) =>
      paints.map(([colour, own], stroke) => {
        if (!colour(row) || (stroke && weight(row) === 0)) return null;
        const [red, green, blue, given = 1] = this.#resolved(colour(row));
        const alpha = Math.min(1, given * (opacity(row) ?? 1) * (own(row) ?? 1));
        return alpha > 0 ? { red, green, blue, alpha } : null;
      });
    /** @param {number} row */
    const changeAt = (row) => {
      for (let k = 0; k < columns.length; k++) if (columns[k][row] !== columns[k][row - 1]) return true;
      return !row;
    };
    return { at, changeAt };
  }

  /** @param {number} count @param {Channels} channels @param {number[] | false} clip */
  #stamp(count, channels, clip) {
    const { width, height } = this.element;
    const image = (this.#image ??= new ImageData(width, height));
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    const { a: zoom, d: zoomDown, e: left, f: top } = this.#origin;
    const [right, bottom] = clip ? [left + clip[0] * zoom, top + clip[1] * zoomDown] : [width, height];
    const box = [clip ? left : 0, clip ? top : 0, Math.min(right, width), Math.min(bottom, height)].map(Math.round);
    const [x, y] = [channels.column("x"), channels.column("y")];
    const { size, strokeWidth = 1 } = channels.all;
    const [paints, shape] = [this.#paints(channels), channels.reader("shape")];
    if (this.#stamps.size > 30) this.#stamps.clear();
    /** @type {{stamp: import("./direct/stamps.js").Stamp, colour: number, alpha: number}[]} */
    let inks = [];
    for (let row = 0; row < count; row++) {
      if (paints.changeAt(row)) {
        inks = paints.at(row).flatMap((paint, stroke) => {
          if (!paint) return [];
          const key = `${shape(row)} ${size} ${stroke && strokeWidth}`;
          const reach = 0.6 * Math.sqrt(size) + 3 * stroke * strokeWidth;
          const stamp =
            this.#stamps.get(key) ?? stampOf(outlineOf(shape(row), size), reach, zoom, stroke * strokeWidth);
          this.#stamps.set(key, stamp);
          return [{ stamp, colour: paint.red | (paint.green << 8) | (paint.blue << 16), alpha: paint.alpha }];
        });
      }
      for (let k = 0; k < inks.length; k++) {
        const { stamp, colour, alpha } = inks[k];
        press(pixels, width, box, stamp, left + (x[row] || 0) * zoom, top + (y[row] || 0) * zoomDown, colour, alpha);
      }
    }
    this.#context.putImageData(image, 0, 0);
  }

  /** @param {string} type @param {number} count @param {Channels} channels @param {number[] | false} clip */
  #outline(type, count, channels, clip) {
    const context = this.#context;
    const [x, y, x2, y2, width, height] = "x y x2 y2 width height".split(" ").map(channels.reader);
    const [shape, size, angle, weight, dash] = "shape size angle strokeWidth strokeDash"
      .split(" ")
      .map(channels.reader);
    context.clearRect(0, 0, this.element.width, this.element.height);
    context.save();
    context.setTransform(this.#origin);
    if (clip) context.clip(new Path2D(`M0,0h${clip[0]}v${clip[1]}H0Z`));
    context.lineCap = channels.reader("strokeCap")(0) ?? "butt";
    context.lineJoin = channels.reader("strokeJoin")(0) ?? "miter";
    const paints = this.#paints(channels);
    let [fill, stroke] = paints.at(0);
    const styles = { fillStyle: "", strokeStyle: "" };
    /** @type {(key: "fillStyle" | "strokeStyle", paint: any) => void} */
    const dip = (key, { red, green, blue, alpha }) => {
      if (styles[key] !== (styles[key] = `rgb(${red},${green},${blue})`)) context[key] = styles[key];
      context.globalAlpha = alpha;
    };
    for (let row = 0; row < count; row++) {
      if (paints.changeAt(row)) [fill, stroke] = paints.at(row);
      if (!fill && !stroke) continue;
      const [left, top] = [x(row) || 0, y(row) || 0];
      const isOutlined = type === "symbol" && (shape(row) || "circle") !== "circle";
      const path = isOutlined ? new Path2D(outlineOf(shape(row), size(row))) : undefined;
      if (path) {
        context.translate(left, top);
        context.rotate(((angle(row) || 0) * Math.PI) / 180);
      } else {
        context.beginPath();
        if (type === "rect") context.rect(left, top, width(row) || 0, height(row) || 0);
        else if (type === "symbol") context.arc(left, top, Math.sqrt(size(row) ?? 64) / 2, 0, 2 * Math.PI);
        else {
          context.moveTo(left, top);
          context.lineTo(x2(row) ?? left, y2(row) ?? top);
        }
      }
      if (fill) {
        dip("fillStyle", fill);
        if (path) context.fill(path);
        else context.fill();
      }
      if (stroke) {
        dip("strokeStyle", stroke);
        context.lineWidth = weight(row) ?? 1;
        context.setLineDash(dash(row) ?? []);
        if (path) context.stroke(path);
        else context.stroke();
      }
      if (path) context.setTransform(this.#origin);
    }
    context.restore();
  }
}

/** @param {string} colour */
const numbersIn = (colour) => colour.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0, 0];
