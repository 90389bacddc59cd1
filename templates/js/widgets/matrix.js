/** A live matrix in a formula. */

import { data } from "../dom.js";

/** Make an element's children number `count`. @param {Element} parent @param {string} tag @param {number} count */
function children(parent, tag, count) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(document.createElementNS(parent.namespaceURI, tag));
  return [...parent.children];
}

/** @param {import("../page.js").Page} page @param {Element} table */
export function liveMatrix(page, table) {
  const slot = Number(data(table, "matrix"));

  /** @returns {string[][]} */
  function read() {
    try {
      return page.model.nested(slot);
    } catch (error) {
      return [[page.inPlaceOf(error)]];
    }
  }

  page.follow([slot], () => {
    const rows = read();
    children(table, "mtr", rows.length).forEach((row, down) =>
      children(row, "mtd", rows[down].length).forEach((cell, across) =>
        page.showInMaths(children(cell, "mn", 1)[0], rows[down][across]),
      ),
    );
  });
}
