/** A grid of booleans. A stroke turns every cell that it crosses to the opposite of the one that it began on. */

import { all, clamp, one } from "../dom.js";
import { onDrag } from "../widgets/pointer.js";
import { numbersOf } from "./values.js";

/** @param {import("../page.js").Page} page @param {HTMLElement} element @param {string} name */
export function paintGrid(page, element, name) {
  const grid = one(".paint", element);
  const cells = all("button", grid);
  const columns = Number(grid.style.getPropertyValue("--columns"));
  const rows = cells.length / columns;
  let stop = cells[0];

  cells.forEach((cell, index) => {
    cell.tabIndex = index ? -1 : 0;
    cell.onfocus = () => {
      stop.tabIndex = -1;
      (stop = cell).tabIndex = 0;
    };
  });
  page.watch(name, (/** @type {number[]} */ now) =>
    cells.forEach((cell, index) => {
      if (cell.ariaPressed !== String(Boolean(now[index]))) cell.ariaPressed = String(Boolean(now[index]));
    }),
  );

  onDrag(page, grid, (press) => {
    const box = grid.getBoundingClientRect();
    /** @param {number} x @param {number} y */
    const cellAt = (x, y) =>
      clamp(Math.floor(((y - box.top) / box.height) * rows), 0, rows - 1) * columns +
      clamp(Math.floor(((x - box.left) / box.width) * columns), 0, columns - 1);
    let [x, y] = [press.clientX, press.clientY];
    const ink = 1 - numbersOf(page, name)[cellAt(x, y)];
    return ({ clientX, clientY }) => {
      const painted = [...numbersOf(page, name)];
      // A quick stroke skips cells, so the line between two events is painted.
      const steps = Math.ceil(Math.hypot(clientX - x, clientY - y) / 2) || 1;
      for (let step = 1; step <= steps; step++)
        painted[cellAt(x + ((clientX - x) * step) / steps, y + ((clientY - y) * step) / steps)] = ink;
      [x, y] = [clientX, clientY];
      page.move({ [name]: painted }, { dragging: true });
    };
  });

  // The pointer is captured by the grid, so a click on a cell comes from the keyboard or a screen reader.
  grid.addEventListener("click", ({ target, detail }) => {
    const [index, now] = [cells.indexOf(/** @type {HTMLElement} */ (target)), numbersOf(page, name)];
    if (index >= 0 && !detail) page.move({ [name]: now.with(index, 1 - now[index]) });
  });
  grid.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (!by || event.altKey || event.metaKey) return;
    event.preventDefault();
    const index = cells.indexOf(stop);
    const row = clamp(Math.floor(index / columns) + by[0], 0, rows - 1);
    cells[row * columns + clamp((index % columns) + by[1], 0, columns - 1)].focus();
  });
  one(".clear", element).onclick = () => page.move({ [name]: cells.map(() => 0) });
}
