/** The SVG elements that Vega would draw for a mark's items. */

/**
 * @typedef {Record<string, any>} Item the values of its channels
 * @typedef {{tag: string, text?: string[], [attribute: string]: any}} Shape
 */

const PAINT = Object.entries({
  fill: "fill",
  fillOpacity: "fill-opacity",
  stroke: "stroke",
  strokeOpacity: "stroke-opacity",
  strokeWidth: "stroke-width",
  strokeCap: "stroke-linecap",
  strokeJoin: "stroke-linejoin",
  strokeDash: "stroke-dasharray",
  strokeDashOffset: "stroke-dashoffset",
  opacity: "opacity",
});

/** Outlines in a square from -1 to 1. @type {Record<string, string>} */
const SYMBOLS = {
  circle: "M1,0A1,1,0,1,1,-1,0A1,1,0,1,1,1,0",
  square: "M-1,-1h2v2h-2Z",
  cross: "M-1,-.4L-1,.4L-.4,.4L-.4,1L.4,1L.4,.4L1,.4L1,-.4L.4,-.4L.4,-1L-.4,-1L-.4,-.4Z",
  diamond: "M-1,0L0,-1L1,0L0,1Z",
  arrow: "M-.1429,1L.1429,1L.1429,-.125L.4,-.125L0,-1L-.4,-.125L-.1429,-.125Z",
  wedge: "M0,-1.1547L-.25,.5774L.25,.5774Z",
  triangle: "M0,-1.1547L-1,.5774L1,.5774Z",
  "triangle-up": "M0,-.866L-1,.866L1,.866Z",
  "triangle-down": "M0,.866L-1,-.866L1,-.866Z",
  "triangle-right": "M.866,0L-.866,-1L-.866,1Z",
  "triangle-left": "M-.866,0L.866,-1L.866,1Z",
  stroke: "M-1,0L1,0",
};

/** How far below its place a text's baseline is, in font sizes and in lines. @type {Record<string, number[]>} */
const BASELINES = {
  top: [0.79, 0],
  middle: [0.3, 0],
  bottom: [-0.21, 0],
  "line-top": [0.29, 0.5],
  "line-bottom": [0.29, -0.5],
};
/** @type {Record<string, string>} */
const ANCHORS = { center: "middle", right: "end" };

/** @param {number} value */
export const rounded = (value) => Math.round(value * 100) / 100 || 0;

/** @type {(x: number, y: number) => string} */
const moved = (x, y) => `translate(${rounded(x)},${rounded(y)})`;
/** @param {number} [angle] */
const turned = (angle) => (angle ? ` rotate(${rounded(angle)})` : "");

/** @param {string} [shape] */
export const isBuiltIn = (shape) => !shape || Object.hasOwn(SYMBOLS, shape);

let last = { shape: "", size: NaN, outline: "" };

/** @param {string} [shape] @param {number} [size] */
export function outlineOf(shape, size) {
  [shape, size] = [shape || "circle", size ?? 64];
  if (shape === last.shape && size === last.size) return last.outline;
  const radius = Math.sqrt(size) / 2;
  const outline = (SYMBOLS[shape] ?? shape).replace(/([a-df-z])([^a-df-z]*)/gi, (_, command, numbers) => {
    // An arc's angle and two flags are not lengths.
    const isLength = (/** @type {number} */ at) => !/a/i.test(command) || at % 7 < 2 || at % 7 > 4;
    const given = numbers.match(/-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/gi) ?? [];
    return (
      command + given.map((/** @type {any} */ n, /** @type {number} */ at) => (isLength(at) ? rounded(n * radius) : n))
    );
  });
  last = { shape, size, outline };
  return outline;
}

/** @type {CanvasRenderingContext2D} */
let ruler;

/** The lines of a text, each cut to its limit. @param {Item} item */
export function linesOf({ text, lineBreak, limit, fontStyle, fontWeight, fontSize, font }) {
  const lines = Array.isArray(text) ? text : lineBreak && text ? String(text).split(lineBreak) : [text];
  return lines.map((given) => {
    let line = String(given ?? "").trim();
    // No letter is as wide as two font sizes.
    if (!(limit > 0 && limit < 2 * fontSize * line.length)) return line;
    ruler ??= /** @type {any} */ (document.createElement("canvas").getContext("2d"));
    ruler.font = `${fontStyle ?? ""} ${fontWeight ?? ""} ${fontSize}px ${font}`;
    const width = (/** @type {string} */ part) => ruler.measureText(part).width;
    if (width(line) < limit) return line;
    while (line && width(line) >= limit - width("…")) line = line.slice(0, -1);
    return `${line}…`;
  });
}

/** @type {Record<string, (item: Item) => Shape>} */
const SHAPES = {
  symbol: ({ x, y, angle, shape, size }) => ({
    tag: "path",
    transform: moved(x, y) + turned(angle),
    d: outlineOf(shape, size),
  }),
  rule: ({ x, y, x2, y2 }) => ({
    tag: "line",
    transform: moved(x, y),
    x2: rounded(x2 - (x || 0) + (x2 === null ? NaN : 0)),
    y2: rounded(y2 - (y || 0) + (y2 === null ? NaN : 0)),
  }),
  rect: ({ x, y, width, height }) => ({
    tag: "path",
    d: `M${rounded(x)},${rounded(y)}h${rounded(width)}v${rounded(height)}h${-rounded(width)}Z`,
  }),
  image: ({ x, y, width, height, url, aspect, smooth }) => ({
    tag: "image",
    href: url,
    transform: moved(x, y),
    width: rounded(width),
    height: rounded(height),
    preserveAspectRatio: aspect === false ? "none" : "xMidYMid",
    style: smooth === false ? "image-rendering:pixelated" : undefined,
  }),
  text(item) {
    const { x, y, angle, fontSize } = item;
    const leading = item.lineHeight ?? fontSize + 2;
    const [sizes, lines] = BASELINES[item.baseline] ?? [0, 0];
    const [dx, dy] = [item.dx || 0, (item.dy || 0) + Math.round(sizes * fontSize + lines * leading)];
    return {
      tag: "text",
      "text-anchor": ANCHORS[item.align] ?? "start",
      transform: angle ? `${moved(x, y)}${turned(angle)} ${moved(dx, dy)}` : moved((x || 0) + dx, (y || 0) + dy),
      "font-family": item.font,
      "font-size": `${fontSize}px`,
      "font-style": item.fontStyle,
      "font-weight": item.fontWeight,
      text: linesOf(item),
      leading,
    };
  },
};

/** @param {string} type @param {Item} item @param {string} [d] the outline, of a line or an area */
export function shapeOf(type, item, d) {
  const shape = SHAPES[type]?.(item) ?? { tag: "path", d };
  for (const [channel, attribute] of PAINT) if (channel in item) shape[attribute] = item[channel];
  return shape;
}
