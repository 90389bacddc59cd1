/** A dataset's columns. Each stays the same array until its values change. */

/** @typedef {{length: number, column: (name: string) => ArrayLike<unknown>}} Columns */

/** @type {WeakMap<object, Map<string, unknown[]>>} */
const columnsByRows = new WeakMap();

/** @param {any[]} rows @returns {Columns} */
export function columnsOfRows(rows) {
  const made = columnsByRows.get(rows) ?? new Map();
  columnsByRows.set(rows, made);
  /** @param {string} name */
  const cells = (name) => rows.map((row) => (row === Object(row) ? row : { data: row })[name]);
  return { length: rows.length, column: (name) => made.get(name) ?? made.set(name, cells(name)).get(name) };
}

/** The parts of a live dataset, one after another. @implements {Columns} */
export class LiveColumns {
  length = 0;
  /** @type {number[][]} */
  #shapes = [];
  /** @type {Map<string, {from: unknown[], cells: ArrayLike<unknown>}>} */
  #made = new Map();
  #model;
  #parts;

  /** @param {import("../../page.js").Model} model @param {import("../index.js").Slots[]} parts */
  constructor(model, parts) {
    this.#model = model;
    this.#parts = parts;
  }

  refresh() {
    const shapes = this.#parts.map((part) => this.#model.shapeOf(Object.values(part)));
    if (shapes.join(";") !== this.#shapes.join(";")) this.#made.clear();
    this.#shapes = shapes;
    this.length = shapes.reduce((sum, shape) => sum + sizeOf(shape), 0);
  }

  /** @param {string} name */
  column(name) {
    const slots = this.#parts.map((part) => (Object.hasOwn(part, name) ? part[name] : undefined));
    const from = slots.map((slot) => slot !== undefined && this.#model.read(slot));
    const made = this.#made.get(name);
    if (made?.from.every((value, at) => Object.is(value, from[at]))) return made.cells;
    const runs = slots.map((slot, at) =>
      slot === undefined ? Array(sizeOf(this.#shapes[at])).fill(undefined) : this.#model.column(slot, this.#shapes[at]),
    );
    const cells = runs.length === 1 ? runs[0] : joined(runs, this.length);
    this.#made.set(name, { from, cells });
    return cells;
  }
}

/** @param {number[]} shape */
const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** @param {any[]} runs @param {number} length */
function joined(runs, length) {
  if (runs.some(Array.isArray)) return runs.flatMap((run) => [...run]);
  const cells = new Float64Array(length);
  runs.reduce((at, run) => (cells.set(run, at), at + run.length), 0);
  return cells;
}
