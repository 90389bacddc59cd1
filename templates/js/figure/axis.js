/** Continuous scales, as far as both the pointer and the marks need them. */

/**
 * @typedef {{type: string, exponent?: number, constant?: number}} Kind
 * @typedef {(value: number) => number} Curve
 */

/** The function under which a scale is linear, and its inverse. @param {Kind} kind @param {number} start of its domain @returns {[Curve, Curve]} */
export function curves({ type, exponent = type === "sqrt" ? 0.5 : 1, constant = 1 }, start) {
  const { abs, sign } = Math;
  const side = start < 0 ? -1 : 1;
  if (type === "log") return [(x) => side * Math.log(side * x), (x) => side * Math.exp(side * x)];
  if (type === "symlog")
    return [(x) => sign(x) * Math.log1p(abs(x / constant)), (x) => sign(x) * Math.expm1(abs(x)) * constant];
  if (exponent === 1) return [(x) => x, (x) => x];
  return [(x) => sign(x) * abs(x) ** exponent, (x) => sign(x) * abs(x) ** (1 / exponent)];
}

/** @param {Kind} kind @param {number[]} domain @param {number[]} range */
export function axis(kind, domain, [from, to]) {
  const [there, back] = curves(kind, domain[0]);
  const [start, span] = [there(domain[0]), there(domain[1]) - there(domain[0])];
  return {
    domain,
    /** @type {Curve} */
    pixel(value) {
      const share = span === 0 ? 0.5 : (there(value) - start) / span;
      return from * (1 - share) + to * share;
    },
    /** @type {Curve} */
    value: (pixel) => back(start + (span * (pixel - from)) / (to - from)),
  };
}
