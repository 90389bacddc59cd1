/** What a reader means by the text typed beside a slider. */

const GROUPED = /[1-9]\d{0,2}(,\d{3})+(?!\d)/;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/;

/**
 * @param {import("./page.js").Control} control
 * @param {string} typed
 * @returns {import("./page.js").Position | undefined} undefined if it is no value of this slider's kind
 */
export function typedPosition(control, typed) {
  const bare = typed
    .replace(/[\s_%]/g, "")
    .replace("−", "-")
    .toLowerCase();
  const digits = GROUPED.test(bare) ? bare.replaceAll(",", "") : bare.replace(",", ".");
  if (!NUMBER.test(digits)) return control.nearest(typed.trim());
  // Beside "6.0%", a typed 7 means 7%.
  const percent = (typed + control.textAt(control.start)).includes("%");
  return control.nearest(Number(digits) / (percent ? 100 : 1));
}
