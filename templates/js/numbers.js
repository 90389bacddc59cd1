/** Numbers as readers type them. */

const GROUPED = /[1-9]\d{0,2}(,\d{3})+(?!\d)/;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/;
const MIXED = /\d\s+\d+\s*\//; // 1 1/2, which without its space would be read as 11/2

/** @param {string} text */
export function bare(text) {
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[\s_'’\p{Sc}]/gu, "")
    .replaceAll("−", "-")
    .toLowerCase()
    .replace(/[×x*·]10(?:\^|\*\*)[({]?([-+]?\d+)[)}]?/g, "e$1");
}

/** NaN if it is no number. It may be a fraction, and have the unit that `example` has. @param {string} typed @param {string} example */
export function typedNumber(typed, example) {
  const unit = bare(example).match(/\d(\D+)$/)?.[1] ?? "";
  const text = bare(typed).replace("%", "");
  const [above, below, ...rest] = (unit && text.endsWith(unit) ? text.slice(0, -unit.length) : text)
    .split("/")
    .map((part) => (GROUPED.test(part) ? part.replaceAll(",", "") : part.replace(",", ".")))
    .map((digits) => (NUMBER.test(digits) ? Number(digits) : NaN));
  if (rest.length || MIXED.test(typed)) return NaN;
  // Beside "6.0%", a typed 7 means 7%, and 1/8 means 12.5%.
  const percent = bare(typed).includes("%") || (example.includes("%") && below === undefined);
  const number = above / (below ?? 1) / (percent ? 100 : 1);
  return Number.isFinite(number) ? number : NaN;
}
