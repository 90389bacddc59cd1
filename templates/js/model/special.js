// The gamma and beta functions behind the densities and their tails.

const STIRLING = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360];
const MOST_TERMS = 100000;
const TINY = 1e-300;

/** @type {(x: number) => number} */
export function gammaln(x) {
  if (!Number.isFinite(x)) return x;
  if (x <= 0)
    return Number.isInteger(x) ? Infinity : Math.log(Math.PI / Math.abs(Math.sin(Math.PI * (x % 1)))) - gammaln(1 - x);
  let product = 1;
  if (Number.isInteger(x) && x < 20) {
    while (x > 2) product *= --x;
    return Math.log(product);
  }
  while (x < 15) product *= x++;
  const series = STIRLING.reduceRight((sum, term) => sum / (x * x) + term, 0) / x;
  return (x - 0.5) * Math.log(x) - x + 0.5 * Math.log(2 * Math.PI) + series - Math.log(product);
}

/** 1 / (first + a1 / (b1 + a2 / (b2 + ...))), by Lentz's method.
 * @type {(first: number, a: (n: number) => number, b: (n: number) => number) => number} */
function continuedFraction(first, a, b) {
  let value = first || TINY;
  for (let n = 1, c = value, d = 0; n < MOST_TERMS; n++) {
    d = 1 / (b(n) + a(n) * d || TINY);
    c = b(n) + a(n) / c || TINY;
    value *= c * d;
    if (!(Math.abs(c * d - 1) > 3e-16)) break;
  }
  return 1 / value;
}

/** The regularised incomplete gamma function: its upper tail, or else its lower.
 * @type {(upper: boolean, a: number, x: number) => number} */
export function gammaTail(upper, a, x) {
  if (!(a >= 0 && x >= 0) || (a === x && (a === 0 || a === Infinity))) return NaN;
  if (x === 0 || a === Infinity) return +upper;
  if (a === 0 || x === Infinity) return +!upper;
  const scale = Math.exp(a * Math.log(x) - x - gammaln(a));
  if (x > a + 1) {
    const tail =
      scale *
      continuedFraction(
        x + 1 - a,
        (n) => n * (a - n),
        (n) => x + 1 - a + 2 * n,
      );
    return upper ? tail : 1 - tail;
  }
  let sum = 1 / a;
  for (let n = 1, term = sum; n < MOST_TERMS && term > sum * 1e-17; n++) sum += term *= x / (a + n);
  return upper ? 1 - scale * sum : scale * sum;
}

/** @type {(a: number, b: number) => number} */
const betaln = (a, b) => gammaln(a) + gammaln(b) - gammaln(a + b);

/** The incomplete beta function at x, over x^a (1 - x)^b. It converges quickly below the mean.
 * @type {(a: number, b: number, x: number) => number} */
function betaFraction(a, b, x) {
  /** @param {number} n */
  const term = (n) => {
    const m = n >> 1;
    return ((n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x) / ((a + n - 1) * (a + n));
  };
  return continuedFraction(1, term, () => 1) / a;
}

/** The regularised incomplete beta function. @type {(a: number, b: number, x: number) => number} */
export function betainc(a, b, x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (a === b && (a === 0 || a === Infinity))) return NaN;
  if (a === 0 || b === Infinity) return +(x > 0);
  if (b === 0 || a === Infinity) return +(x === 1);
  if (x === 0 || x === 1) return Math.abs(x);
  const scale = Math.exp(a * Math.log(x) + b * Math.log1p(-x) - betaln(a, b));
  return x * (a + b + 2) < a + 1 ? scale * betaFraction(a, b, x) : 1 - scale * betaFraction(b, a, 1 - x);
}

/** log(1 + e^t) @param {number} t */
const softplus = (t) => Math.max(t, 0) + Math.log1p(Math.exp(-Math.abs(t)));

/** The x at which betainc is q. Its log is concave in the log odds of x, so Newton's method cannot miss.
 * @type {(a: number, b: number, q: number) => number} */
export function betaincinv(a, b, q) {
  if (!(a > 0 && b > 0 && q >= 0 && q <= 1 && a + b < Infinity)) return NaN;
  if (q === 0 || q === 1) return Math.abs(q);
  const side = q > 0.5 ? -1 : 1;
  if (side < 0) [a, b, q] = [b, a, 1 - q];
  const logBeta = betaln(a, b);
  // A rough normal quantile saves half the steps.
  let logOdds = Math.log(a / b) + 4.91 * (q ** 0.14 - (1 - q) ** 0.14) * Math.sqrt(Math.min(1 / a + 1 / b, 2));
  for (let step = Infinity, n = 0; n < 100 && Math.abs(step) > 1e-6; n++) {
    const [logX, logRest] = [-softplus(-logOdds), -softplus(logOdds)];
    const logSlope = a * logX + b * logRest - logBeta;
    const logTail =
      Math.exp(logX) * (a + b + 2) < a + 1
        ? logSlope + Math.log(betaFraction(a, b, Math.exp(logX)))
        : Math.log1p(-Math.exp(logSlope) * betaFraction(b, a, Math.exp(logRest)));
    step = (logTail - Math.log(q)) * Math.exp(logTail - logSlope);
    logOdds -= step;
  }
  return Math.exp(-softplus(-side * logOdds));
}
