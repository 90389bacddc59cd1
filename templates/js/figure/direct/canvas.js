/** Paints a mark that has too many items for SVG. */

import { make } from "../../dom.js";
import { outlineOf } from "./shapes.js";

/** @typedef {import("./paths.js").Channel} Channel */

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
  if (above.querySelector(".role-mark, .role-off-scale, text")) below.after(above);
}

export class Canvas {
  element = make("canvas");
  /** @type {Map<string, string>} */
  #colours = new Map();
  #context;
  #origin;

  /** @param {SVGGElement} group @param {number[]} size of the picture, before the page scales it */
  constructor(group, [width, height]) {
    const svg = /** @type {SVGSVGElement} */ (group.ownerSVGElement);
    liftWhatFollows(group);
    svg.after(this.element);
    const zoom = (Math.min(svg.clientWidth / width, svg.clientHeight / height) || 1) * devicePixelRatio;
    Object.assign(this.element, { width: Math.round(width * zoom), height: Math.round(height * zoom) });
    this.#context = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
    this.#origin = new DOMMatrix()
      .scale(this.element.width / width, this.element.height / height)
      .multiply(originOf(group));
  }

  /** A canvas knows nothing of the page's variables. @param {string} colour */
  #resolved(colour) {
    if (!/^(var|light-dark)\(/.test(colour)) return colour;
    if (!this.#colours.has(colour)) {
      this.element.style.color = colour;
      this.#colours.set(colour, getComputedStyle(this.element).color);
    }
    return /** @type {string} */ (this.#colours.get(colour));
  }

  /** @param {string} type @param {number} count @param {(name: string) => Channel} channel @param {number[] | false} clip */
  paint(type, count, channel, clip) {
    const context = this.#context;
    const [x, y, x2, y2, width, height] = "x y x2 y2 width height".split(" ").map(channel);
    const [shape, size, angle, opacity, weight] = "shape size angle opacity strokeWidth".split(" ").map(channel);
    const paints = /** @type {const} */ (["fill", "stroke"]).map((how) => ({
      how,
      colour: channel(how),
      alpha: channel(`${how}Opacity`),
      last: "",
    }));
    context.clearRect(0, 0, this.element.width, this.element.height);
    context.save();
    context.setTransform(this.#origin);
    if (clip) context.clip(new Path2D(`M0,0h${clip[0]}v${clip[1]}H0Z`));
    context.lineCap = channel("strokeCap")(0) ?? "butt";
    context.lineJoin = channel("strokeJoin")(0) ?? "miter";
    const dash = channel("strokeDash");
    let [outline, path] = ["", new Path2D()];
    for (let row = 0; row < count; row++) {
      if (opacity(row) === 0) continue;
      const [left, top] = [x(row) || 0, y(row) || 0];
      const isOutlined = type === "symbol" && (shape(row) || "circle") !== "circle";
      if (isOutlined) {
        if (outline !== (outline = outlineOf(shape(row), size(row)))) path = new Path2D(outline);
        context.translate(left, top);
        if (angle(row)) context.rotate((angle(row) * Math.PI) / 180);
      } else {
        context.beginPath();
        if (type === "rect") context.rect(left, top, width(row) || 0, height(row) || 0);
        else if (type === "symbol") context.arc(left, top, Math.sqrt(size(row) ?? 64) / 2, 0, 2 * Math.PI);
        else (context.moveTo(left, top), context.lineTo(x2(row) ?? left, y2(row) ?? top));
      }
      for (const paint of paints) {
        const { how } = paint;
        const colour = paint.colour(row);
        if (!colour || colour === "transparent" || (how === "stroke" && weight(row) === 0)) continue;
        if (colour !== paint.last) context[`${how}Style`] = this.#resolved((paint.last = colour));
        context.globalAlpha = Math.min(1, (opacity(row) ?? 1) * (paint.alpha(row) ?? 1));
        if (how === "stroke") context.lineWidth = weight(row) ?? 1;
        if (how === "stroke" && dash(row)) context.setLineDash(dash(row));
        if (isOutlined) context[how](path);
        else context[how]();
      }
      if (isOutlined) context.setTransform(this.#origin);
    }
    context.restore();
  }
}
