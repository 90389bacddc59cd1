/** A table whose cells, and number of rows, follow the controls. */

import { all, data, make, one, setText } from "../dom.js";

/** @param {import("../page.js").Page} page @param {HTMLElement} table */
export function liveTable(page, table) {
  const headings = all("[data-cells]", table);
  const slots = headings.map((heading) => Number(data(heading, "cells")));
  const body = /** @type {HTMLTableSectionElement} */ (one("tbody", table));

  /** An empty cell for the column under a heading. @param {HTMLElement} heading */
  function cell({ className, dataset }) {
    return "labelsRows" in dataset ? make("th", { className, scope: "row" }) : make("td", { className });
  }

  /** @returns {ArrayLike<unknown>[]} */
  function read() {
    try {
      return page.model.columns(slots);
    } catch (error) {
      return Array(slots.length).fill([page.inPlaceOf(error)]);
    }
  }

  page.follow(slots, () => {
    if (table.closest("[data-shown][hidden]")) return;
    const columns = read();
    const rows = [...body.rows];
    for (const spare of rows.slice(columns[0].length)) spare.remove();
    for (let index = 0; index < columns[0].length; index++) {
      const row = rows[index] ?? body.appendChild(make("tr", {}, ...headings.map(cell)));
      columns.forEach((column, place) => setText(row.cells[place], String(column[index])));
    }
  });
}
