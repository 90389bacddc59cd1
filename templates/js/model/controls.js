// A control's positions, and the value and text at each.

import { scalar, vector } from "./arrays.js";
import { format } from "./format.js";

/** @typedef {number | number[]} Position an index, or for a control that gives an array, its items in a row */
/** @typedef {object} Control
 * @property {string} name
 * @property {"slider" | "choice" | "toggle" | "seeds" | "outcomes" | "curve" | "point" | "points" | "matrix" | "entry"} kind
 * @property {number} count
 * @property {any} start
 * @property {(position: any) => any} valueAt
 * @property {(position: any) => string} textAt
 * @property {(value: unknown) => any} nearest the position for a value, or undefined if it makes no sense
 * @property {(position: any) => import("./arrays.js").Value} arrayAt
 * @property {(position: any) => number} indexAt where the position comes in a table
 * @property {Range[]} [ranges] of a point's coordinates or a matrix's numbers, which take them in turn
 * @property {number[]} [lengths] the least and the most rows
 */
/** @typedef {ReturnType<typeof createRange>} Range */

const SWITCH = new Map(Object.entries({ true: 1, false: 0, 1: 1, 0: 0 }));

/** @param {unknown} value */
const toNumber = (value) => (typeof value === "number" || (typeof value === "string" && value.trim()) ? +value : NaN);

/** @param {any} data @returns {Control} */
function listedControl(data) {
  const { name, kind, start, values, even, types } = data;
  const count = even ? even[3] : values.length;
  /** @param {number} position */
  const valueAt = (position) => (even ? (even[0] + position * even[1]) / even[2] : values[position]);
  /** @param {number} position */
  const typeAt = (position) => types[types.length > 1 ? position : 0];
  return {
    name,
    kind,
    count,
    start,
    valueAt,
    textAt: (position) => data.texts?.[position] ?? format("show", data.format, typeAt(position), valueAt(position)),
    arrayAt: (position) => scalar(typeAt(position), valueAt(position)),
    indexAt: (position) => position,
    nearest(value) {
      if (kind === "toggle") return SWITCH.get(String(value).toLowerCase());
      const number = toNumber(value);
      if (kind === "choice") {
        const all = Array.from({ length: count }, (_, position) => valueAt(position));
        return [value, number, String(value)].map((wanted) => all.indexOf(wanted)).find((position) => position >= 0);
      }
      if (Number.isNaN(number)) return undefined;
      if (even) return Math.min(Math.max(Math.round((number * even[2] - even[0]) / even[1]), 0), count - 1);
      // Compared through their midpoint, so that a number far out of range still finds the nearer end.
      /** @type {(a: number, b: number) => boolean} */
      const isNearer = (a, b) => (a > b ? number > (a + b) / 2 : number < (a + b) / 2);
      return [...values.keys()].reduce((best, next) => (isNearer(values[next], values[best]) ? next : best));
    },
  };
}

/** @param {any} data @returns {Control} */
function arrayControl({ name, kind, start, values, bounds: [least, most] }) {
  const isRow = kind === "outcomes";
  return {
    name,
    kind,
    count: values.length,
    start,
    valueAt: (position) => [...position],
    textAt: (position) => (isRow ? position.map((/** @type {number} */ outcome) => values[outcome]).join(" ") : ""),
    arrayAt: (position) => vector(isRow ? "i" : "f", position),
    // Tables list the rows by length, and then by their count of ones.
    indexAt: (/** @type {number[]} */ row) =>
      (row.length * (row.length + 1) - least * (least + 1)) / 2 + row.filter(Boolean).length,
    nearest(/** @type {any} */ value) {
      if (typeof value?.length !== "number") return undefined;
      const numbers = Array.from(value, (item) =>
        isRow && values.includes(item) ? values.indexOf(item) : Number(item),
      );
      if (isRow)
        return numbers.length >= least && numbers.every((n) => n === 0 || n === 1) ? numbers.slice(0, most) : undefined;
      if (numbers.length !== values.length || numbers.some(Number.isNaN)) return undefined;
      return numbers.map((height) => Math.min(Math.max(height, least), most));
    },
  };
}

/** @param {any[]} data */
function createRange([lo, hi, first, stride, scale, count, isStepped]) {
  /** @param {number} value */
  const index = (value) => Math.min(Math.max(Math.round((value * scale - first) / stride), 0), count - 1);
  /** @param {number} value */
  const round = (value) => Math.min((first + index(value) * stride) / scale, hi);
  /** @param {number} value */
  const nearest = (value) => (isStepped ? round(value) : Math.min(Math.max(value, lo), hi));
  return { lo, hi, step: stride / scale, count, isStepped, index, round, nearest };
}

/** A point, points or a matrix. @param {any} data @returns {Control} */
function coordinateControl({ name, kind, start, type, row, lengths, ranges: described }) {
  /** @type {Range[]} */
  const ranges = described.map(createRange);
  const [width = 1] = row;
  /** @param {number} at */
  const rangeAt = (at) => ranges[at % ranges.length];
  return {
    name,
    kind,
    start,
    ranges,
    lengths,
    count: 0,
    valueAt(/** @type {number[]} */ position) {
      const items = type === "b" ? position.map(Boolean) : [...position];
      return row.length ? items.flatMap((_, at) => (at % width ? [] : [items.slice(at, at + width)])) : items;
    },
    textAt: () => "",
    arrayAt: (position) => ({ ...vector(type, position), shape: [position.length / width, ...row] }),
    indexAt: (/** @type {number[]} */ position) =>
      position.reduce((index, value, at) => index * rangeAt(at).count + rangeAt(at).index(value), 0),
    nearest(value) {
      if (!Array.isArray(value) || value.some((item) => Array.isArray(item) && item.length !== width)) return undefined;
      const numbers = value.flat().map((item) => (typeof item === "boolean" ? +item : toNumber(item)));
      const length = numbers.length / width;
      const fits = Number.isInteger(length) && lengths[0] <= length && length <= lengths[1];
      return fits && !numbers.some(Number.isNaN) ? numbers.map((item, at) => rangeAt(at).nearest(item)) : undefined;
    },
  };
}

/** A typed text, as its code points, or a typed number. @param {any} data @returns {Control} */
function entryControl({ name, kind, start, type }) {
  /** @param {number[]} position */
  const valueAt = (position) => (type === "s" ? String.fromCodePoint(...position) : position[0]);
  return {
    name,
    kind,
    start,
    count: 0,
    valueAt,
    textAt: (position) => String(valueAt(position)),
    arrayAt: (position) => scalar(type, valueAt(position)),
    indexAt: () => 0,
    nearest(value) {
      if (type === "s") return Array.from(String(value).slice(0, 1000), (letter) => letter.codePointAt(0));
      const number = toNumber(value);
      return (type === "i" ? Number.isSafeInteger : Number.isFinite)(number) ? [number] : undefined;
    },
  };
}

/** @param {any} data */
export function createControl(data) {
  if (data.kind === "entry") return entryControl(data);
  return (data.ranges ? coordinateControl : data.bounds ? arrayControl : listedControl)(data);
}
