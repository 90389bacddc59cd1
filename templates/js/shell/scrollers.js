/** A formula, table or listing that is too wide scrolls by itself, so the keyboard must be able to reach it. */

import { all } from "../dom.js";

const SCROLLERS = `.chapter :is(.equation, pre, .table-scroll, math:not([display])),
  .chapter > table, .table-figure .view`;

const SMALLEST_TYPE = 10; // pixels

export function startScrollers() {
  fitTables();
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const { overflowX, overflowY } = getComputedStyle(target);
      const across = overflowX === "auto" && target.scrollWidth > target.clientWidth + 1;
      const down = overflowY === "auto" && target.scrollHeight > target.clientHeight + 1;
      if (across || down) target.setAttribute("tabindex", "0");
      else target.removeAttribute("tabindex");
    }
  });
  for (const element of all(SCROLLERS)) observer.observe(element);
}

/** A table with live values first takes smaller type, since one that outgrew it would be cut off unnoticed. */
function fitTables() {
  const tables = all(".chapter :is(.live-table, table:has(.live))");

  function fit() {
    for (const table of tables) {
      const share = /** @type {Element} */ (table.parentElement).clientWidth / table.offsetWidth;
      if (!(share < 0.997)) continue;
      table.style.fontSize = `${Math.max(SMALLEST_TYPE, parseFloat(getComputedStyle(table).fontSize) * share - 0.1)}px`;
    }
  }

  // An observer may not resize what it observes.
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  for (const table of tables) observer.observe(table);
  addEventListener("resize", () => tables.forEach((table) => table.style.removeProperty("font-size")));
}
