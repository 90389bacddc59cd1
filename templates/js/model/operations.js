// The operations that the browser repeats. generator/engine/ops/primitives.py is the other half of this table.
// Each takes its fixed options first, and then arrays.

import {
  alongAxis,
  broadcast,
  checked,
  commonKind,
  empty,
  map,
  restride,
  scalar,
  sizeOf,
  sliceOf,
  stridesOf,
  vector,
  wrapped,
} from "./arrays.js";
import { ELEMENTWISE, KEEPING } from "./elementwise.js";
import { format, roundDecimal } from "./format.js";

/** @typedef {import("./arrays.js").Value} Value */

/** @type {Record<string, number>} */
const NEUTRAL = { add: 0, multiply: 1 };

/** Python's methods of a string, and its `repr`. @type {Record<string, (text: any) => string>} */
const TEXT = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  strip: (text) => text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, ""),
  uncolored: (text) => text.replace(/\p{Cc}\[[\d;?]*[A-Za-z]/gu, ""),
  __repr__(/** @type {string} */ text) {
    const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
    return quote + text.replace(new RegExp(`[\\\\${quote}]|(?! )[\\p{C}\\p{Z}]`, "gu"), escaped) + quote;
  },
};

/** @param {string} letter */
function escaped(letter) {
  const digits = Number(letter.codePointAt(0)).toString(16);
  const [prefix, width] = digits.length > 4 ? ["U", 8] : digits.length > 2 ? ["u", 4] : ["x", 2];
  const short = `\\'"tnr`[`\\'"\t\n\r`.indexOf(letter)];
  return `\\${short ?? prefix + digits.padStart(width, "0")}`;
}

/** @param {Value} value @returns {number} */
const item = (value) => value.data[0];

/** NaN sorts last. @type {(a: any, b: any) => boolean} */
const precedes = (a, b) => a < b || (a === a && b !== b);

/** In numpy's order of addition, so that a sum of exact numbers has the same last bit.
 * @type {(data: Float64Array, start: number, count: number) => number} */
function pairwiseSum(data, start, count) {
  if (count > 128) {
    const half = (count >> 4) << 3;
    return pairwiseSum(data, start, half) + pairwiseSum(data, start + half, count - half);
  }
  const lanes = [0, 0, 0, 0, 0, 0, 0, 0];
  const whole = count - (count % 8);
  for (let i = 0; i < whole; i++) lanes[i & 7] += data[start + i];
  let sum = lanes[0] + lanes[1] + (lanes[2] + lanes[3]) + (lanes[4] + lanes[5] + (lanes[6] + lanes[7]));
  for (let i = whole; i < count; i++) sum += data[start + i];
  return sum;
}

/** How many of the sorted numbers come before x, counting equals if `right`.
 * @type {(sorted: Float64Array, x: number, right: boolean) => number} */
function rank(sorted, x, right) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (right ? !precedes(x, sorted[middle]) : precedes(sorted[middle], x)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(count: number, at: (index: number) => number) => Value} */
function integers(count, at) {
  const result = empty("i", [Math.max(count, 0)]);
  for (let i = 0; i < count; i++) result.data[i] = at(i);
  return result;
}

/** @param {any[]} line */
const sortedOrder = (line) =>
  [...line.keys()].sort((i, j) => +precedes(line[j], line[i]) - +precedes(line[i], line[j]));

/** @type {Record<string, (...inputs: any[]) => Value>} */
export const OPERATIONS = {
  ...ELEMENTWISE,
  constant: (kind, value) => scalar(kind, kind === "f" ? Number(value) : value),
  check(x, holds) {
    if (!item(holds)) throw new Error("Python would raise an error here");
    return x;
  },
  has_failed: (x) => scalar("b", x instanceof Error),
  is_kind: (kind, x) => scalar("b", x.kind === kind),
  narrow: (kinds, x) => OPERATIONS.check(x, scalar("b", kinds.includes(x.kind))),
  round_decimal: (x, digits) => map(x.kind === "f" ? "f" : "i", roundDecimal, [x, digits]),
  format: (style, spec, x) => map("s", (a) => format(style, spec, x.kind, a), [x]),
  text: (name, x) => map("s", TEXT[name], [x]),
  join: (separator, x) => scalar("s", x.data.join(separator)),
  reduce: (name, axis, x) =>
    alongAxis(x.kind, x, axis, null, (line) => {
      if (name === "add" && axis === x.shape.length - 1) return pairwiseSum(line, 0, line.length);
      return name in NEUTRAL ? line.reduce(KEEPING[name], NEUTRAL[name]) : line.reduce(KEEPING[name]);
    }),
  accumulate: (name, axis, x) =>
    alongAxis(x.kind, x, axis, x.shape[axis], (line) => {
      for (let k = 1; k < line.length; k++) line[k] = KEEPING[name](line[k - 1], line[k], 0);
      return line;
    }),
  argmax: (axis, x) =>
    alongAxis("i", x, axis, null, (line) => {
      let best = wrapped(0, line.length);
      for (let k = 1; k < line.length; k++) if (precedes(line[best], line[k])) best = k;
      return best;
    }),
  argsort: (axis, x) => alongAxis("i", x, axis, x.shape[axis], sortedOrder),
  sort: (axis, x) => alongAxis(x.kind, x, axis, x.shape[axis], (line) => line.sort()),
  length: (axis, x) => scalar("i", x.shape[axis]),
  arange: (count) => integers(item(count), (i) => i),
  slice(...inputs) {
    const [size, from, to, step] = inputs.map(item);
    const [start, count] = sliceOf(size, from, to, step);
    return integers(count, (i) => start + i * step);
  },
  nonzero: (x) =>
    vector(
      "i",
      [...x.data.keys()].filter((i) => x.data[i] !== 0),
    ),
  repeat: (counts) =>
    vector(
      "i",
      [...counts.data].flatMap((count, i) => Array(count).fill(i)),
    ),
  take(axis, x, positions) {
    const [before, length, after] = [x.shape.slice(0, axis), x.shape[axis], x.shape.slice(axis + 1)];
    const result = empty(x.kind, [...before, ...positions.shape, ...after]);
    const [outer, inner] = [sizeOf(before), sizeOf(after)];
    for (let o = 0, next = 0; o < outer; o++) {
      for (const position of positions.data) {
        const start = (o * length + wrapped(position, length)) * inner;
        for (let i = 0; i < inner; i++) result.data[next++] = x.data[start + i];
      }
    }
    return result;
  },
  put(x, positions, values) {
    const [data, items] = [x.data.slice(), broadcast(values, positions.shape).data];
    for (let i = 0; i < items.length; i++) data[positions.data[i]] = items[i];
    return { ...x, data };
  },
  append: (x, last) => (x.shape[0] ? OPERATIONS.concatenate(0, x, OPERATIONS.stack(last)) : OPERATIONS.stack(last)),
  stack: (...parts) => OPERATIONS.concatenate(0, ...parts.map((part) => OPERATIONS.expand(0, part))),
  reshape(x, ...lengths) {
    const given = lengths.map(item);
    const shape = given.map((length) => (length < 0 ? x.data.length / -sizeOf(given) : length));
    if (sizeOf(shape) !== x.data.length || !shape.every(Number.isInteger))
      throw new Error("an array has the wrong size");
    return { ...x, shape };
  },
  broadcast: (x, ...lengths) => broadcast(x, lengths.map(item)),
  expand: (axis, x) => ({ ...x, shape: [...x.shape.slice(0, axis), 1, ...x.shape.slice(axis)] }),
  transpose(/** @type {number[]} */ axes, x) {
    const strides = stridesOf(x.shape);
    return restride(
      x,
      axes.map((axis) => x.shape[axis]),
      axes.map((axis) => strides[axis]),
    );
  },
  concatenate(axis, ...parts) {
    const shape = [...parts[0].shape];
    shape[axis] = parts.reduce((sum, part) => sum + part.shape[axis], 0);
    if (
      parts.some((part) =>
        part.shape.some((/** @type {number} */ n, /** @type {number} */ at) => at !== axis && n !== shape[at]),
      )
    )
      throw new Error("arrays of different shapes");
    const result = empty(commonKind(parts), shape);
    for (let o = 0, next = 0, outer = sizeOf(shape.slice(0, axis)); o < outer; o++) {
      for (const { data } of parts) {
        const run = data.length / outer;
        for (let i = 0; i < run; i++) result.data[next++] = data[o * run + i];
      }
    }
    return result;
  },
  searchsorted: (side, sorted, x) => map("i", (a) => rank(sorted.data, a, side === "right"), [x]),
  interp: (x, { data: xs }, { data: ys }) =>
    map(
      "f",
      (a) => {
        const k = Math.max(rank(xs, a, true) - 1, 0);
        if (a !== a && xs.length > 1) return a;
        if (a <= xs[k] || k === xs.length - 1) return ys[k];
        const slope = (ys[k + 1] - ys[k]) / (xs[k + 1] - xs[k]);
        // From either end, as numpy does, so that an infinite end does not give NaN.
        const guesses = [slope * (a - xs[k]) + ys[k], slope * (a - xs[k + 1]) + ys[k + 1]];
        return guesses.find((y) => y === y) ?? (ys[k] === ys[k + 1] ? ys[k] : NaN);
      },
      [x],
    ),
  bincount(bins, weights, size) {
    const result = empty("f", [item(size)]);
    for (let i = 0; i < bins.data.length; i++)
      result.data[wrapped(bins.data[i] < 0 ? NaN : bins.data[i], item(size))] += weights.data[i];
    return result;
  },
  matmul(a, b) {
    const [[rows, inner], [, columns]] = [a.shape, b.shape];
    if (inner !== b.shape[0]) throw new Error("arrays of different shapes");
    const result = empty(commonKind([a, b]), [rows, columns]);
    for (let row = 0; row < rows; row++) {
      for (let k = 0; k < inner; k++) {
        const factor = a.data[row * inner + k];
        for (let column = 0; column < columns; column++)
          result.data[row * columns + column] += factor * b.data[k * columns + column];
      }
    }
    return checked(result);
  },
};
