/** Writes a column's numbers with no more digits than the page has of them. */

import { rowsOf } from "./rows.js";

/**
 * @typedef {import("../page.js").Model} Model
 * @typedef {{digits: number, unit?: number}} Accuracy significant digits, or for a coarse column the power of ten of its last
 */

const COARSE_LEVELS = 4096;

/** @type {Accuracy} */
export const EXACT = { digits: 13 };

/** @param {Model} model @param {number | undefined} slot @returns {Accuracy} */
export function accuracyOf(model, slot) {
  const precision = slot === undefined ? "exact" : model.precision(slot);
  if (precision === "single") return { digits: 6 };
  if (slot === undefined || precision !== "coarse") return EXACT;
  const values = rowsOf(model, { value: slot })
    .map((row) => Number(row.value))
    .filter(Number.isFinite);
  const range = values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity);
  return range > 0 ? { digits: 6, unit: Math.ceil(Math.log10(range / COARSE_LEVELS)) } : { digits: 6 };
}

/** @param {number} value @param {Accuracy} accuracy */
function rounded(value, { digits, unit }) {
  if (unit !== undefined) return Number(`${Math.round(value / 10 ** unit)}e${unit}`);
  return digits > 6 && Number.isInteger(value) ? value : Number(value.toPrecision(digits));
}

/** For a file. An exponent stands in for zeros that would claim to be digits. @param {number} value @param {Accuracy} accuracy */
export function written(value, accuracy) {
  if (!Number.isFinite(value)) return String(value);
  const number = rounded(value, accuracy);
  return number && (accuracy.unit ?? 0) > 0 ? number.toExponential() : String(number);
}

/** For a reader. @param {number} value @param {Accuracy} accuracy */
export function shown(value, accuracy) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "undefined" : value > 0 ? "∞" : "-∞";
  const whole = accuracy.digits > 6 && Number.isInteger(value);
  const number = rounded(value, whole ? accuracy : { ...accuracy, digits: Math.min(accuracy.digits - 1, 6) });
  return `${accuracy.unit === undefined ? "" : "≈ "}${number}`;
}
