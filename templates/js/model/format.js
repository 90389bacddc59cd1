// Python's format(), digit for digit. JavaScript's own rounds a tie such as 0.125 the other way.

/** @typedef {{fill?: string, align?: string, sign?: string, z?: string, alternate?: string, zero?: string, width?: number,
 *   group?: string, precision?: number, type?: string}} Spec a format spec, taken apart at build time */

const bits = new DataView(new ArrayBuffer(8));

/** The digits of x * 10^decimals, rounded exactly, with ties to even. @type {(x: number, decimals: number) => string} */
function scaledDigits(x, decimals) {
  bits.setFloat64(0, x);
  const exponent = bits.getUint16(0) >> 4;
  const mantissa = (bits.getBigUint64(0) & (2n ** 52n - 1n)) + (exponent ? 2n ** 52n : 0n);
  const twos = BigInt((exponent || 1) - 1075);
  const tens = 10n ** BigInt(Math.abs(decimals));
  const above = (twos > 0 ? mantissa << twos : mantissa) * (decimals > 0 ? tens : 1n);
  const below = (twos < 0 ? 1n << -twos : 1n) * (decimals < 0 ? tens : 1n);
  const [whole, twiceRest] = [above / below, (above % below) * 2n];
  return String(twiceRest > below || (twiceRest === below && whole % 2n) ? whole + 1n : whole);
}

/** Python's round(x, decimals). @type {(x: number, decimals: number) => number} */
export function roundDecimal(x, decimals) {
  if (!Number.isFinite(x) || x === 0 || decimals > 400) return x;
  return Math.sign(x) * Number(`${scaledDigits(Math.abs(x), Math.max(decimals, -400))}e${-decimals}`);
}

/** @type {(digits: string, decimals: number) => string} */
function withPoint(digits, decimals) {
  if (decimals <= 0) return digits + "0".repeat(-decimals);
  const padded = digits.padStart(decimals + 1, "0");
  return `${padded.slice(0, -decimals)}.${padded.slice(-decimals)}`;
}

/** The first `count` digits, or the fewest that identify x, and the power of ten of the first.
 * @type {(x: number, count?: number) => [string, number]} */
function significant(x, count) {
  const [shortest, power] = x.toExponential().split("e");
  if (count === undefined) return [shortest.replace(".", ""), +power];
  if (x === 0) return ["0".repeat(count), 0];
  // 1e23 is really a little less, and 9.99 rounds up to a new digit, so the power may be off by one.
  for (let exponent = +power - 1; ; exponent++) {
    const digits = scaledDigits(x, count - 1 - exponent);
    if (digits.length === count) return [digits, exponent];
  }
}

/** @type {(digits: string, exponent: number) => string} */
const scientific = (digits, exponent) =>
  `${withPoint(digits, digits.length - 1)}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;

/** @type {(x: number, type: string, spec: Spec) => string} */
function unsigned(x, type, { precision, alternate }) {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? "nan" : "inf";
  if (type === "f" || type === "%") return withPoint(scaledDigits(x, precision ?? 6), precision ?? 6);
  if (type === "e") return scientific(...significant(x, (precision ?? 6) + 1));
  const count = precision === undefined ? (type ? 6 : undefined) : precision || 1;
  const [all, exponent] = significant(x, count);
  const digits = alternate ? all : all.replace(/(?<=.)0+$/, "");
  if (exponent < -4 || exponent >= (type ? (count ?? 0) : (count ?? 17) - 1)) return scientific(digits, exponent);
  const plain = withPoint(digits, digits.length - 1 - exponent);
  return type || plain.includes(".") ? plain : `${plain}.0`;
}

/** @type {(text: string, spec: Spec, align: string, sign?: string) => string} */
function padded(text, spec, align, sign = "") {
  const gap = Math.max(0, (spec.width ?? 0) - [...text].length - sign.length);
  const fill = spec.fill ?? (spec.zero ? "0" : " ");
  if (align === "=") return sign + fill.repeat(gap) + text;
  const left = align === ">" ? gap : align === "^" ? gap >> 1 : 0;
  return fill.repeat(left) + sign + text + fill.repeat(gap - left);
}

/** `show` is for a value in the text, where a bare float has six digits and NaN reads "undefined".
 * @type {(style: "show" | "python", spec: Spec, kind: string, item: any) => string} */
export function format(style, spec, kind, item) {
  if (kind === "s") return padded([...item].slice(0, spec.precision).join(""), spec, spec.align ?? "<");
  const isBare = Object.keys(spec).length === 0;
  if (kind === "b" && isBare) return item ? "True" : "False";
  if (style === "show" && !Number.isFinite(item)) return Number.isNaN(item) ? "undefined" : item > 0 ? "∞" : "-∞";
  const given = spec.type ?? (kind !== "f" ? "d" : style === "show" && isBare ? "g" : "");
  const type = given.toLowerCase();
  const radix = { b: 2, o: 8, d: 10, x: 16 }[type];
  let text = radix ? Math.abs(item).toString(radix) : unsigned(Math.abs(item) * (type === "%" ? 100 : 1), type, spec);
  const isNegative = (item < 0 || Object.is(item, -0)) && !(spec.z && Number(text) === 0);
  const sign = isNegative ? "-" : (spec.sign ?? "").replace("-", "");
  if (spec.alternate && type !== "d") text = text.replace(/^\d+(?![\d.])/, "$&.");
  if (type === "%") text += "%";
  if (given !== type) text = text.toUpperCase();
  const align = spec.align ?? (spec.zero ? "=" : ">");
  const [, whole, rest] = /** @type {string[]} */ (text.match(/^(\d*)(.*)$/));
  if (spec.group && whole) {
    // Leading zeros are grouped like any other digits.
    const width = align === "=" && (spec.fill ?? spec.zero) === "0" ? (spec.width ?? 0) - sign.length : 0;
    let digits = whole;
    do text = digits.replace(/\B(?=(\d{3})+$)/g, spec.group) + rest;
    while (text.length < width && (digits = `0${digits}`));
  }
  return padded(text, spec, align, sign);
}
