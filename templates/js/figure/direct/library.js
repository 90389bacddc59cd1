/** What the steps of a plain chart can call: some of the functions of Vega's expressions, and its transforms by columns. */

/** @typedef {ArrayLike<any>} Column @typedef {number[][]} Groups the numbers of the rows in each */

/** @param {any} value */
export const isValid = (value) => value !== null && value !== undefined && !Number.isNaN(value);
/** @param {any} value */
export const toNumber = (value) => (value === null || value === undefined || value === "" ? null : +value);
/** @type {(test: unknown, yes: unknown, no: unknown) => unknown} */
export const choose = (test, yes, no) => (test ? yes : no);
/** @param {Column} list */
export const peek = (list) => list[list.length - 1];
/** @param {Column} list */
export const length = (list) => list.length;
/** @param {Column} list */
export const span = (list) => peek(list) - list[0] || 0;
/** @type {(list: Column, share: number) => number} */
export const lerp = (list, share) => list[0] + share * span(list);
/** @type {(list: any[], value: unknown) => number} */
export const indexof = (list, value) => list.indexOf(value);
/** @type {(list: any[], between?: string) => string} */
export const join = (list, between) => list.join(between);
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
/** @type {(rows: Column, own: unknown, row: number) => unknown} */
export const neighbour = (rows, own, row) => (row >= 0 && row < rows.length ? rows[row] : own);

/** @param {number} value @param {Column} ends */
export function inrange(value, ends, left = true, right = true) {
  const [low, high] = ends[0] > peek(ends) ? [peek(ends), ends[0]] : [ends[0], peek(ends)];
  return (left ? low <= value : low < value) && (right ? value <= high : value < high);
}

/** @param {any[]} values */
export function extent(values) {
  const valid = values.filter(isValid).sort(ascending);
  return valid.length ? [valid[0], peek(valid)] : [peek(values), peek(values)];
}

/** @param {number} count */
export function bandspace(count, inner = 0, outer = 0) {
  const steps = count - inner + 2 * outer;
  return count ? (steps > 0 ? steps : 1) : 0;
}

/** @param {any} value @param {string} spec such as "", "d", ",.2f" or ".1%" */
export function format(value, spec) {
  const percent = spec.endsWith("%") ? "%" : "";
  const size = Math.abs(value) * (percent ? 100 : 1);
  const digits = spec
    ? size.toFixed(Number(spec.replace(/\D/g, "")))
    : size.toPrecision(12).replace(/\.0*(?=e|$)|(\.\d*?)0+(?=e|$)/, "$1");
  const text = spec[0] === "," ? digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ",")) : digits;
  return `${value < 0 && +digits ? "−" : ""}${text}${percent}`;
}

/** Vega's order, in which what is not a value comes first. @param {any} a @param {any} b */
export function ascending(a, b) {
  return a < b ? -1 : a > b ? 1 : +isValid(a) - +isValid(b);
}

/** @param {Column} column @param {number[] | null} rows null for all of them */
export function pick(column, rows) {
  return rows?.map((row) => column[row]) ?? column;
}

/** @param {number} count @param {Column[]} keys @returns {Groups} */
export function grouped(count, ...keys) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  /** @type {number[]} */
  let group = [];
  for (let row = 0; row < count; row++) {
    if (!row || keys.some((key) => key[row] !== key[row - 1])) {
      const name = keys.map((key) => key[row]).join("|");
      groups.set(name, (group = groups.get(name) ?? []));
    }
    group.push(row);
  }
  return [...groups.values()];
}

/** @param {Groups} groups @param {number[]} signs @param {Column[]} keys */
export function sorted(groups, signs, ...keys) {
  /** @type {(a: number, b: number) => number} */
  const compare = (a, b) => keys.reduce((order, key, at) => order || signs[at] * ascending(key[a], key[b]), 0);
  return groups.map((rows) => rows.toSorted(compare));
}

/** Where each row starts and ends, when those of a group are piled up from zero. @param {Groups} groups @param {Column} sizes */
export function stack(groups, sizes) {
  const [starts, ends] = [new Float64Array(sizes.length), new Float64Array(sizes.length)];
  for (const rows of groups) {
    const piles = [0, 0];
    for (const row of rows) {
      const side = +(sizes[row] < 0);
      starts[row] = piles[side];
      ends[row] = piles[side] += +sizes[row];
    }
  }
  return [starts, ends];
}
