/** Live values inside formulas. The build writes their starting text by the same rule. */

import { setText } from "./dom.js";

const SCIENTIFIC = /(?<![\w.])([\d.]+)e([-+])0*(\d+)\b/gi;

/**
 * Show 3.657e-05 as 3.657 × 10⁻⁵.
 * @param {Element} element
 * @param {string} text
 */
export function showInMaths(element, text) {
  const typeset = text.replace(SCIENTIFIC, (_, mantissa, sign, /** @type {string} */ power) => {
    const raised = power.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
    return `${mantissa}\u2009×\u200910${sign === "-" ? "⁻" : ""}${raised}`;
  });
  // Under a power of its own, 10⁻⁵ squared would read as 10⁻⁵².
  const bracketed = typeset !== text && element.hasAttribute("data-base");
  setText(element, bracketed ? `(${typeset})` : typeset);
}
