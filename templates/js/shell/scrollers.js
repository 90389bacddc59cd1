/** A formula, table or listing that is too wide scrolls by itself, so the keyboard must be able to reach it. */

import { all } from "../dom.js";

const SCROLLERS = `.chapter :is(.equation, pre, .table-scroll, math:not([display]):has(> :nth-child(9))),
  .chapter > table, .table-figure .view`;

export function startScrollers() {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth + 1 || target.scrollHeight > target.clientHeight + 1) {
        target.setAttribute("tabindex", "0");
      } else target.removeAttribute("tabindex");
    }
  });
  for (const element of all(SCROLLERS)) observer.observe(element);
}
