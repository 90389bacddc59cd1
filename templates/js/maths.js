/** Live values inside formulas. The build writes their starting text by the same rule. */

import { setText } from "./dom.js";

const SCIENTIFIC = /(?<![\w.])([\d.]+)e([-+])0*(\d+)\b/gi;
const MINUS = /(?<![^\s([])-(?=\d|inf)/g;
// In pixels: beside an equation's number, around a formula, and the smallest type that can be read.
const [GAP, SLACK, SMALLEST] = [16, 12, 8];

/** The block that each formula stands in. @type {Map<MathMLElement, Element>} */
const holders = new Map();
const resizes = new ResizeObserver(fitSoon);
let frame = 0;
document.fonts.addEventListener("loadingdone", fitSoon);

/**
 * Show -3.657e-05 as −3.657 × 10⁻⁵.
 * @param {Element} element
 * @param {string} text
 */
export function showInMaths(element, text) {
  const typeset = text.replace(MINUS, "−").replace(SCIENTIFIC, (_, mantissa, sign, /** @type {string} */ power) => {
    const raised = power.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
    return `${mantissa}\u2009×\u200910${sign === "-" ? "⁻" : ""}${raised}`;
  });
  // Under a power of its own, 10⁻⁵ squared would read as 10⁻⁵², and −2 squared as −4.
  const bracketed = typeset !== text && element.hasAttribute("data-base");
  const shown = bracketed ? `(${typeset})` : typeset;
  const formula = /** @type {MathMLElement} */ (element.closest("math"));
  if (!holders.has(formula)) watch(formula);
  else if (shown.length !== element.textContent?.length) fitSoon();
  setText(element, shown);
}

/** @param {MathMLElement} formula */
function watch(formula) {
  const holder = formula.closest(".formula-parts, .equation, p, li, figcaption, .table-scroll, div") ?? document.body;
  holders.set(formula, holder);
  resizes.observe(holder);
}

function fitSoon() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(fit);
}

/** Shrink each formula that is wider than its column, since scrolling it would hide part of a value. */
function fit() {
  for (const formula of holders.keys()) formula.style.removeProperty("font-size");
  const sizes = [...holders].map(([formula, holder]) => {
    const number = holder.querySelector(":scope > .equation-number")?.getBoundingClientRect().width ?? 0;
    const room = holder.clientWidth - (number && number + GAP) - SLACK;
    const width = Math.max(formula.scrollWidth, formula.getBoundingClientRect().width);
    const overflows = width > room + SLACK || formula.scrollWidth > formula.clientWidth + 1;
    // Firefox counts a letter's overhang as overflow, even in a formula with room to spare.
    return overflows && room > 0 && width > room ? (parseFloat(getComputedStyle(formula).fontSize) * room) / width : 0;
  });
  for (const [index, formula] of [...holders.keys()].entries()) {
    if (sizes[index]) formula.style.fontSize = `${Math.max(sizes[index], SMALLEST)}px`;
  }
}
