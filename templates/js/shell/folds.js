/** What the reader has unfolded, such as the answer to a guess, stays so for the visit, and everything opens for print. */

import { all } from "../dom.js";
import { recall, remember } from "../session.js";

export function startFolds() {
  const folds = /** @type {HTMLDetailsElement[]} */ (all(".chapter details:not(.view *)"));
  const written = folds.map((fold) => fold.open);
  // With its title, so that after an edit no other block is taken for it.
  const names = folds.map((fold, index) => `${index} ${fold.firstElementChild?.textContent}`);
  const switched = recall("folds") ?? [];
  folds.forEach((fold, index) => switched.includes(names[index]) && (fold.open = !written[index]));
  addEventListener("pagehide", () =>
    remember(
      "folds",
      names.filter((_, index) => folds[index].open !== written[index]),
    ),
  );

  addEventListener("beforeprint", () => {
    const folded = folds.filter((fold) => !fold.open);
    for (const fold of folded) fold.open = true;
    addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
  });
}
