// The model's one kind of value: a numpy-like array, with a shape of [] for a scalar.

/** @typedef {"b" | "i" | "f" | "s" | "o"} Kind boolean, integer, float, string or None */
/** @typedef {{kind: Kind, shape: number[], data: any}} Value data is a Float64Array, or an array of strings */

/** @param {number[]} shape */
export const sizeOf = (shape) => shape.reduce((product, length) => product * length, 1);

/** @type {(kind: Kind, shape: number[]) => Value} */
export const empty = (kind, shape) => ({
  kind,
  shape,
  data: kind === "s" ? new Array(sizeOf(shape)) : new Float64Array(sizeOf(shape)),
});

/** @type {(kind: Kind, item: number | string | boolean) => Value} */
export function scalar(kind, item) {
  const value = empty(kind, []);
  value.data[0] = item;
  return value;
}

/** @type {(kind: Kind, items: ArrayLike<number>) => Value} */
export const vector = (kind, items) => ({ kind, shape: [items.length], data: Float64Array.from(items) });

/** The kind that holds all of the values: booleans, then integers, then floats. @param {Value[]} values */
export const commonKind = (values) =>
  /** @type {Kind} */ ([..."sfi"].find((kind) => values.some((value) => value.kind === kind)) ?? "b");

/** @param {Value[]} values */
export function commonShape(values) {
  /** @type {number[]} */
  const shape = [];
  for (const value of values) {
    while (shape.length < value.shape.length) shape.unshift(1);
    value.shape.forEach((length, axis) => {
      const at = axis + shape.length - value.shape.length;
      if (shape[at] === 1) shape[at] = length;
      else if (length !== 1 && length !== shape[at]) throw new Error("arrays of different shapes");
    });
  }
  return shape;
}

/** @param {number[]} shape */
export const stridesOf = (shape) => shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));

/** A new array whose index along each axis moves through `value` by that axis's stride.
 * @type {(value: Value, shape: number[], strides: number[]) => Value} */
export function restride(value, shape, strides) {
  const result = empty(value.kind, shape);
  const [from, to] = [value.data, result.data];
  let next = 0;
  /** @type {(axis: number, offset: number) => void} */
  const fill = (axis, offset) => {
    const [length, stride] = [shape[axis] ?? 1, strides[axis] ?? 0];
    if (axis >= shape.length - 1) for (let i = 0; i < length; i++) to[next++] = from[offset + i * stride];
    else for (let i = 0; i < length; i++) fill(axis + 1, offset + i * stride);
  };
  fill(0, 0);
  return result;
}

/** @type {(value: Value, shape: number[]) => Value} */
export function broadcast(value, shape) {
  if (shape.some((length) => length < 0) || String(commonShape([value, { ...value, shape }])) !== String(shape))
    throw new Error("arrays of different shapes");
  if (value.data.length === sizeOf(shape)) return { ...value, shape };
  const padded = [...Array(shape.length - value.shape.length).fill(1), ...value.shape];
  const strides = stridesOf(padded).map((stride, axis) => (padded[axis] === 1 ? 0 : stride));
  return restride(value, shape, strides);
}

/** Integers are held as doubles, so one that is too large must fail rather than lose digits. @param {number} x */
export function whole(x) {
  if (!(Math.abs(x) <= Number.MAX_SAFE_INTEGER)) throw new Error("a whole number is out of range");
  return x + 0; // an integer has no negative zero
}

/** @param {Value} value */
export function checked(value) {
  const { kind, data } = value;
  if (kind === "b") for (let i = 0; i < data.length; i++) data[i] = data[i] === 0 ? 0 : 1;
  if (kind === "i") for (let i = 0; i < data.length; i++) data[i] = whole(data[i]);
  return value;
}

/** A position as Python takes it, where -1 is the last. @type {(position: number, length: number) => number} */
export function wrapped(position, length) {
  if (!(position >= -length && position < length)) throw new Error("an index is out of range");
  return (position < 0 ? position + length : position) | 0;
}

/** The first position and the number of positions in a slice.
 * @type {(size: number, from: number, to: number, step: number) => number[]} */
export function sliceOf(size, from, to, step) {
  const [least, most] = step > 0 ? [0, size] : [-1, size - 1];
  const [start, stop] = [from, to].map((end) => Math.min(Math.max(end < 0 ? end + size : end, least), most));
  return [start, whole(Math.max(Math.ceil((stop - start) / step), 0))];
}

const LONG = 4096; // elements

/** @type {(apply: Function, to: any, a: any, b: any, c: any, maskA: number, maskB: number, maskC: number) => void} */
function applyToEach(apply, to, a, b, c, maskA, maskB, maskC) {
  for (let i = 0; i < to.length; i++) to[i] = apply(a[i & maskA], b[i & maskB], c[i & maskC]);
}

/** A copy of that loop for each function of long arrays, into which the browser can then inline it.
 * @type {Map<string, typeof applyToEach>} */
const loops = new Map();

/** @param {Function} apply */
function loopFor(apply) {
  const key = String(apply);
  if (!loops.has(key)) loops.set(key, new Function(`return ${applyToEach} // ${loops.size}`)());
  return /** @type {typeof applyToEach} */ (loops.get(key));
}

/** Apply a function of up to three elements, with broadcasting.
 * @type {(kind: Kind, apply: (a: any, b: any, c: any) => any, inputs: Value[]) => Value} */
export function map(kind, apply, inputs) {
  const result = empty(kind, commonShape(inputs));
  const to = result.data;
  const [a, b = a, c = a] = inputs.map(
    (input) =>
      (input.data.length === 1 || input.data.length === to.length ? input : broadcast(input, result.shape)).data,
  );
  // A mask of zero keeps a scalar at its only element.
  const [maskA, maskB, maskC] = [a, b, c].map((data) => (data.length === 1 ? 0 : -1));
  (to.length < LONG ? applyToEach : loopFor(apply))(apply, to, a, b, c, maskA, maskB, maskC);
  return checked(result);
}

/** Turn each line of elements along an axis into a line of `length` results, or into one result if that is null.
 * @type {(kind: Kind, value: Value, axis: number, length: number | null, apply: (line: any) => any) => Value} */
export function alongAxis(kind, value, axis, length, apply) {
  const { shape, data } = value;
  const [before, count, after] = [shape.slice(0, axis), shape[axis], shape.slice(axis + 1)];
  const [outer, inner] = [sizeOf(before), sizeOf(after)];
  const result = empty(kind, length === null ? [...before, ...after] : [...before, length, ...after]);
  const line = empty(value.kind, [count]).data;
  for (let o = 0; o < outer; o++) {
    for (let i = 0; i < inner; i++) {
      for (let k = 0; k < count; k++) line[k] = data[(o * count + k) * inner + i];
      const found = apply(line);
      if (length === null) result.data[o * inner + i] = found;
      else for (let k = 0; k < length; k++) result.data[(o * length + k) * inner + i] = found[k];
    }
  }
  return checked(result);
}
