/** Vega's scales, of the kinds that plain charts use. */

import { clamp } from "../../dom.js";
import { axis, curves } from "../axis.js";
import { ascending, bandspace } from "./library.js";

/** @param {any[]} given @param {any[]} range @param {any} options */
export function continuous(given, range, options) {
  const { type, zero = !type.endsWith("log"), padding, blend } = options;
  let [low, high] = [+given[0], +given[given.length - 1]];
  if (zero) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
  [low, high] = [options.domainMin ?? low, options.domainMax ?? high];
  if (padding && low !== high) {
    const [there, back] = curves(options, low);
    const room = ((there(high) - there(low)) * padding) / (Math.abs(range[1] - range[0]) - 2 * padding);
    [low, high] = [back(there(low) - room), back(there(high) + room)];
  }
  const nice = type === "log" ? nicePowers.bind(null, options.base ?? 10) : niceNumbers;
  const domain = !options.nice ? [low, high] : high < low ? nice(high, low).reverse() : nice(low, high);
  if (options.reverse) range = range.toReversed();
  const { pixel } = axis(options, domain, blend ? [0, range.length - 1] : range);
  const [least, most] = options.clamp ? domain.toSorted(ascending) : [-Infinity, Infinity];
  const finish = blend ? shades(range) : options.round ? Math.round : undefined;
  /** @param {any} value */
  const scale = (value) => {
    if (value === null || isNaN(value)) return undefined;
    const place = pixel(clamp(+value, least, most));
    return finish ? finish(place) : place;
  };
  return Object.assign(scale, { domain, range, bandwidth: 0 });
}

/** The round step that gives about `count` ticks. A fraction is held as its reciprocal, negated, which is whole.
 * @param {number} low @param {number} high @param {number} count */
export function tickStep(low, high, count) {
  const rough = (high - low) / count;
  const power = Math.floor(Math.log10(rough));
  const error = rough / 10 ** power;
  const factor = error >= Math.sqrt(50) ? 10 : error >= Math.sqrt(10) ? 5 : error >= Math.SQRT2 ? 2 : 1;
  return power < 0 ? -(10 ** -power) / factor : 10 ** power * factor;
}

/** Widen to multiples of the step between ten or so ticks. @param {number} from @param {number} to */
function niceNumbers(from, to) {
  let [low, high, last] = [from, to, NaN];
  for (let tries = 10; tries--;) {
    let step = tickStep(low, high, 10);
    if (step === last) return [low, high];
    if (!Number.isFinite(step)) break;
    last = step;
    if (step > 0) [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
    else [low, high] = [Math.floor(low * (step = -step)) / step, Math.ceil(high * step) / step];
  }
  return [from, to];
}

/** @type {(base: number, low: number, high: number) => number[]} */
function nicePowers(base, low, high) {
  if (low < 0)
    return nicePowers(base, -high, -low)
      .map((end) => -end)
      .reverse();
  const log = base === 10 ? Math.log10 : (/** @type {number} */ value) => Math.log2(value) / Math.log2(base);
  return [Math.floor(log(low)), Math.ceil(log(high))].map((power) => (base === 10 ? +`1e${power}` : base ** power));
}

/** The colour at a place along a list of them. @param {string[]} colours */
function shades(colours) {
  const stops = colours.map((colour) => colour.match(/[\d.]+/g)?.map(Number) ?? []);
  return (/** @type {number} */ place) => {
    const at = clamp(Math.floor(place) || 0, 0, stops.length - 2);
    const [r, g, b, alpha = 1] = stops[at].map(
      (from, part) => from + ((stops[at + 1][part] ?? 1) - from) * (place - at),
    );
    return `rgb(${[r, g, b].map((part) => clamp(Math.round(part), 0, 255)).join(", ")}${alpha < 1 ? `, ${alpha}` : ""})`;
  };
}

/** @param {any[]} given @param {any} range @param {any} options */
export function discrete(given, range, options) {
  const domain = [...new Set(given)];
  let [places, bandwidth] = [options.reverse ? range.toReversed?.() : range, 0];
  if (options.type !== "ordinal") {
    const { padding = 0, paddingOuter = padding, paddingInner = padding, align = 0.5 } = options;
    const inner = options.type === "point" ? 1 : paddingInner;
    const round = options.round ? Math.round : Number;
    const steps = bandspace(domain.length, inner, paddingOuter);
    if (range.step !== undefined) range = [0, range.step * steps];
    if (options.reverse) range = range.toReversed();
    const length = Math.abs(range[1] - range[0]);
    const step = (options.round ? Math.floor : Number)(length / (steps || 1));
    const start = round(Math.min(...range) + (length - step * (domain.length - inner)) * align);
    places = domain.map((_, index) => start + step * index);
    if (range[1] < range[0]) places.reverse();
    bandwidth = round(step * (1 - inner));
  }
  const found = new Map(domain.map((value, index) => [value, places[index % places.length]]));
  return Object.assign((/** @type {unknown} */ value) => found.get(value), { domain, range, bandwidth });
}

/**
 * The distinct values of some columns, each followed by the column whose values `sort` sums up.
 * @param {false | {op?: "min" | "max" | "sum", order?: string}} sort @param {any[][]} columns
 */
export function categories(sort, ...columns) {
  const { op, order } = sort || {};
  const keys = new Map();
  for (let at = 0; at < columns.length; at += 2) {
    columns[at].forEach((value, row) => {
      const [old, key] = [keys.get(value), columns[at + 1][row]];
      const isBetter = old === undefined || (op === "max" ? key > old : key < old);
      keys.set(value, op === "sum" ? (old ?? 0) + (key || 0) : isBetter ? key : old);
    });
  }
  const sign = order === "descending" ? -1 : 1;
  return [...keys.keys()].sort((a, b) => (sort ? sign * ascending(keys.get(a), keys.get(b)) : 0));
}
