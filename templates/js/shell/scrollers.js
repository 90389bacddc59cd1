/** A formula, table or listing that is too wide scrolls by itself, so the keyboard must be able to reach it. */

import { all } from "../dom.js";

const SCROLLERS = `.chapter :is(.equation, pre, .table-scroll, math:not([display])),
  .chapter > table, .table-figure .view`;

export function startScrollers() {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const overflows = target.scrollWidth > target.clientWidth + 1 || target.scrollHeight > target.clientHeight + 1;
      if (overflows && getComputedStyle(target).overflowX === "auto") target.setAttribute("tabindex", "0");
      else target.removeAttribute("tabindex");
    }
  });
  for (const element of all(SCROLLERS)) observer.observe(element);
}
