/** Paper cannot be clicked, so what is folded away opens for printing. */

import { all } from "../dom.js";

export function startPrint() {
  addEventListener("beforeprint", () => {
    const folded = all(".chapter details:not([open], .view *)");
    const open = (/** @type {boolean} */ force) => folded.forEach((each) => each.toggleAttribute("open", force));
    open(true);
    addEventListener("afterprint", () => open(false), { once: true });
  });
}
