/**
 * Points that are dragged on charts, and grids of numbers or of cells to paint. Only pages that have one load this script.
 *
 * A chart draws its handles as one of its layers. What lies over them here only takes the pointer and the keys.
 */

import { all, data } from "./dom.js";
import { HandleLayer } from "./handles/layer.js";
import { numberGrid, pointList } from "./handles/numbers.js";
import { paintGrid } from "./handles/paint.js";

/** @param {import("./page.js").Page} page */
export function startHandles(page) {
  for (const element of all(".control:is(.point, .points, .matrix)")) {
    const start = element.matches(".points") ? pointList : element.querySelector(".paint") ? paintGrid : numberGrid;
    start(page, element, data(element, "control"));
  }
  for (const chart of all(".view[data-handles] > .chart")) {
    /** @type {HandleLayer | undefined} */
    let layer;
    const names = data(/** @type {Element} */ (chart.parentElement), "handles").split(" ");
    for (const type of ["drawn", "rescaled"])
      chart.addEventListener(type, () => (layer ??= new HandleLayer(page, chart, names)).place());
  }
}
