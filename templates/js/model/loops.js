// What the code that the build generates for a loop calls. It is part of the model of a page that has loops.
// Inside a loop a scalar is a bare number, None is null, and a list has room for more items than it holds.

/** @typedef {import("./arrays.js").Value} Value */

/** @param {{empty: typeof import("./arrays.js").empty, scalar: typeof import("./arrays.js").scalar}} core */
export function library({ empty, scalar }) {
  const MOST_SPARES = 16;
  const LONGEST_LIST = 2 ** 24; // numbers; a loop that does not end must not use up the reader's memory first

  function endless() {
    throw new Error("a loop does not end", { cause: "endless" });
  }

  /** @param {Value} value */
  const sizeOf = ({ shape }) => shape.reduce((product, length) => product * length, 1);

  /** Make room at the end of a list. @type {(list: Value, kind: Value["kind"], size: number) => void} */
  function grow(list, kind, size) {
    if (!list.shape[0] || "bif".indexOf(kind) > "bif".indexOf(list.kind)) list.kind = kind;
    if (size <= list.data.length && list.shape[0]) return;
    if (size > LONGEST_LIST) endless();
    const { data } = empty(list.kind, [2 * size]);
    for (let i = 0; i < size && i < list.data.length; i++) data[i] = list.data[i];
    list.data = data;
  }

  /** The memory of arrays that nothing reads any more. Allocating a typed array costs more than filling it.
   * @type {Float64Array[]} */
  const spares = [];

  /** An array whose elements are all about to be set. @type {(kind: Value["kind"], shape: number[]) => Value} */
  function allocate(kind, shape) {
    let size = 1;
    for (const length of shape) size *= length;
    for (let i = spares.length - 1; i >= 0 && kind !== "s"; i--) {
      const data = spares[i];
      if (data.length !== size) continue;
      spares[i] = spares[spares.length - 1];
      spares.pop();
      return { kind, shape, data };
    }
    return empty(kind, shape);
  }

  return {
    allocate,
    /** @param {Value | null | undefined} value */
    release(value) {
      if (!value || value.kind === "s") return;
      if (spares.length >= MOST_SPARES) spares.length = 0;
      spares.push(value.data);
    },
    endless,
    /** @param {Value | null} value */
    cost: (value) => 50 + (value?.data.length ?? 0),
    fail() {
      throw new Error("Python would raise an error here");
    },
    /** The length that two axes broadcast to. @type {(a: number, b: number) => number} */
    fit: (a, b) => (a === 1 ? b : b === 1 || a === b ? a : empty("f", [-1]).data.length),
    /** @type {(input: Value | Error) => any} */
    unbox: (input) =>
      input instanceof Error || input.kind === "o" ? null : input.shape.length ? input : input.data[0],
    /** @type {(kind: Value["kind"], item: any) => Value} */
    box(kind, item) {
      if (item === null || item === undefined) return scalar("o", 0);
      if (typeof item !== "object") return scalar(kind, item);
      return item.data.length === sizeOf(item) ? item : { ...item, data: item.data.slice(0, sizeOf(item)) };
    },
    /** @type {(value: Value | null) => Value | null} */
    copy(value) {
      if (!value || value.kind === "s") return value && { ...value, shape: [...value.shape], data: value.data.slice() };
      const { data } = allocate(value.kind, [value.data.length]);
      data.set(value.data);
      return { kind: value.kind, shape: [...value.shape], data };
    },
    /** @type {(list: Value, kind: Value["kind"], item: any) => void} */
    push(list, kind, item) {
      const length = list.shape[0];
      if (length >= list.data.length || kind !== list.kind || !length) grow(list, kind, length + 1);
      list.data[length] = item;
      list.shape[0] = length + 1;
    },
    /** @type {(list: Value, row: Value) => void} */
    pushRow(list, row) {
      const [length, size] = [list.shape[0], sizeOf(row)];
      if (!length) list.shape = [0, ...row.shape];
      if (row.shape.some((count, axis) => count !== list.shape[axis + 1])) throw new Error("rows of different lengths");
      grow(list, row.kind, (length + 1) * size);
      for (let i = 0; i < size; i++) list.data[length * size + i] = row.data[i];
      list.shape[0]++;
    },
  };
}
