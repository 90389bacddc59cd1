/** One mark's place in a picture, and what is drawn there. */

import { one, setText } from "../../dom.js";
import { pathsOf } from "./paths.js";
import { linesOf, shapeOf } from "./shapes.js";

/**
 * @typedef {object} Mark what the build wrote about a mark. A number is that of a step.
 * @property {string} name the class of its group
 * @property {string} type
 * @property {string} [inner] the classes of the group inside that one, if it holds a set of lines
 * @property {Record<string, unknown>} fixed channels that never change
 * @property {Record<string, number>} all channels that its items share
 * @property {Record<string, number>} each channels with a value for each item
 * @property {number} length
 * @property {number} clip false, or the size of the panel
 * @property {number} [series] the rows of each line or area
 * @property {boolean} [warns] whether its items say that data is off the scale
 *
 * @typedef {object} Channels the values of a mark's channels
 * @property {Record<string, any>} all those that its items share
 * @property {Record<string, ArrayLike<any>>} each the others
 * @property {(name: string) => ArrayLike<any>} column of either kind
 * @property {(name: string) => (row: number) => any} reader of either kind
 *
 * @typedef {import("./shapes.js").Shape} Shape
 */

export const MOST_SVG_ITEMS = 700;
const CROWDS = ["symbol", "rect", "rule"];

let clips = 0;

/** @param {string} tag @returns {any} */
const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

export class Layer {
  /** @type {import("../canvas.js").Canvas | undefined} */
  canvas;
  crowded = false;
  #drawnAt = 0;
  /** @type {Shape[]} */
  #shapes = [];
  /** @type {Element | undefined} */
  #clipPath;
  #group;
  #inputs;

  /** @param {Mark} mark @param {Element} picture */
  constructor(mark, picture) {
    this.mark = mark;
    this.#inputs = [mark.length, mark.clip, mark.series, ...Object.values(mark.all), ...Object.values(mark.each)];
    this.#group = /** @type {SVGGElement} */ (picture.querySelector(`g.${CSS.escape(mark.name)}`));
    if (mark.type === "title") return;
    for (const name of this.#group.getAttributeNames()) if (name !== "class") this.#group.removeAttribute(name);
    this.#group.replaceChildren(...(mark.inner ? [svgElement("g")] : []));
    if (mark.inner) (this.#group = /** @type {any} */ (this.#group.firstChild)).setAttribute("class", mark.inner);
  }

  /** A canvas holds the colours and the size that it was made with. */
  restyle() {
    this.canvas?.element.remove();
    [this.canvas, this.#drawnAt] = [undefined, 0];
  }

  /** Whether it has items that reach beyond their places, and are not cut off at the panel's edge. */
  get maySpill() {
    return /text|symbol/.test(this.mark.type) && this.#shapes.length > 0 && !this.#group.hasAttribute("clip-path");
  }

  /** @param {DOMRect} box */
  spills(box) {
    const { left, top, right, bottom } = this.#group.getBoundingClientRect();
    return right > left && Math.max(box.left - left, box.top - top, right - box.right, bottom - box.bottom) > 1;
  }

  /** @param {import("./steps.js").Steps} steps
   * @param {(group: SVGGElement) => import("../canvas.js").Canvas} [canvasFor] if a canvas may be used */
  draw({ values, changedAt, runs }, canvasFor) {
    if (!this.#inputs.some((step) => step !== undefined && changedAt[step] > this.#drawnAt)) return;
    this.#drawnAt = runs;
    const { type, fixed, all, each, length, series } = this.mark;
    const shared = { ...fixed };
    for (const name in all) shared[name] = values[all[name]];
    if (type === "title") {
      if (!Array.isArray(shared.text)) setText(one("text", this.#group), linesOf(shared)[0]);
      return;
    }
    const [count, clip] = [values[length], values[this.mark.clip]];
    const columns = Object.fromEntries(Object.entries(each).map(([name, step]) => [name, values[step]]));
    /** @type {Channels} */
    const channels = {
      all: shared,
      each: columns,
      column: (name) => columns[name] ?? Array(count).fill(shared[name]),
      reader(name) {
        const [column, value] = [columns[name], shared[name]];
        return (row) => (column ? column[row] : value);
      },
    };
    /** @param {number} row */
    const item = (row) => {
      const found = { ...shared };
      for (const name in each) found[name] = columns[name][row];
      return found;
    };
    this.crowded ||= count > MOST_SVG_ITEMS && CROWDS.includes(type);
    if (this.crowded) this.canvas ??= canvasFor?.(this.#group);
    this.canvas?.paint(type, count, channels, clip);
    this.#clip(clip);
    const outline = series === undefined ? undefined : pathsOf(type, channels);
    if (!outline) this.#write(Array.from({ length: this.canvas ? 0 : count }, (_, row) => shapeOf(type, item(row))));
    else
      this.#write(
        values[Number(series)].map((/** @type {number[]} */ rows) => shapeOf(type, item(rows[0]), outline(rows))),
      );
  }

  /** @param {number[] | false} size */
  #clip(size) {
    if (!size) return this.#group.removeAttribute("clip-path");
    if (!this.#clipPath) {
      const [path, rect] = [svgElement("clipPath"), svgElement("rect")];
      rect.setAttribute("width", size[0]);
      rect.setAttribute("height", size[1]);
      path.id = `clip:${++clips}`;
      path.append(rect);
      this.#group.ownerSVGElement?.append((this.#clipPath = path));
    }
    this.#group.setAttribute("clip-path", `url(#${this.#clipPath?.id})`);
  }

  /** Change only the attributes that differ. @param {Shape[]} shapes */
  #write(shapes) {
    const group = this.#group;
    let element = group.firstElementChild;
    shapes.forEach((shape, at) => {
      const old = this.#shapes[at] ?? {};
      const target = element ?? group.appendChild(svgElement(shape.tag));
      element = target.nextElementSibling;
      for (const name in shape) {
        const value = shape[name];
        if (name === "tag" || name === "leading" || value === old[name]) continue;
        if (name === "text") writeLines(target, value, shape.leading);
        else if (value === null || value === undefined) target.removeAttribute(name);
        else target.setAttribute(name, value);
      }
    });
    for (let extra = this.#shapes.length - shapes.length; extra > 0; extra--) group.lastChild?.remove();
    this.#shapes = shapes;
  }
}

/** @param {Element} text @param {string[]} lines @param {number} leading */
function writeLines(text, lines, leading) {
  if (lines.length < 2) return setText(text, lines[0] ?? "");
  text.replaceChildren(...lines.map((textContent) => Object.assign(svgElement("tspan"), { textContent })));
  for (const line of [...text.children].slice(1)) {
    line.setAttribute("x", "0");
    line.setAttribute("dy", String(leading));
  }
}
