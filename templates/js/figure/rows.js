/** Hands the model's columns to Vega as rows, touching only those that changed. */

/**
 * @typedef {import("../page.js").Model} Model
 * @typedef {import("./index.js").Slots} Slots
 * @typedef {Record<string, unknown>} Row
 */

/** Whether a field is the author's, and not one that the build or Vega-Lite adds. @param {string} name */
export function isAuthors(name) {
  return !/^_(row|blank|draw|lot|rank_\w+|.+_sort_index|centre\d+|ci\d+_\w+)$/.test(name);
}

/** @param {Model} model @param {Slots} part @returns {Row[]} */
export function rowsOf(model, part) {
  const names = Object.keys(part);
  const columns = model.columns(Object.values(part));
  return Array.from({ length: columns[0].length }, (_, index) => {
    /** @type {Row} */
    const row = {};
    names.forEach((name, column) => (row[name] = columns[column][index]));
    return row;
  });
}

export class Dataset {
  /** What each part's slots held when its rows were last written. @type {unknown[][]} */
  #read = [];
  /** @type {Row[][]} */
  #rows = [];
  #source;

  /** @param {{parts: Slots[], in_place: boolean}} source */
  constructor(source) {
    this.#source = source;
  }

  /** Record in a Vega changeset what has changed since the last call. @param {Model} model @param {any} changes */
  collect(model, changes) {
    const { parts, in_place: inPlace } = this.#source;
    const read = parts.map((part) => Object.values(part).map((slot) => model.read(slot)));
    const moved = read.map((values, part) => values.some((value, at) => !Object.is(value, this.#read[part]?.[at])));
    this.#read = read;
    if (!moved.includes(true)) return false;
    const columns = parts.map((part, index) => (moved[index] ? model.columns(Object.values(part)) : undefined));
    if (inPlace && columns.every((part, index) => !part || part[0].length === this.#rows[index]?.length)) {
      columns.forEach((part, index) => part && modify(this.#rows[index], Object.keys(parts[index]), part, changes));
    } else {
      this.#rows = parts.map((part) => rowsOf(model, part));
      const rows = this.#rows.flat();
      // The build's rule for poles looks up a row's neighbours by this index.
      rows.forEach((row, index) => (row._row = index));
      changes.remove(() => true).insert(rows);
    }
    return true;
  }
}

/** @param {Row[]} rows @param {string[]} names @param {ArrayLike<unknown>[]} columns @param {any} changes */
function modify(rows, names, columns, changes) {
  names.forEach((name, column) => {
    const values = columns[column];
    for (let index = 0; index < rows.length; index++) {
      if (!Object.is(rows[index][name], values[index])) changes.modify(rows[index], name, values[index]);
    }
  });
}
