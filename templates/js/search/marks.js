/** Marks the words that were searched for, on the page that a result leads to. */

import { all, make, one } from "../dom.js";
import { markedPieces } from "./find.js";

// Text that a script rewrites, or in which HTML cannot stand.
const UNMARKED = "script, style, svg, math, select, button, output, textarea, .live, .view, .guess details, .stepper";

/** @param {string[]} terms */
export function markPage(terms) {
  const chapter = one(".chapter");
  for (const mark of all("mark.found", chapter)) mark.replaceWith(...mark.childNodes);
  chapter.normalize();

  const walker = document.createTreeWalker(chapter, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  for (const node of nodes.filter(({ parentElement }) => !parentElement?.closest(UNMARKED))) {
    const pieces = markedPieces(node.data, terms);
    if (pieces.length === 1) continue;
    node.replaceWith(
      ...pieces.map((piece, index) => (index % 2 ? make("mark", { className: "found" }, piece) : piece)),
    );
  }

  const section = document.querySelector(":target") ?? chapter;
  const first = all("mark.found").find(
    (mark) => section.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  if (first) reveal(first);
}

/** @param {HTMLElement} mark */
function reveal(mark) {
  for (const fold of all("details")) if (fold.contains(mark)) fold.setAttribute("open", "");
  mark.dispatchEvent(new Event("reveal", { bubbles: true }));
  if (mark.getBoundingClientRect().bottom > innerHeight) mark.scrollIntoView({ block: "center" });
}
